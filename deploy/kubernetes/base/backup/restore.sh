#!/bin/sh
# Replaces the catalog with the dump named in BACKUP, all or nothing. What it replaces is dumped first.
set -eu
umask 077
cd "${BACKUP_FOLDER:?}"
if [ ! -f "${BACKUP:-}" ]; then
  echo "Set BACKUP to one of these, and run the job again:" >&2
  find . -maxdepth 1 -name '*.dump' -printf '%f\n' | sort >&2
  exit 1
fi

# Read to its end before anything is dropped: from a pipe, psql would commit half of a damaged dump.
script=$(mktemp)
trap 'rm -f "$script"' EXIT
pg_restore --no-owner --file="$script" "$BACKUP"

replaced=replaced-$(date -u +%Y%m%dT%H%M%S.%NZ).dump
pg_dump --format=custom --file="$replaced"
# The whole schema goes, since a later release may have added tables that the dump does not know.
psql --no-psqlrc --quiet --output=/dev/null --single-transaction --set=ON_ERROR_STOP=1 \
  --command "SET client_min_messages = warning; DROP SCHEMA public CASCADE; CREATE SCHEMA public" \
  --file="$script"
echo "Restored $BACKUP. What it replaced is in $replaced, which the backup job deletes after KEEP days."
