#!/bin/sh
# Writes the Python stubs under the folder given. Run it with the virtual environment on PATH.
set -eu
python -m grpc_tools.protoc -I "$(dirname "$0")" \
  --python_out="$1" --grpc_python_out="$1" --mypy_out=quiet:"$1" --mypy_grpc_out=quiet:"$1" \
  "$(dirname "$0")"/das/v1/*.proto
