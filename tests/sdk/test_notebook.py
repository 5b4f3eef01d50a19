"""The example notebook runs, and its results show aggregates alone."""

from pathlib import Path

import pytest

from tests.support import speeches

NOTEBOOK = Path(__file__).parents[2] / "examples/release.ipynb"


@pytest.mark.slow
def test_the_example_notebook_goes_from_a_frame_to_a_release(tmp_path, monkeypatch):
    import nbclient
    import nbformat

    for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in cells), "Clear the notebook's outputs."
    nbclient.execute(notebook, cwd=NOTEBOOK.parent, timeout=None, startup_timeout=600)

    _, audit, protected, release = (cell.outputs[-1] for cell in cells)
    assert release.data["text/plain"].split()[:2] == ["id", "text"]
    rows = speeches.all_rows()
    private = {part for row in rows for part in (row["id"], row["author"], row["text"][:40])}
    for result in (audit, protected):
        assert "<svg" in result.data["text/html"]
        shown = "".join(result.data.values())
        assert not [part for part in private if part in shown]
