#!/bin/sh
# Dumps the catalog into BACKUP_FOLDER, and keeps the newest KEEP dumps. libpq's variables name the database.
set -eu
umask 077
cd "${BACKUP_FOLDER:?}"
[ "${KEEP:-}" -ge 1 ] 2>/dev/null || { echo "KEEP must be a number of 1 or more." >&2; exit 1; }

# An empty database has been lost or never used. Its dumps would push out those that are needed.
has_tables=$(psql --no-psqlrc --tuples-only --no-align --command "SELECT to_regclass('corpora') IS NOT NULL")
corpora=0
[ "$has_tables" = f ] || corpora=$(psql --no-psqlrc --tuples-only --no-align --command "SELECT count(*) FROM corpora")
if [ "$corpora" = 0 ]; then
  echo "The catalog has no corpus. Nothing was written, and no backup was deleted."
  exit
fi

# A dump takes its name only once it has been read back, so every catalog-*.dump is whole.
unfinished=$(mktemp unfinished.XXXXXX)
trap 'rm -f "$unfinished"' EXIT
pg_dump --format=custom --file="$unfinished"
pg_restore --file=/dev/null "$unfinished"
sync "$unfinished"
name=catalog-$(date -u +%Y%m%dT%H%M%SZ).dump
mv "$unfinished" "$name"

printf '%s\n' catalog-*.dump | sort -r | tail -n "+$((KEEP + 1))" | xargs -r rm --
# What a killed job left. No job runs for a day.
find . -maxdepth 1 -name 'unfinished.*' -mtime +0 -delete
echo "Wrote $name. The backups are:"
ls -1 catalog-*.dump
