#!/usr/bin/env bash
# Takes examples/web from a blueprint repository to a deployment repository, and then the Helm chart of
# examples/greeter to a fleet of three sites, in a sandbox of its own. Last, a bad release stops at the canary.
# Every command that it shows can be pasted into a shell that has sourced the sandbox's env file.
set -euo pipefail

cd "$(dirname "$0")/.."
export GIT_PAGER=cat

bold='' plain=''
if [[ -t 1 ]]; then
  bold=$'\e[1m' plain=$'\e[0m'
fi

say() { printf '\n%s# %s%s\n' "$bold" "$*" "$plain"; }

fail() {
  echo "The demo failed: $*" >&2
  exit 1
}

# run shows a command, and runs exactly that text.
run() {
  printf '$ %s\n' "$1"
  eval "$1"
}

apply() { run "kubectl apply -f - <<EOF"$'\n'"$(cat)"$'\n'"EOF"; }

# await takes an object, and what to wait for if that is not its Ready condition.
await() {
  local goal=${2:-condition=Ready}
  run "kubectl wait --for=$goal --timeout=2m $1" && return
  kubectl get "$1" -o yaml >&2
  fail "$1 did not reach $goal"
}

create_remote() { run "git init --quiet --bare --initial-branch=main \"\$PORCH_GIT_ROOT/$1.git\""; }

register() {
  create_remote "$1"
  apply <<EOF
apiVersion: config.porch.kpt.dev/v1alpha1
kind: Repository
metadata:
  name: $1
  annotations:
    porch.kpt.dev/v1alpha2-migration: "true"
spec:
  type: git
  deployment: $2
  git:
    repo: \$PORCH_GIT_URL/$1.git
    createBranch: true
EOF
  await "repository/$1"
}

publish() {
  local state
  for state in Proposed Published; do
    run "kubectl patch packagerevision $1 --type merge -p '{\"spec\":{\"lifecycle\":\"$state\"}}'"
    await "packagerevision/$1"
  done
}

# add_site takes a site's name, and the chart values that it has of its own.
add_site() {
  create_remote "$1"
  run "porchctl repo reg \"\$PORCH_GIT_URL/$1.git\" --v1alpha2 --deployment --create-branch"
  run "kubectl label repository $1 tier=edge"
  run "kubectl create configmap $1$(printf ' --from-literal=%s' "${@:2}")"
}

publish_fleet() {
  await packagevariantset/greeter "jsonpath='{.status.awaitingApproval}'=3"
  run "kubectl get packagevariants"
  run "porchctl rpkg propose -l fleet=greeter"
  run "porchctl rpkg approve -l fleet=greeter"
  await packagevariantset/greeter "jsonpath='{.status.current}'=3"
  run "for site in paris oslo lima; do git -C \"\$PORCH_GIT_ROOT/\$site.git\" grep -h index.html: main -- greeter/generated; done"
}

# report takes a site and a state, and plays the agent that has applied the site's branch.
report() {
  run "kubectl patch configmap $1-agent -p \"data: {state: $2, commit: '\$(git -C \"\$PORCH_GIT_ROOT/$1.git\" rev-parse main)'}\""
}

await_rollout() { await packagevariantset/greeter "jsonpath='{.status.rollout.$1}'=$2"; }

# expect checks that a file holds a text at a tag, as plain Git sees it.
expect() {
  local file
  file=$(git --git-dir "$PORCH_GIT_ROOT/$1.git" show "$2") || fail "$1 has no $2"
  [[ $file == *"$3"* ]] || fail "$2 in $1 lacks '$3'"
  echo "ok: $2 in $1 has '$3'"
}

stop_sandbox() {
  kill "$sandbox" 2>/dev/null || true
  wait "$sandbox"
}

# Each run gets a new directory, so that it never removes what someone made after an earlier one.
mkdir -p .demo
number=1
until mkdir ".demo/$number" 2>/dev/null; do
  [[ -e .demo/$number ]] || fail "cannot create .demo/$number"
  number=$((number + 1))
done
dir=.demo/$number

say "Start Kubernetes, a Git server and Porch on this machine"
echo "\$ bin/porch-sandbox --dir $dir &"
bin/porch-sandbox --dir "$dir" >"$dir/sandbox.log" 2>&1 &
sandbox=$!
trap 'stop_sandbox || cat "$dir/sandbox.log" >&2; echo "The logs are in $dir/logs." >&2' EXIT
until [[ -f $dir/env ]]; do
  kill -0 "$sandbox" 2>/dev/null || fail "the sandbox did not start"
  sleep 0.2
done
run "source $dir/env"

say "Register a repository for blueprints, and one for what gets deployed"
register blueprints false
register deployments true

say "Start a blueprint. It begins as a draft, which is a branch in Git"
apply <<'EOF'
apiVersion: porch.kpt.dev/v1alpha2
kind: PackageRevision
metadata:
  name: blueprints.web.first
spec:
  repository: blueprints
  packageName: web
  workspaceName: first
  lifecycle: Draft
  source:
    init:
      description: A web server with a Service in front of it
EOF
await packagerevision/blueprints.web.first

say "Push the files of examples/web into it. A dry-run ConfigMap turns them into JSON"
run "files=\$(kubectl create configmap files --from-file=examples/web --dry-run=client -o jsonpath='{.data}')"
run "kubectl patch packagerevisionresources blueprints.web.first --type merge -p '{\"spec\":{\"resources\":'\"\$files\"'}}'"
await packagerevision/blueprints.web.first

say "Propose it, and publish it"
publish blueprints.web.first

say "Clone the blueprint into the deployment repository, as the package 'shop'"
apply <<'EOF'
apiVersion: porch.kpt.dev/v1alpha2
kind: PackageRevision
metadata:
  name: deployments.shop.first
spec:
  repository: deployments
  packageName: shop
  workspaceName: first
  lifecycle: Draft
  source:
    cloneFrom:
      upstreamRef:
        name: blueprints.web.first
EOF
await packagerevision/deployments.shop.first

say "Ask for three replicas in setters.yaml"
run "kubectl get packagerevisionresources deployments.shop.first -o yaml | sed 's/replicas: \"1\"/replicas: \"3\"/' | kubectl replace -f -"
await packagerevision/deployments.shop.first

say "The package's pipeline has set the namespace and the replicas"
run "kubectl get packagerevisionresources deployments.shop.first -o jsonpath='{.spec.resources.deployment\\.yaml}'"

say "Publish the clone"
publish deployments.shop.first
run "kubectl get packagerevisions"

say "It is all in Git"
for repository in blueprints deployments; do
  run "git --git-dir \"\$PORCH_GIT_ROOT/$repository.git\" log --all --decorate --stat --format='%n%h%d %s (%an)'"
  echo
done

say "A Helm chart is a package too. examples/greeter has the chart, its values, and a pipeline that renders them"
run "porchctl rpkg init greeter --repository blueprints --workspace first"
run "porchctl rpkg pull blueprints.greeter.first $dir/greeter"
run "cp -R examples/greeter/. $dir/greeter"
run "porchctl rpkg push blueprints.greeter.first $dir/greeter"
publish blueprints.greeter.first

say "What is reviewed and published is plain YAML"
run "git --git-dir \"\$PORCH_GIT_ROOT/blueprints.git\" show greeter/v1:greeter/generated/greeter/deployment_greeter.yaml"

say "Add three sites. Each has a repository, and a ConfigMap with its own values for the chart"
add_site paris site=Paris greeting=Bonjour
add_site oslo site=Oslo replicas=5
add_site lima site=Lima

say "One PackageVariantSet gives each site a draft. Publish them all"
apply <<'EOF'
apiVersion: config.porch.kpt.dev/v1alpha2
kind: PackageVariantSet
metadata:
  name: greeter
spec:
  upstream: {repo: blueprints, package: greeter, latest: true}
  targets:
  - repositorySelector:
      matchLabels: {tier: edge}
    template:
      labels: {fleet: greeter}
      injectors:
      - nameExpr: repository.name
EOF
publish_fleet

say "Publish a new greeting in the blueprint. Every site gets an upgrade, and keeps its own values"
run "porchctl rpkg copy blueprints.greeter.first --workspace second"
run "porchctl rpkg pull blueprints.greeter.second $dir/greeter-2"
run "echo 'greeting: Welcome' >>$dir/greeter-2/values.yaml"
run "porchctl rpkg push blueprints.greeter.second $dir/greeter-2"
publish blueprints.greeter.second
publish_fleet
run "kubectl get packagevariantsets"

say "Have each site report its health. A ConfigMap stands in for the object of Flux, Argo CD or Config Sync"
for site in paris oslo lima; do
  run "kubectl create configmap $site-agent"
  report "$site" up
  run "kubectl patch repository $site --type merge --patch-file /dev/stdin <<'EOF'
spec:
  health:
    object: {apiVersion: v1, kind: ConfigMap, name: $site-agent}
    commitExpr: object.data.commit
    healthyExpr: object.data.state == 'up'
    failedExpr: object.data.state == 'down'
EOF"
done

say "From now on, a release goes to Lima first, and to the others only once it has been healthy there"
run "kubectl label repository lima wave=canary"
run "kubectl patch packagevariantset greeter --type merge --patch-file /dev/stdin <<'EOF'
spec:
  rollout:
    onFailure: Rollback
    waves:
    - {name: canary, repositorySelector: {matchLabels: {wave: canary}}, approval: Automatic, soak: 30m}
    - {name: production, approval: Automatic}
EOF"
await packagevariantset/greeter condition=RolledOut

say "Publish a bad release. It reaches the canary, and no other site"
run "porchctl rpkg copy blueprints.greeter.second --workspace third"
run "porchctl rpkg pull blueprints.greeter.third $dir/greeter-3"
run "sed 's/Welcome/Oops/' $dir/greeter-2/values.yaml >$dir/greeter-3/values.yaml"
run "porchctl rpkg push blueprints.greeter.third $dir/greeter-3"
publish blueprints.greeter.third
await_rollout target.name blueprints.greeter.third
await_rollout 'waves[0].published' 1
run "porchctl rollout status greeter"

say "Lima's agent says that it has failed, and the rollout turns back"
report lima down
await_rollout phase RolledBack
run "porchctl rollout status greeter"

say "Check the outcome"
expect blueprints web/v1:web/deployment.yaml "replicas: 1 "
expect deployments shop/v1:shop/deployment.yaml "replicas: 3 "
expect deployments shop/v1:shop/service.yaml "namespace: shop"
expect deployments shop/v1:shop/Kptfile "ref: web/v1"
generated=greeter/generated/greeter
expect blueprints greeter/v1:$generated/configmap_greeter.yaml "Hello from anywhere"
expect lima greeter/v1:$generated/configmap_greeter.yaml "Hello from Lima"
expect lima greeter/v2:$generated/configmap_greeter.yaml "Welcome from Lima"
expect paris greeter/v2:$generated/configmap_greeter.yaml "Bonjour from Paris"
expect oslo greeter/v2:$generated/deployment_greeter.yaml "replicas: 5"
expect lima greeter/v3:$generated/configmap_greeter.yaml "Oops from Lima"
expect lima greeter/v4:$generated/configmap_greeter.yaml "Welcome from Lima"
expect lima main:greeter/Kptfile "ref: greeter/v2"
for site in paris oslo; do
  expect $site main:greeter/Kptfile "ref: greeter/v2"
  [[ -z $(git --git-dir "$PORCH_GIT_ROOT/$site.git" tag --list greeter/v3) ]] || fail "the bad release reached $site"
done

trap - EXIT
stop_sandbox || fail "the sandbox did not stop cleanly; see $dir/sandbox.log"

say "Done. The sandbox is stopped, and has kept everything. To keep playing, run"
cat <<EOF

    bin/porch-sandbox --dir $dir

and then, in another shell:

    source $dir/env
    kubectl get repositories,packagerevisions,packagevariants
    porchctl rollout status
    porchctl ui    # opens the console in your browser
EOF
