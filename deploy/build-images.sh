#!/bin/sh
# Builds every service's target of the Dockerfile with buildah, as das-TARGET, and prints the sizes.
# Arguments go to `buildah build`, as in:  deploy/build-images.sh --build-arg BASE=localhost/das-base
set -eu
cd "$(dirname "$0")/.."
command -v buildah >/dev/null || { echo "This needs buildah on PATH." >&2; exit 1; }

# A service's target is a stage with a command.
targets=$(awk '$1 == "FROM" {stage = $NF} $1 == "CMD" {print stage}' deploy/Dockerfile)
for target in $targets; do
  buildah build --layers --file deploy/Dockerfile --target "$target" --tag "das-$target" "$@" .
done
for target in $targets; do
  buildah images --noheading --format '{{.Name}} {{.Size}}' "das-$target"
done
