IMG ?= controller:latest
CONTAINER_TOOL ?= docker

CONTROLLER_TOOLS_VERSION ?= v0.23.0
GOLANGCI_LINT_VERSION ?= v2.12.2

SHELL = /usr/bin/env bash -o pipefail
.SHELLFLAGS = -ec

# The version is in the file name, so that raising it installs the new one.
CONTROLLER_GEN = bin/controller-gen-$(CONTROLLER_TOOLS_VERSION)
GOLANGCI_LINT = bin/golangci-lint-$(GOLANGCI_LINT_VERSION)
KUBECTL ?= bin/kubectl

.PHONY: all
all: build

.PHONY: help
help: ## Show this help.
	@awk 'BEGIN {FS = ":.*## "} /^[a-z0-9-]+:.*## / {printf "  %-14s %s\n", $$1, $$2} /^##@/ {printf "\n%s\n", substr($$0, 5)}' $(MAKEFILE_LIST)

##@ Try it

.PHONY: demo
demo: build ## Take a package from a blueprint repository to a deployment repository.
	hack/demo.sh

.PHONY: build
build: kube-tools ## Build bin/manager and bin/porch-sandbox.
	go build -o bin/manager ./cmd
	go build -o bin/porch-sandbox ./cmd/porch-sandbox

##@ Develop

.PHONY: test
test: kube-tools ## Run all tests, the end-to-end suite included.
	KUBEBUILDER_ASSETS="$(CURDIR)/bin" go test -timeout 40m ./...

.PHONY: test-e2e
test-e2e: kube-tools ## Run the end-to-end suite alone, naming each test.
	KUBEBUILDER_ASSETS="$(CURDIR)/bin" go test -timeout 40m ./test/e2e -v -ginkgo.v

.PHONY: manifests
manifests: $(CONTROLLER_GEN) ## Generate the CRDs, the manager's ClusterRole and the webhook configurations.
	$(CONTROLLER_GEN) crd paths=./api/... output:crd:artifacts:config=config/crd/bases
	$(CONTROLLER_GEN) rbac:roleName=porch-controllers webhook paths=./internal/...

.PHONY: generate
generate: $(CONTROLLER_GEN) ## Generate DeepCopy methods and the aggregated API's OpenAPI schema.
	$(CONTROLLER_GEN) object:headerFile=hack/boilerplate.go.txt paths=./api/...
	go generate ./internal/prr/...

.PHONY: fmt
fmt: ## Format the code.
	go fmt ./...

.PHONY: vet
vet: ## Run go vet.
	go vet ./...

.PHONY: lint
lint: $(GOLANGCI_LINT) ## Run the linters.
	$(GOLANGCI_LINT) run

.PHONY: lint-fix
lint-fix: $(GOLANGCI_LINT) ## Run the linters and apply their fixes.
	$(GOLANGCI_LINT) run --fix

##@ Package

.PHONY: docker-build
docker-build: ## Build the manager's image as IMG.
	$(CONTAINER_TOOL) build $(if $(BASE_IMAGE),--build-arg BASE_IMAGE=$(BASE_IMAGE)) -t $(IMG) .

.PHONY: docker-push
docker-push: ## Push the image IMG.
	$(CONTAINER_TOOL) push $(IMG)

.PHONY: build-installer
build-installer: kube-tools ## Write all manifests, with the image IMG, to dist/install.yaml.
	mkdir -p dist
	$(KUBECTL) kustomize config/default | sed 's|image: controller:latest|image: $(IMG)|' > dist/install.yaml

.PHONY: install
install: kube-tools ## Install the CRDs in kubectl's current cluster.
	$(KUBECTL) apply --server-side -k config/crd

.PHONY: uninstall
uninstall: kube-tools ## Remove the CRDs from kubectl's current cluster.
	$(KUBECTL) delete --ignore-not-found -k config/crd

##@ Tools

.PHONY: kube-tools
kube-tools: ## Put etcd, kube-apiserver, kube-controller-manager and kubectl in bin/.
	@hack/install-kube-tools.sh

$(CONTROLLER_GEN):
	GOBIN="$(CURDIR)/bin" go install sigs.k8s.io/controller-tools/cmd/controller-gen@$(CONTROLLER_TOOLS_VERSION)
	mv bin/controller-gen $@

$(GOLANGCI_LINT):
ifneq ($(shell command -v micromamba),)
	micromamba create -q -y -p "$(CURDIR)/bin/conda/golangci-lint" --override-channels -c conda-forge golangci-lint=$(GOLANGCI_LINT_VERSION:v%=%)
	cp bin/conda/golangci-lint/bin/golangci-lint $@
else
	GOBIN="$(CURDIR)/bin" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)
	mv bin/golangci-lint $@
endif
