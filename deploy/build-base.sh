#!/bin/sh
# Makes the base image localhost/das-base from Debian's packages, for a machine with no registry.
# Arguments go to mmdebstrap, such as a mirror.
set -eu
for program in buildah mmdebstrap; do
  command -v $program >/dev/null || { echo "This needs $program on PATH." >&2; exit 1; }
done
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

mmdebstrap --variant=minbase --include=python3,python3-venv,ca-certificates \
  bookworm "$folder/base.tar" "$@"
container=$(buildah from scratch)
buildah add --quiet "$container" "$folder/base.tar" /
buildah config --env PATH=/usr/sbin:/usr/bin:/sbin:/bin --env LANG=C.UTF-8 "$container"
buildah commit --quiet --rm "$container" localhost/das-base
