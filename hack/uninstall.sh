#!/bin/sh
# Removes Porch Operator and all its objects from kubectl's current cluster, and leaves Git alone.
# It needs only kubectl. It works for any namespace, under OLM, when the manager is already gone, and a second time.
set -eu

ours=app.kubernetes.io/part-of=porch-operator
timeout=${TIMEOUT:-5m}

kube() { "${KUBECTL:-kubectl}" "$@"; }
remove() { kube delete --ignore-not-found --timeout="$timeout" "$@"; }

if [ $# -gt 0 ]; then
  echo "Usage: [KUBECONFIG=FILE] [KUBECTL=PROGRAM] [TIMEOUT=5m] $0" >&2
  echo "Removes Porch Operator and all its objects from kubectl's current cluster, and leaves Git alone." >&2
  exit 2
fi

# OLM would put back whatever is removed behind its back.
versions=
olm=$(kube get crd subscriptions.operators.coreos.com --ignore-not-found -o name)
if [ -n "$olm" ]; then
  subscriptions=$(kube get subscriptions.operators.coreos.com -A \
    -o 'jsonpath={range .items[?(@.spec.name=="porch-operator")]}{.metadata.namespace}/{.metadata.name} {end}')
  for subscription in $subscriptions; do
    remove subscriptions.operators.coreos.com -n "${subscription%/*}" "${subscription#*/}"
  done
  versions=$(kube get clusterserviceversions.operators.coreos.com -A -l "$ours,!olm.copiedFrom" \
    -o 'jsonpath={.items[*].metadata.name}')
  remove clusterserviceversions.operators.coreos.com -A -l "$ours,!olm.copiedFrom"
fi

# Only a manager writes to Git. Once the last one is gone, nothing below can be taken for the deletion of a revision.
echo "Stopping the managers"
remove deployments -A -l "$ours" --cascade=foreground
remove pods -A -l "$ours,app.kubernetes.io/component=manager"

# With no manager, the webhooks refuse every change, and the APIService holds up the deletion of every namespace.
echo "Removing the API"
remove apiservices,mutatingwebhookconfigurations,validatingwebhookconfigurations -l "$ours"
for version in $versions; do
  remove apiservices,mutatingwebhookconfigurations,validatingwebhookconfigurations -l "olm.owner=$version"
done

echo "Removing the objects"
crds=$(kube get crds -l "$ours" -o 'jsonpath={.items[*].metadata.name}')
for crd in $crds; do
  # From here on, no new object of the kind is admitted.
  remove crd "$crd" --wait=false
  # Objects vanish under the patch, and the kind with the last of them. So only the wait can tell a failure.
  errors=$({ kube get "$crd" -A -o json | kube patch -f - --type=merge -p '{"metadata":{"finalizers":null}}'; } \
    2>&1 >/dev/null || true)
  remove crd "$crd" >/dev/null || {
    echo "$errors" >&2
    exit 1
  }
done

echo "Removing the rest"
# Under OLM these are in a namespace that stays.
remove pods,secrets,networkpolicies -A -l "$ours,app.kubernetes.io/component=function"
namespaces=$(kube get namespaces -l "$ours" -o 'jsonpath={.items[*].metadata.name}')
for namespace in $namespaces; do
  # The install may have gone into a namespace that holds someone's database or application.
  others=$(kube get deployments,statefulsets,daemonsets,cronjobs,services,persistentvolumeclaims -n "$namespace" \
    -l "${ours%%=*}!=${ours#*=}" -o name)
  if [ -z "$others" ]; then
    remove namespace "$namespace"
    continue
  fi
  remove services,serviceaccounts,roles,rolebindings,poddisruptionbudgets,configmaps -n "$namespace" -l "$ours"
  remove secret porch-serving-cert -n "$namespace"
  printf "The namespace %s stays, since it holds objects that are not Porch Operator's:\n%s\n" "$namespace" "$others"
done
remove clusterrolebindings,clusterroles -l "$ours"
echo "Porch Operator is uninstalled. Git is as it was."
