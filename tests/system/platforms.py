"""Checks that `make install` finds a wheel of everything, on each platform that the README names.

    pip install uv
    python -m tests.system.platforms

pip reads environment markers for the machine that it runs on, so uv chooses the releases that pip
would choose there. For the oldest and newest Python, `pip download --platform` then fetches the
libraries that have the fewest wheels.
"""

import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from packaging.tags import mac_platforms

ROOT = Path(__file__).parents[2]
PYTHONS = ("3.11", "3.12", "3.13", "3.14", "3.15")
EXTRAS = ("cluster", "study", "demo", "dev")
OLDEST_MACOS = 13
OLDEST_GLIBC = 28
FEWEST_WHEELS = (
    "torch==",
    "numba==",
    "qdrant-edge-py==",
    "cryptography==",
    "pytrec-eval-terrier==",
)


@dataclass(frozen=True)
class Platform:
    #: As uv names it.
    name: str
    tags: list[str]
    #: The Pythons for which torch has a wheel. For the others, the Makefile leaves it out.
    with_torch: tuple[str, ...] = PYTHONS
    pythons: tuple[str, ...] = PYTHONS


def linux(machine):
    tags = [f"manylinux_2_{minor}_{machine}" for minor in range(OLDEST_GLIBC, 4, -1)]
    return Platform(f"{machine}-manylinux_2_{OLDEST_GLIBC}", [*tags, f"manylinux2014_{machine}"])


def macos(name, machine):
    tags = list(mac_platforms((OLDEST_MACOS, 0), machine))
    if machine == "arm64":
        return Platform(f"{name}-apple-darwin", tags, with_torch=PYTHONS[:-1])
    # numba's last release for Intel Macs ends with Python 3.13.
    return Platform(f"{name}-apple-darwin", tags, with_torch=(), pythons=PYTHONS[:3])


PLATFORMS = [
    linux("x86_64"),
    linux("aarch64"),
    macos("aarch64", "arm64"),
    macos("x86_64", "x86_64"),
]


def output(*command):
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": f"{OLDEST_MACOS}.0"}
    return subprocess.check_output(command, cwd=ROOT, env=environment, text=True)


def releases(platform, python, *options):
    extras = [*EXTRAS, "models"] if python in platform.with_torch else EXTRAS
    return output(
        *("uv", "pip", "compile", "pyproject.toml", "--constraint=constraints.txt", *options),
        *("--quiet", "--no-header", "--no-annotate"),
        *(f"--python-platform={platform.name}", f"--python-version={python}"),
        *(f"--extra={extra}" for extra in extras),
    ).split()


def download(platform, python, wanted):
    with tempfile.TemporaryDirectory() as folder:
        output(
            *(sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", f"--dest={folder}"),
            *("--only-binary=:all:", f"--python-version={python}"),
            *(f"--platform={tag}" for tag in platform.tags),
            *(release for release in wanted if release.startswith(FEWEST_WHEELS)),
        )


def check(platform, python):
    wheels = releases(platform, python, "--only-binary=:all:")
    # pip prefers a later release to a wheel. torch publishes no source, so it is no such case.
    to_compile = set(releases(platform, python, "--only-binary=torch")) - set(wheels)
    if to_compile:
        raise SystemExit(f"{platform.name}, Python {python}: no wheel of {sorted(to_compile)}.")
    if python in (platform.pythons[0], platform.pythons[-1]):
        download(platform, python, wheels)
    torch = next((release for release in wheels if release.startswith("torch==")), "no torch")
    print(f"{platform.name}, Python {python}: {len(wheels)} wheels, {torch}", flush=True)


if __name__ == "__main__":
    for one in PLATFORMS:
        for version in one.pythons:
            check(one, version)
