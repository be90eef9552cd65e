#!/bin/sh
# Usage: build-rootfs.sh DIR ARCH VERSION [COMMIT]
# Puts all the files of the image in DIR. The Dockerfile and "make image-archive" both take them from here.
set -eu

dir=$1 arch=$2
stamp=github.com/porch-operator/porch/internal/version.stamped
ldflags="-s -w -X $stamp=$3 -X ${stamp}Commit=${4:-}"
tags=kustomize_disable_go_plugin_support # The Makefile says why.

mkdir -p "$dir/etc/ssl/certs"
go run ./hack/roots >"$dir/etc/ssl/certs/ca-certificates.crt"
chmod -R a+rX "$dir"

export GOOS=linux GOARCH="$arch" CGO_ENABLED="${CGO_ENABLED:-0}"
if [ "$CGO_ENABLED" = 0 ]; then
  go build -tags "$tags" -trimpath -ldflags "$ldflags" -o "$dir/manager" ./cmd
else
  # This reuses what "go test" has compiled. The linker's warnings are about lookups that the manager leaves to Go.
  go build -tags "$tags" -ldflags "$ldflags -linkmode external -extldflags -static" -o "$dir/manager" ./cmd
fi
chmod 755 "$dir/manager"
