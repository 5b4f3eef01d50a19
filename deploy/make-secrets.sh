#!/bin/sh
# An earlier name for `das secrets FOLDER`.
set -eu
folder=${1:?Name a new folder, such as deploy/secrets}
command -v das >/dev/null || { echo "This needs das on PATH. Run: source .venv/bin/activate" >&2; exit 1; }
exec das secrets -- "$folder"
