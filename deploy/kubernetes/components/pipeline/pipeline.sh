#!/bin/sh
# Audits EXPORT and then protects it. It stops at the first command that fails, with that exit code.
# READING, AUDIT and PROTECT hold options, quoted as in a shell: for both commands, and for each.
set -eu
run=$(date -u +%Y%m%dT%H%M%SZ)
# A folder for each run, so that a refused one cannot pass off an earlier release as its own.
results=${RESULTS_FOLDER:?}/$run
private=${PRIVATE_FOLDER:?}/$run

# A second release from the same export could only hold what the first withheld.
checksums=$(find -L "${EXPORT:?}" -type f -exec sha256sum {} +)
checksum=$(echo "$checksums" | sort | sha256sum)
if grep -qsxF "$checksum" "$PRIVATE_FOLDER"/*.sha256; then
  echo "This export has been released already. Nothing was written."
  exit
fi
mkdir "$results"

# Releases by the same authors link to one another, so each is held against all before it.
for key in "$PRIVATE_FOLDER"/*.key.csv; do
  [ ! -e "$key" ] || set -- "$@" --previous "${key%.key.csv}.jsonl" --previous-key "$key"
done

set -f
eval 'das audit "$EXPORT" --report "$results/audit.html"' "${READING:-}" "${AUDIT:-}"
eval 'das protect "$EXPORT" "$@" --out "$private.jsonl" --key "$private.key.csv"' \
  '--report "$results/protection.html" --record "$results/record.json"' "${READING:-}" "${PROTECT:-}"

# The release takes its name only when it is whole.
install -m 640 "$private.jsonl" "$results/.unfinished"
mv "$results/.unfinished" "$results/release.jsonl"
echo "$checksum" >"$private.sha256"
echo "The release is $results/release.jsonl."
