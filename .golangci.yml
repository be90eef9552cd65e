version: "2"
run:
  allow-parallel-runners: true
  tests: true
linters:
  default: none
  enable:
    - copyloopvar
    - depguard
    - dupl
    - errcheck
    - errorlint
    - ginkgolinter
    - goconst
    - gocyclo
    - govet
    - ineffassign
    - lll
    - misspell
    - modernize
    - nakedret
    - prealloc
    - revive
    - staticcheck
    - unconvert
    - unparam
    - unused
  settings:
    # These rules hold the layers apart. Tests may cross them to assemble real parts.
    depguard:
      rules:
        slices-over-sort:
          deny:
            - pkg: sort$
              desc: use the slices package
        api-stands-alone:
          files: ["${base-path}/api/**"]
          deny:
            - pkg: github.com/porch-operator/porch/internal
              desc: API types are importable without the rest
        only-the-adapter-speaks-git:
          files: ["$all", "!**/internal/store/git/**"]
          deny:
            - pkg: github.com/go-git
              desc: go through internal/store
        core-knows-no-cluster:
          files:
            - "**/internal/content/**"
            - "**/internal/engine/**"
            - "**/internal/function/**"
            - "!**/internal/function/pod/**"
            - "**/internal/generator/**"
            - "**/internal/kpt/**"
            - "**/internal/review/**"
            - "**/internal/store/**"
            - "**/internal/subprocess/**"
            - "**/internal/yamldoc/**"
          deny:
            - pkg: k8s.io/client-go
              desc: the core knows no Kubernetes client
            - pkg: sigs.k8s.io/controller-runtime
              desc: the core knows no controllers
            - pkg: github.com/porch-operator/porch/api
              desc: the core serves every API version and knows none
        local-rendering-needs-only-builtins:
          files: ["**/internal/kpt/**", "**/internal/function/builtin/**", "**/internal/engine/**"]
          deny:
            - pkg: github.com/porch-operator/porch/internal/function/chain
              desc: &local porchctl renders with the builtins alone
            - pkg: github.com/porch-operator/porch/internal/function/pod
              desc: *local
        rendering-and-merging-know-no-generator:
          files: ["**/internal/kpt/**", "!**/internal/kpt/packaging/**", "!$test"]
          deny:
            - pkg: github.com/porch-operator/porch/internal/generator/helm
              desc: &interface use the interface in internal/generator
            - pkg: github.com/porch-operator/porch/internal/generator/kustomize
              desc: *interface
        kpt-is-above-functions:
          files: ["**/internal/function/**", "**/internal/generator/**", "**/internal/content/**", "!$test"]
          deny:
            - pkg: github.com/porch-operator/porch/internal/kpt
              desc: &model share code through internal/content/krm
        functions-are-above-generators:
          files: ["**/internal/generator/**", "**/internal/content/**", "!$test"]
          deny:
            - pkg: github.com/porch-operator/porch/internal/function
              desc: *model
        the-rulebook-is-pure:
          files: ["**/internal/engine/rulebook/**", "!$test"]
          list-mode: strict
          allow: [cmp, fmt, slices, strings, github.com/porch-operator/porch/internal/store$]
        the-engine-is-above-the-core:
          files:
            - "**/internal/content/**"
            - "**/internal/function/**"
            - "**/internal/generator/**"
            - "**/internal/kpt/**"
            - "**/internal/review/**"
            - "**/internal/store/**"
            - "**/internal/subprocess/**"
            - "**/internal/yamldoc/**"
            - "!$test"
          deny:
            - pkg: github.com/porch-operator/porch/internal/engine
              desc: &below the core is called by the engine, and calls nothing above it
            - pkg: github.com/porch-operator/porch/internal/revision
              desc: *below
            - pkg: github.com/porch-operator/porch/internal/porchctl
              desc: *below
        porchctl-links-no-engine:
          files: ["**/internal/porchctl/**", "**/internal/revision/*.go", "**/internal/revision/apis/**", "!$test"]
          deny:
            - pkg: github.com/porch-operator/porch/internal/engine$
              desc: &server the server decides, and a client keeps no copy of its rules
            - pkg: github.com/porch-operator/porch/internal/revision/lookup
              desc: *server
        helpers-are-not-the-product:
          files: ["**/internal/**", "**/cmd/**", "!$test"]
          deny:
            - pkg: github.com/porch-operator/porch/test
              desc: only tests use the harness
        engine-uses-the-store-interface:
          files: ["**/internal/engine/**", "!$test"]
          deny:
            - pkg: github.com/porch-operator/porch/internal/store/git
              desc: depend on internal/store
        controller-stands-apart:
          files: ["**/internal/controller/**", "!$test"]
          deny:
            - pkg: github.com/porch-operator/porch/internal/prr
              desc: &share share code through internal/engine, internal/revision/lookup or internal/revision
            - pkg: github.com/porch-operator/porch/internal/webhook
              desc: *share
        webhook-stands-apart:
          files: ["**/internal/webhook/**", "!$test"]
          deny:
            - pkg: github.com/porch-operator/porch/internal/controller
              desc: *share
            - pkg: github.com/porch-operator/porch/internal/prr
              desc: *share
        prr-stands-apart:
          files: ["**/internal/prr/**", "!$test"]
          deny:
            - pkg: github.com/porch-operator/porch/internal/controller
              desc: *share
            - pkg: github.com/porch-operator/porch/internal/webhook
              desc: *share
        only-wiring-knows-v1alpha1:
          files: ["$all", "!$test", "!**/internal/v1alpha1compat/**", "!**/internal/manager/**", "!**/cmd/**"]
          deny:
            - pkg: github.com/porch-operator/porch/internal/v1alpha1compat
              desc: the product builds and works without it
    staticcheck:
      dot-import-whitelist:
        - github.com/onsi/ginkgo/v2
        - github.com/onsi/gomega
        - github.com/porch-operator/porch/test/harness/kpttest
    goconst:
      # A table case reads best with its values spelled out.
      ignore-tests: true
    lll:
      line-length: 120
      tab-width: 4
    modernize:
      disable:
        - omitzero
    revive:
      rules:
        - name: comment-spacings
        - name: import-shadowing
  exclusions:
    generated: lax
    rules:
      # A marker or a URL cannot be wrapped.
      - linters: [lll]
        source: ^\s*//( ?\+|.*https?://)
      - linters: [dupl]
        path: ^(internal|test)/
formatters:
  enable:
    - gofmt
    - goimports
  exclusions:
    generated: lax
