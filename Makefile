IMG ?= controller:latest
NAMESPACE ?= porch-system
# The kustomizations to install: config/default or an overlay on it, and any additions such as config/prometheus.
CONFIG ?= config/default
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
# Go records the commit by itself only in a plain checkout, and not in an image's build.
COMMIT ?= $(shell git describe --always --abbrev=40 --dirty --exclude '*' 2>/dev/null)
# The architecture of image-archive, and those of image-push and docker-buildx.
ARCH ?= $(shell go env GOARCH)
ARCHES ?= amd64 arm64
# Those of the binaries in a release.
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
CONTAINER_TOOL ?= docker

# The release that bundle/ and the chart describe. Its image is IMG if that is given.
BUNDLE_VERSION ?= 0.1.0
BUNDLE_MANAGER_IMG = $(or $(filter-out controller:latest,$(IMG)),ghcr.io/porch-operator/porch:v$(BUNDLE_VERSION))
BUNDLE_IMG ?= ghcr.io/porch-operator/porch-bundle:v$(BUNDLE_VERSION)

CONTROLLER_TOOLS_VERSION ?= v0.23.0
GOLANGCI_LINT_VERSION ?= v2.12.2
ACTIONLINT_VERSION ?= v1.7.12
SYFT_VERSION ?= v1.44.0

SHELL = /usr/bin/env bash -o pipefail
.SHELLFLAGS = -ec

# The version is in the file name, so that raising it installs the new one.
CONTROLLER_GEN = bin/controller-gen-$(CONTROLLER_TOOLS_VERSION)
GOLANGCI_LINT = bin/golangci-lint-$(GOLANGCI_LINT_VERSION)
ACTIONLINT = bin/actionlint-$(ACTIONLINT_VERSION)
SYFT = bin/syft-$(SYFT_VERSION)
KUBECTL ?= $(or $(shell command -v kubectl),bin/kubectl)
# Only a machine with no kubectl of its own needs ours.
NEEDS_KUBECTL = $(if $(filter bin/kubectl,$(KUBECTL)),kube-tools)

# Kustomize can load Go plugins, which we never do. With cgo, that alone keeps 30 MB of unused code in each program.
export GOFLAGS += -tags=kustomize_disable_go_plugin_support
LDFLAGS = -X github.com/porch-operator/porch/internal/version.stamped=$(VERSION) \
  -X github.com/porch-operator/porch/internal/version.stampedCommit=$(COMMIT)
DOCKER_ARGS = --build-arg VERSION=$(VERSION) --build-arg COMMIT=$(COMMIT) \
  $(if $(BASE_IMAGE),--build-arg BASE_IMAGE=$(BASE_IMAGE)) -t $(IMG)

# Prints the manifests of CONFIG for NAMESPACE and IMG. kustomize takes only relative paths, so the overlay is in dist.
# Its own "namespace:" would move porch-fn-system too.
define RENDER
( mkdir -p dist; overlay=$$(mktemp -d dist/overlay.XXXXXX); trap 'rm -r "$$overlay"' EXIT; \
  { echo resources:; printf -- '- ../../%s\n' $(CONFIG); } >"$$overlay/kustomization.yaml"; \
  $(KUBECTL) kustomize "$$overlay" | sed -e 's|: controller:latest$$|: $(IMG)|' -e 's|: porch-system$$|: "$(NAMESPACE)"|' )
endef

.PHONY: all
all: build

.PHONY: help
help: ## Show this help.
	@awk 'BEGIN {FS = ":.*## "} /^[a-z0-9-]+:.*## / {printf "  %-16s %s\n", $$1, $$2} /^##@/ {printf "\n%s\n", substr($$0, 5)}' $(MAKEFILE_LIST)

##@ Try it

.PHONY: demo
demo: build ## Take a package from a blueprint repository to a deployment repository.
	hack/demo.sh

.PHONY: build
build: kube-tools ## Build bin/manager, bin/porch-sandbox, and bin/porchctl, which is also a kubectl plugin.
	go build -ldflags '$(LDFLAGS)' -o bin/manager ./cmd
	go build -ldflags '$(LDFLAGS)' -o bin/porch-sandbox ./cmd/porch-sandbox
	go build -ldflags '$(LDFLAGS)' -o bin/porchctl ./cmd/porchctl
	ln -sf porchctl bin/kubectl-porch
	ln -sf porchctl bin/kubectl_complete-porch

##@ Develop

# The suites take longest, so they start first. Each waits for part of its time, so more run than there are processors.
TESTED = ./test/... ./...
GO_TEST = KUBEBUILDER_ASSETS="$(CURDIR)/bin" go test -vet=off -timeout 40m -p $$(($$(getconf _NPROCESSORS_ONLN) + 1))

# The race detector multiplies a test's cost. These packages have no concurrency, or test/faults takes their paths with
# many requests at once. test/limits caps the memory, of which the detector needs several times as much.
WITHOUT_RACE = $(addprefix github.com/porch-operator/porch/, \
  api/% cmd/% config hack/% internal/content internal/content/schema internal/generator/% internal/kpt internal/kpt/% \
  internal/expression internal/function/builtin internal/health internal/review internal/sandbox internal/yamldoc \
  test/compat test/console test/fleet test/guides% test/helm test/hosts test/integration test/limits \
  test/porchctl test/upgrade)
PACKAGES = $(shell go list -e -f '{{if or .TestGoFiles .XTestGoFiles}}{{.ImportPath}}{{end}}' $(TESTED))

.PHONY: test
test: kube-tools ## Run all tests that need no cluster. RACE=1 adds the race detector where there is concurrency.
ifdef RACE
	@echo "With the race detector:"; $(GO_TEST) -race $(filter-out $(WITHOUT_RACE),$(PACKAGES))
	@echo "Without it:"; $(GO_TEST) $(filter $(WITHOUT_RACE),$(PACKAGES))
else
	$(GO_TEST) $(TESTED)
endif

.PHONY: bench
bench: kube-tools ## Measure the product from outside, RUNS times, and fail on a missed goal. LABEL filters the rows.
	KUBEBUILDER_ASSETS="$(CURDIR)/bin" go test -tags bench,kustomize_disable_go_plugin_support -count 1 -timeout 0 \
	  ./test/bench -v -runs=$(or $(RUNS),3) -ginkgo.label-filter='$(LABEL)'

.PHONY: soak
soak: kube-tools ## Run the model test with FAULTS faults, chosen by SEED.
	KUBEBUILDER_ASSETS="$(CURDIR)/bin" go test -count 1 -timeout 0 ./test/faults -v -ginkgo.v -ginkgo.timeout=24h \
	  -faults=$(or $(FAULTS),1000) -seed=$(or $(SEED),$$(date +%s))

.PHONY: test-e2e
test-e2e: $(NEEDS_KUBECTL) ## Test the install in KUBECONFIG's cluster. LABEL filters the specs.
	KUBECTL="$(if $(NEEDS_KUBECTL),$(CURDIR)/)$(KUBECTL)" \
	  go test -tags e2e -count 1 -timeout 40m ./test/e2e -v -ginkgo.v -ginkgo.label-filter='$(LABEL)'

FLUX_TOOLS = bin/source-controller bin/kustomize-controller

.PHONY: test-flux
test-flux: kube-tools $(FLUX_TOOLS) ## Test with Flux's own controllers. Their first build takes about ten minutes.
	KUBEBUILDER_ASSETS="$(CURDIR)/bin" PORCH_FLUX="$(CURDIR)/bin" \
	  go test -tags flux,kustomize_disable_go_plugin_support -count 1 -timeout 20m ./test/flux -v -ginkgo.v

$(FLUX_TOOLS): hack/flux-tools/go.mod
	cd hack/flux-tools && GOWORK=off GOFLAGS=-buildvcs=false go build -o "$(CURDIR)/$@" github.com/fluxcd/$(@F)

.PHONY: manifests
manifests: $(CONTROLLER_GEN) ## Generate the CRDs, the manager's ClusterRole and the webhook configurations.
	$(CONTROLLER_GEN) crd paths=./api/... output:crd:artifacts:config=config/crd/bases
	$(CONTROLLER_GEN) rbac:roleName=porch-controllers webhook paths=./internal/...

.PHONY: generate
generate: $(CONTROLLER_GEN) ## Generate DeepCopy methods and the aggregated API's OpenAPI schema.
	$(CONTROLLER_GEN) object:headerFile=hack/boilerplate.go.txt paths=./api/...
	go generate ./internal/prr/...

.PHONY: docs
docs: ## Generate the references of porchctl's commands and the manager's flags.
	go test ./internal/manager -run TestFlagReference -update
	go run ./cmd/porchctl reference >docs/reference/porchctl-commands.md

.PHONY: fmt
fmt: ## Format the code.
	go fmt ./...

.PHONY: vet
vet: ## Run go vet.
	go vet -tags e2e,bench,flux ./...

.PHONY: lint
lint: lint-tools ## Run the linters.
	$(GOLANGCI_LINT) run --build-tags e2e,bench,flux
	$(ACTIONLINT) .github/workflows/*.yaml

.PHONY: lint-fix
lint-fix: $(GOLANGCI_LINT) ## Run the linters and apply their fixes.
	$(GOLANGCI_LINT) run --build-tags e2e,bench,flux --fix

##@ Package

.PHONY: image-archive
image-archive: rootfs-$(ARCH) ## Write the image IMG to dist/image.tar, with no daemon and no base image.
	go run ./hack/image archive $(IMG) dist/image.tar dist/rootfs/$(ARCH)

.PHONY: image-push
image-push: $(ARCHES:%=rootfs-%) ## Publish that image as IMG, for all ARCHES.
	go run ./hack/image push $(IMG) $(ARCHES:%=dist/rootfs/%)

rootfs-%:
	hack/build-rootfs.sh dist/rootfs/$* $* $(VERSION) $(COMMIT)

.PHONY: docker-build
docker-build: ## Build the image IMG from the Dockerfile.
	$(CONTAINER_TOOL) build $(DOCKER_ARGS) .

.PHONY: docker-push
docker-push: ## Push the image that docker-build made.
	$(CONTAINER_TOOL) push $(IMG)

.PHONY: docker-buildx
docker-buildx: ## Build the Dockerfile for all ARCHES, and push it as IMG.
	$(CONTAINER_TOOL) buildx build --push $(ARCHES:%=--platform linux/%) $(DOCKER_ARGS) .

.PHONY: build-installer
build-installer: $(NEEDS_KUBECTL) ## Write dist/install.yaml for IMG and NAMESPACE, and dist/uninstall.sh.
	mkdir -p dist
	@$(RENDER) >dist/install.yaml
	cp hack/uninstall.sh dist/

.PHONY: bundle
bundle: ## Generate the OLM bundle from config/, and validate it.
	go run ./hack/bundle -version $(BUNDLE_VERSION) -image $(BUNDLE_MANAGER_IMG)

.PHONY: bundle-push
bundle-push: ## Build bundle.Dockerfile, and push it as BUNDLE_IMG.
	$(CONTAINER_TOOL) build -f bundle.Dockerfile -t $(BUNDLE_IMG) .
	$(CONTAINER_TOOL) push $(BUNDLE_IMG)

.PHONY: chart
chart: override NAMESPACE = porch-system
chart: $(NEEDS_KUBECTL) ## Generate the Helm chart dist/chart from config/, for IMG.
	@$(RENDER) | go run ./hack/chart -version $(BUNDLE_VERSION) -dir dist/chart

.PHONY: release
release: build-installer chart $(SYFT) ## Write the files of release VERSION to dist/release. The image is image-push's.
	rm -rf dist/release
	mkdir dist/release dist/release/porch-operator
	cp dist/install.yaml dist/uninstall.sh dist/release/
	cp -r dist/chart/. dist/release/porch-operator/
	cd dist/release && tar -czf porch-operator-$(BUNDLE_VERSION).tgz porch-operator && rm -r porch-operator
	hack/release.sh dist/release $(VERSION) '$(LDFLAGS)' $(SYFT) $(PLATFORMS)

##@ Deploy

.PHONY: deploy
deploy: $(NEEDS_KUBECTL) ## Install or upgrade IMG in NAMESPACE of kubectl's current cluster, and wait for it.
	@$(RENDER) | $(KUBECTL) apply --server-side --force-conflicts -f -
	$(KUBECTL) -n $(NAMESPACE) rollout status deployment --timeout=5m
	$(KUBECTL) wait --for=condition=Available --timeout=2m apiservice/v1alpha1.porch.kpt.dev

.PHONY: undeploy
undeploy: $(NEEDS_KUBECTL) ## Remove the operator, its namespace and all its objects. Git is left alone.
	KUBECTL="$(KUBECTL)" hack/uninstall.sh

.PHONY: install
install: $(NEEDS_KUBECTL) ## Install only the CRDs.
	$(KUBECTL) apply --server-side -k config/crd

.PHONY: uninstall
uninstall: $(NEEDS_KUBECTL) ## Remove only the CRDs.
	$(KUBECTL) delete --ignore-not-found -k config/crd

##@ Tools

.PHONY: kube-tools
kube-tools: ## Put etcd, kube-apiserver, kube-controller-manager and kubectl in bin/.
	@hack/install-kube-tools.sh

# $(call GO_INSTALL,name,version,package) makes the target.
define GO_INSTALL
GOBIN="$(CURDIR)/bin" go install $(3)@$(2)
mv bin/$(1) $@
endef

# The same from conda-forge, which saves compiling it.
define CONDA_INSTALL
micromamba create -q -y -p "$(CURDIR)/bin/conda/$(1)" --override-channels -c conda-forge $(1)=$(2:v%=%)
cp bin/conda/$(1)/bin/$(1) $@
endef

# Cached findings name the checkout that they came from, which the linter's exclusions would not match in another.
export GOLANGCI_LINT_CACHE ?= $(CURDIR)/bin/lint-cache

FAST_INSTALL = $(if $(shell command -v micromamba),CONDA_INSTALL,GO_INSTALL)

.PHONY: lint-tools
lint-tools: $(GOLANGCI_LINT) $(ACTIONLINT) ## Put the linters in bin/.

$(CONTROLLER_GEN):
	$(call GO_INSTALL,controller-gen,$(CONTROLLER_TOOLS_VERSION),sigs.k8s.io/controller-tools/cmd/controller-gen)

$(GOLANGCI_LINT):
	$(call $(FAST_INSTALL),golangci-lint,$(GOLANGCI_LINT_VERSION),github.com/golangci/golangci-lint/v2/cmd/golangci-lint)

$(ACTIONLINT):
	$(call $(FAST_INSTALL),actionlint,$(ACTIONLINT_VERSION),github.com/rhysd/actionlint/cmd/actionlint)

$(SYFT):
	$(call $(FAST_INSTALL),syft,$(SYFT_VERSION),github.com/anchore/syft/cmd/syft)
