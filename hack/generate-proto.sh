#!/bin/sh
# Regenerates the function evaluator's messages. Needs protoc, which conda-forge has in libprotobuf.
set -eu

cd "$(dirname "$0")/.."
plugin=$(mktemp -d)
trap 'rm -r "$plugin"' EXIT
go build -o "$plugin" google.golang.org/protobuf/cmd/protoc-gen-go

dir=internal/function/evaluator/evaluatorpb
"${PROTOC:-protoc}" --plugin="$plugin/protoc-gen-go" -I "$dir" --go_out="$dir" --go_opt=paths=source_relative evaluator.proto
