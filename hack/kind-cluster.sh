#!/usr/bin/env bash
# Runs a throwaway kind cluster for hack/e2e-one-node.sh. Needs Docker on Linux, where pods can reach this machine.
set -euo pipefail

bin=$(cd "$(dirname "$0")/.." && pwd)/bin
version=v0.30.0
name=porch-e2e
node=$name-control-plane
# Your own kubeconfig is left alone.
export KUBECONFIG=$bin/$name.kubeconfig

kind() { "$bin/kind-$version/kind" "$@" --name "$name"; }

# The tests serve function images over plain HTTP, on port 5000 of this machine.
trust_registry() {
  local registry folder
  registry=$(docker inspect --format '{{.NetworkSettings.Networks.kind.Gateway}}' "$node"):5000
  folder=/etc/containerd/certs.d/$registry
  docker exec "$node" mkdir -p "$folder"
  echo "[host.\"http://$registry\"]" | docker exec --interactive "$node" cp /dev/stdin "$folder/hosts.toml"
}

case ${1:-} in
  deps) [[ -x $bin/kind-$version/kind ]] || GOBIN=$bin/kind-$version go install "sigs.k8s.io/kind@$version" ;;
  up)
    kind create cluster --wait 5m
    trust_registry
    ;;
  load) kind load image-archive "$2" ;;
  exec) "${@:2}" ;;
  down) kind delete cluster ;;
  *)
    echo "Usage: $0 deps | up | load ARCHIVE | exec COMMAND... | down" >&2
    exit 2
    ;;
esac
