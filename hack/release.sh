#!/usr/bin/env bash
# Usage: release.sh DIR VERSION LDFLAGS SYFT PLATFORM...
# Adds the programs to DIR, with an SBOM of them, and the checksums of all that DIR then holds. See "make release".
set -euo pipefail

dir=$(realpath "$1") version=$2 ldflags=$3 syft=$4
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

for platform in "${@:5}"; do
  os=${platform%/*} arch=${platform#*/}
  build() { CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -trimpath -ldflags "-s -w $ldflags" -o "$1" "$2"; }
  here=$work/$os-$arch archive=$dir/porchctl_${version#v}_${os}_$arch
  mkdir "$here"
  build "$here/" ./cmd/porchctl
  cp LICENSE "$here/"
  if [[ $os == windows ]]; then
    (cd "$here" && zip -q -X "$archive.zip" porchctl.exe LICENSE)
    continue
  fi
  tar -czf "$archive.tar.gz" -C "$here" porchctl LICENSE
  for program in ${SERVERS-porch-manager=./cmd function-runner=./cmd/function-runner porch-sandbox=./cmd/porch-sandbox}; do
    build "$here/${program%=*}" "${program#*=}"
    cp "$here/${program%=*}" "$dir/${program%=*}-$os-$arch"
  done
done

# A Go program names its own modules, so this lists what is really in each.
SYFT_CHECK_FOR_APP_UPDATE=false "$syft" scan -q "dir:$work" --source-name porch-operator --source-version "$version" \
  -o "spdx-json=$dir/sbom.spdx.json"
cd "$dir"
sha256sum -- * >"$work/SHA256SUMS"
mv "$work/SHA256SUMS" .
