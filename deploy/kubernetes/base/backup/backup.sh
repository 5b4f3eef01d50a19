#!/bin/sh
# Dumps the catalog into BACKUP_FOLDER, and keeps the newest KEEP dumps. libpq's variables name the database.
set -eu
umask 077
cd "${BACKUP_FOLDER:?}"
[ "${KEEP:-}" -ge 1 ] 2>/dev/null || { echo "KEEP must be a number of 1 or more." >&2; exit 1; }

# An empty database has been lost or never used. Its dumps would push out those that are needed.
# One whose corpora were all deleted is not such a one, and its old dumps must go in their turn.
ask() { psql --no-psqlrc --tuples-only --no-align --command "$1"; }
corpora=0
for table in corpora deletions; do
  exists=$(ask "SELECT to_regclass('$table') IS NOT NULL")
  [ "$exists" = f ] || [ "$corpora" != 0 ] || corpora=$(ask "SELECT count(*) FROM $table")
done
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
# What a restore replaced holds jobs too, which no removal reaches.
find . -maxdepth 1 -name 'replaced-*.dump' -mtime "+$((KEEP - 1))" -delete
# What a killed job left. No job runs for a day.
find . -maxdepth 1 -name 'unfinished.*' -mtime +0 -delete
echo "Wrote $name. The backups are:"
ls -1 catalog-*.dump
