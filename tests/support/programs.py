"""Outside programs that some tests need. CI installs them all, and sets DAS_TEST_REQUIRE."""

import os
import shutil
import subprocess
import urllib.request
from contextlib import contextmanager

import pytest


def program(name):
    path = shutil.which(name)
    if path is None:
        (pytest.fail if os.environ.get("DAS_TEST_REQUIRE") else pytest.skip)(
            f"{name} is not on PATH"
        )
    return path


@contextmanager
def running(*command, **options):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(list(map(str, command)), **quiet | options) as process:
        try:
            yield process
        finally:
            process.kill()


def fetch(url):
    """The page, or None while its server is not ready."""
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            url, timeout=10
        ) as response:
            return response.read().decode()
    except OSError:
        return None
