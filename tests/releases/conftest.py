from types import SimpleNamespace

import pytest

import das


@pytest.fixture(scope="session")
def write(tmp_path_factory):
    """Write rows as a release and its key, in a new folder. The writer needs no real protection."""

    def write(rows, suffix, *, key=None, text_columns=("text",), refusal="", folder=None):
        folder = folder or tmp_path_factory.mktemp("release")
        protected = SimpleNamespace(
            rows=rows,
            text_columns=text_columns,
            key=key or {row["id"]: f"old-{row['id']}" for row in rows},
            authors={},
            summary=SimpleNamespace(refusal=refusal, next_options=None),
        )
        paths = folder / f"release{suffix}", folder / "key.csv"
        das.write_release(protected, *paths, replace=True)
        return paths

    return write
