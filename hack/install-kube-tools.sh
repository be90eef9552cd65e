#!/usr/bin/env bash
# Puts the programs that the sandbox runs in bin/. Each comes from PATH, else
# from conda-forge if micromamba is installed, else from hack/kube-tools.
set -euo pipefail

cd "$(dirname "$0")/.."
bin=$PWD/bin
mkdir -p "$bin"

missing() {
  local tool
  for tool in etcd kube-apiserver kube-controller-manager kubectl; do
    [[ -x $bin/$tool ]] || echo "$tool"
  done
}

from_path() {
  local tool found
  for tool in $(missing); do
    # kubectl works only with servers near its own version, so it comes from where they do.
    if [[ $tool == kubectl ]] && ! command -v kube-apiserver >/dev/null; then
      continue
    fi
    if found=$(command -v "$tool"); then
      echo "Using $found"
      ln -sf "$found" "$bin/$tool"
    fi
  done
}

from_conda() {
  local tool
  [[ -n $(missing) ]] && command -v micromamba >/dev/null || return 0
  echo "Installing etcd and Kubernetes from conda-forge"
  if ! micromamba create -q -y -p "$bin/conda/kube" --override-channels -c conda-forge \
    etcd kubernetes-server=1.34 kubernetes-client=1.34; then
    echo "That failed; building them instead" >&2
    return 0
  fi
  for tool in $(missing); do
    ln -sf "conda/kube/bin/$tool" "$bin/$tool"
  done
}

# progress reads the output of "go build -v", and passes on all but the package names.
progress() {
  local line count=0
  while IFS= read -r line; do
    if [[ $line == *[[:space:]:]* ]]; then
      echo "  $line"
    elif ((++count % 100 == 0)); then
      echo "  compiled $count of at most $1 packages"
    fi
  done
}

from_source() {
  local tool package version minor total stamp=k8s.io/component-base/version
  [[ -n $(missing) ]] || return 0
  echo "Building etcd and Kubernetes from source. This happens once, and takes about ten minutes on two cores."
  cd hack/kube-tools
  export GOWORK=off
  version=$(go list -m -f '{{.Version}}' k8s.io/kubernetes)
  IFS=. read -r _ minor _ <<<"$version"
  for tool in $(missing); do
    package=k8s.io/kubernetes/cmd/$tool
    [[ $tool != etcd ]] || package=go.etcd.io/etcd/server/v3
    echo "Building $tool"
    total=$(go list -deps "$package" | wc -l)
    rm -f "$bin/$tool"
    # Kubernetes reads its own version to decide which APIs and features are on.
    go build -v -buildvcs=false -o "$bin/$tool" \
      -ldflags "-s -w -X $stamp.gitVersion=$version -X $stamp.gitMajor=1 -X $stamp.gitMinor=$minor" \
      "$package" 2>&1 | progress $((total))
  done
}

from_path
from_conda
from_source
