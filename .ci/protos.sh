#!/usr/bin/env bash
# Lints the contracts, and checks that they break no client of the published ones.
set -euo pipefail
cd "$(dirname "$0")/.."
buf lint proto
buf breaking proto --against proto/published.binpb
