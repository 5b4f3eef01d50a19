"""Writes a folder of backups in the current format: `python -m tests.support.make_backup_format`.

Never run it for a format that has been released: that folder is the evidence.
"""

import json
import tempfile
from pathlib import Path

import das_local
from das.backups.archives import FORMAT_VERSION
from das.backups.folders import BackupFolder
from das.backups.saving import back_up
from tests.support.deployments import FORMATS, unpack_format


def main():
    """`kept` has a style model and a backup from before a removal, and `gone` has been deleted."""
    folder = BackupFolder(FORMATS.with_name("backup_formats") / str(FORMAT_VERSION))
    folder.path.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as home:
        unpack_format(2, Path(home))
        with das_local.start(home, judge="none") as client:
            removed, *kept = client.documents("kept")
            client.index("gone", kept[:2])
            back_up(client, folder, keep_days=7)
            style_model = client.index("kept", [], remove=[removed.id]).corpus.contents.style_model
            client.delete_corpus("gone")
            (later,) = back_up(client, folder, keep_days=7).written
    for path in (later, *folder.path.glob(".*")):
        path.unlink()
    documents = {one.id: [one.text, one.metadata] for one in kept}
    expected = {"style_model": style_model, "documents": documents}
    (folder.path / "expected.json").write_text(json.dumps(expected, indent=1))


if __name__ == "__main__":
    main()
