"""Writes a requirements file for a bare install, and one for each extra, for the Dockerfile.

python deploy/requirements.py CLONE FOLDER
"""

import sys
import tomllib
from pathlib import Path


def write_requirements(clone: Path, folder: Path) -> None:
    project = tomllib.loads((clone / "pyproject.toml").read_text())["project"]
    folder.mkdir(parents=True, exist_ok=True)
    extras = {"bare": []} | project["optional-dependencies"]
    for name, libraries in extras.items():
        # The bare libraries stand in each, so that an extra cannot upgrade one past its range.
        lines = [*project["dependencies"], *libraries]
        (folder / f"{name}.txt").write_text("".join(f"{line}\n" for line in lines))


if __name__ == "__main__":
    write_requirements(Path(sys.argv[1]), Path(sys.argv[2]))
