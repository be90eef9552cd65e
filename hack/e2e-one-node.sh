#!/usr/bin/env bash
# Installs this checkout in a throwaway cluster, and runs "make test-e2e" there. LABEL filters the specs.
# TOOL runs the cluster, as hack/kind-cluster.sh does. It has the commands deps, up, load ARCHIVE, exec COMMAND... and
# down.
set -euo pipefail

if [[ $# -ne 1 || ! -x $1 ]]; then
  echo "Usage: [LABEL=FILTER] $0 TOOL" >&2
  exit 2
fi
tool=$(realpath "$1")
image=localhost/porch:e2e
cd "$(dirname "$0")/.."

"$tool" deps
# With cgo, the build reuses what "go test" has compiled.
CGO_ENABLED=1 make image-archive IMG=$image
# No module can be downloaded from inside the cluster.
go list -deps -test -tags e2e ./test/e2e/... >/dev/null

# A cluster that is already there is someone else's, so "down" waits for "up" to succeed.
"$tool" up
trap '"$tool" down' EXIT
"$tool" load dist/image.tar
# Not the default namespace, so that a hard-coded one would show.
"$tool" exec make deploy test-e2e IMG=$image NAMESPACE=porch-e2e LABEL="${LABEL:-}"
