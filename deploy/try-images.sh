#!/bin/sh
# Builds every image, and runs each through an index and a judged search. Run it as root, in the
# development environment, with buildah, kubectl and PostgreSQL's initdb on PATH.
# Arguments go to `buildah build`.
set -eu
cd "$(dirname "$0")/.."
deploy/build-images.sh "$@"
DAS_TEST_REQUIRE=1 python -m pytest tests/system/images_trial.py
