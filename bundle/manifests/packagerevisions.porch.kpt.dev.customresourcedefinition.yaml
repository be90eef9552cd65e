apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  labels:
    app.kubernetes.io/name: porch
    app.kubernetes.io/part-of: porch-operator
  name: packagerevisions.porch.kpt.dev
spec:
  group: porch.kpt.dev
  names:
    kind: PackageRevision
    listKind: PackageRevisionList
    plural: packagerevisions
    shortNames:
    - rpkg
    singular: packagerevision
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.packageName
      name: Package
      type: string
    - jsonPath: .spec.workspaceName
      name: WorkspaceName
      type: string
    - jsonPath: .status.revision
      name: Revision
      type: string
    - jsonPath: .metadata.labels['porch\.kpt\.dev/latest-revision']
      name: Latest
      type: string
    - jsonPath: .spec.lifecycle
      name: Lifecycle
      type: string
    - jsonPath: .spec.repository
      name: Repository
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=='Ready')].reason
      name: Status
      type: string
    - jsonPath: .status.conditions[?(@.type=='Healthy')].reason
      name: Healthy
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].message
      name: Message
      priority: 1
      type: string
    name: v1alpha2
    schema:
      openAPIV3Schema:
        description: |-
          PackageRevision is one version of a kpt package in Git. Its files are in the PackageRevisionResources of the same
          name.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: spec is the revision's identity, origin and wanted state.
            properties:
              lifecycle:
                description: |-
                  lifecycle is the wanted state. It moves one step at a time, between Draft, Proposed, Published and
                  DeletionProposed. If the state changes in Git, this field follows. If a write leaves it out, it stays as it is.
                  A new revision is then a Draft, unless Git has it already.
                enum:
                - Draft
                - Proposed
                - Published
                - DeletionProposed
                type: string
              packageMetadata:
                description: |-
                  packageMetadata mirrors the Kptfile's labels and annotations. On a Draft, a map that is set replaces the
                  Kptfile's.
                properties:
                  annotations:
                    additionalProperties:
                      type: string
                    description: annotations of the Kptfile.
                    type: object
                  labels:
                    additionalProperties:
                      type: string
                    description: labels of the Kptfile.
                    type: object
                type: object
              packageName:
                description: packageName is the package's path below the Repository's
                  directory. It cannot be changed.
                maxLength: 253
                minLength: 1
                type: string
              readinessGates:
                description: |-
                  readinessGates name the Kptfile conditions that must be True before the revision is published.
                  They mirror the Kptfile, and on a Draft a change is written to it.
                items:
                  description: ReadinessGate names a condition of the Kptfile.
                  properties:
                    conditionType:
                      description: conditionType is the type of the condition.
                      maxLength: 512
                      minLength: 1
                      type: string
                  required:
                  - conditionType
                  type: object
                maxItems: 1000
                type: array
                x-kubernetes-list-map-keys:
                - conditionType
                x-kubernetes-list-type: map
              repository:
                description: repository names the Repository, in this namespace, that
                  stores the package. It cannot be changed.
                maxLength: 63
                minLength: 1
                type: string
              source:
                description: |-
                  source gives the first content. It runs once and cannot be changed. A revision found in Git has none,
                  until a manifest names it.
                properties:
                  cloneFrom:
                    description: cloneFrom starts a package from another, and records
                      that as its upstream.
                    properties:
                      git:
                        description: git is a package in any Git repository.
                        properties:
                          directory:
                            description: directory holds a Kptfile, or else a chart,
                              a kustomization or plain manifests, which are made a
                              package.
                            maxLength: 1024
                            type: string
                          ref:
                            description: ref is a tag, a branch or a commit.
                            maxLength: 1024
                            type: string
                          repo:
                            description: repo is an http, https or ssh URL.
                            maxLength: 2048
                            type: string
                          secretRef:
                            description: secretRef names a Secret in this namespace,
                              with the same keys as a Repository's.
                            properties:
                              name:
                                description: name of the Secret. Empty means none.
                                maxLength: 253
                                type: string
                            required:
                            - name
                            type: object
                        required:
                        - directory
                        - ref
                        - repo
                        type: object
                      helm:
                        description: helm is a Helm chart, which becomes a package
                          that holds the chart and renders it.
                        properties:
                          chart:
                            description: chart is the chart's name.
                            maxLength: 253
                            pattern: ^[A-Za-z0-9][A-Za-z0-9._-]*$
                            type: string
                          digest:
                            description: digest is that of the archive that you trust.
                              No other is taken, whatever the repository's index says.
                            maxLength: 71
                            pattern: ^sha256:[0-9a-f]{64}$
                            type: string
                          repo:
                            description: repo is the http or https URL of a chart
                              repository, or oci://<registry>/<path> without the chart's
                              name.
                            maxLength: 2048
                            pattern: ^(https?|oci)://.+
                            type: string
                          secretRef:
                            description: secretRef names a Secret in this namespace,
                              with the same keys as a Repository's, or an image pull
                              Secret.
                            properties:
                              name:
                                description: name of the Secret. Empty means none.
                                maxLength: 253
                                type: string
                            required:
                            - name
                            type: object
                          storeGeneratedSecrets:
                            description: |-
                              storeGeneratedSecrets lets the passwords and keys that the chart generates be stored in Git. Without it, a
                              chart that puts one into a Secret fails to render.
                            type: boolean
                          version:
                            description: version is a version or a semver range. The
                              default is the newest that is not a pre-release.
                            maxLength: 256
                            type: string
                        required:
                        - chart
                        - repo
                        type: object
                      type:
                        description: type is git or helm, if it is set.
                        enum:
                        - git
                        - helm
                        type: string
                      upstreamRef:
                        description: upstreamRef is a published revision in this namespace.
                          It wins over git.
                        properties:
                          name:
                            description: name is the object's own name, or <repository>.<package>.<workspace>.
                            maxLength: 253
                            type: string
                        required:
                        - name
                        type: object
                    type: object
                    x-kubernetes-validations:
                    - message: helm excludes git and upstreamRef
                      rule: '!has(self.helm) || !(has(self.git) || has(self.upstreamRef))'
                  copyFrom:
                    description: copyFrom starts from a published revision of the
                      same package.
                    properties:
                      helm:
                        description: helm moves a Helm chart of the copy to another
                          version. The package's values and functions stay.
                        properties:
                          chart:
                            description: chart is the chart's name. It is needed if
                              the package has several.
                            maxLength: 253
                            type: string
                          digest:
                            description: digest is that of the archive that you trust.
                              No other is taken, whatever the repository's index says.
                            maxLength: 71
                            pattern: ^sha256:[0-9a-f]{64}$
                            type: string
                          secretRef:
                            description: secretRef is as for an import. The default
                              is the Secret that the package was imported with.
                            properties:
                              name:
                                description: name of the Secret. Empty means none.
                                maxLength: 253
                                type: string
                            required:
                            - name
                            type: object
                          version:
                            description: version is a version or a semver range. The
                              default is the newest that is not a pre-release.
                            maxLength: 256
                            type: string
                        type: object
                      name:
                        description: name is the object's own name, or <repository>.<package>.<workspace>.
                        maxLength: 253
                        type: string
                    required:
                    - name
                    type: object
                  init:
                    description: init starts an empty package.
                    properties:
                      description:
                        description: description goes into the Kptfile and the README.
                        maxLength: 16384
                        type: string
                      keywords:
                        description: keywords go into the Kptfile.
                        items:
                          maxLength: 256
                          type: string
                        maxItems: 100
                        type: array
                        x-kubernetes-list-type: atomic
                      site:
                        description: site is the URL of the package's home page.
                        maxLength: 2048
                        type: string
                      subpackage:
                        description: subpackage is a directory to put the files in,
                          as a subpackage of an otherwise empty package.
                        maxLength: 253
                        type: string
                    type: object
                  upgrade:
                    description: upgrade merges a newer upstream into a published
                      revision.
                    properties:
                      conflictPolicy:
                        description: |-
                          conflictPolicy is block by default: upstream's side is taken, and each conflict is a finding. With upstream or
                          local, that side wins and nothing waits. Conflicts are reported either way.
                        enum:
                        - upstream
                        - local
                        - block
                        type: string
                      currentPackage:
                        description: |-
                          currentPackage is the published revision that has the local edits. In a subpackageOperation it is the draft
                          itself.
                        properties:
                          name:
                            description: name is the object's own name, or <repository>.<package>.<workspace>.
                            maxLength: 253
                            type: string
                        required:
                        - name
                        type: object
                      gitRef:
                        description: |-
                          gitRef is a tag, a branch or a commit to move to, at the URL and directory that the package was cloned from.
                          It takes the place of newUpstream.
                        maxLength: 1024
                        minLength: 1
                        type: string
                      newUpstream:
                        description: newUpstream is the published revision to move
                          to.
                        properties:
                          name:
                            description: name is the object's own name, or <repository>.<package>.<workspace>.
                            maxLength: 253
                            type: string
                        required:
                        - name
                        type: object
                      oldUpstream:
                        description: oldUpstream is the base of the merge. The default
                          is the commit in the Kptfile's upstreamLock.
                        properties:
                          name:
                            description: name is the object's own name, or <repository>.<package>.<workspace>.
                            maxLength: 253
                            type: string
                        required:
                        - name
                        type: object
                      strategy:
                        description: strategy is resource-merge by default.
                        enum:
                        - resource-merge
                        - fast-forward
                        - force-delete-replace
                        - copy-merge
                        type: string
                    required:
                    - currentPackage
                    type: object
                    x-kubernetes-validations:
                    - message: exactly one of newUpstream or gitRef must be set
                      rule: has(self.newUpstream) != has(self.gitRef)
                type: object
                x-kubernetes-validations:
                - message: exactly one of init, cloneFrom, copyFrom, or upgrade must
                    be set
                  rule: '[has(self.init), has(self.cloneFrom), has(self.copyFrom),
                    has(self.upgrade)].filter(set, set).size() == 1'
              subpackageOperation:
                description: subpackageOperation clones or upgrades a subpackage of
                  a Draft. Each new value runs once.
                properties:
                  cloneFrom:
                    description: cloneFrom puts a clone into the directory, which
                      must be free.
                    properties:
                      git:
                        description: git is a package in any Git repository.
                        properties:
                          directory:
                            description: directory holds a Kptfile, or else a chart,
                              a kustomization or plain manifests, which are made a
                              package.
                            maxLength: 1024
                            type: string
                          ref:
                            description: ref is a tag, a branch or a commit.
                            maxLength: 1024
                            type: string
                          repo:
                            description: repo is an http, https or ssh URL.
                            maxLength: 2048
                            type: string
                          secretRef:
                            description: secretRef names a Secret in this namespace,
                              with the same keys as a Repository's.
                            properties:
                              name:
                                description: name of the Secret. Empty means none.
                                maxLength: 253
                                type: string
                            required:
                            - name
                            type: object
                        required:
                        - directory
                        - ref
                        - repo
                        type: object
                      helm:
                        description: helm is a Helm chart, which becomes a package
                          that holds the chart and renders it.
                        properties:
                          chart:
                            description: chart is the chart's name.
                            maxLength: 253
                            pattern: ^[A-Za-z0-9][A-Za-z0-9._-]*$
                            type: string
                          digest:
                            description: digest is that of the archive that you trust.
                              No other is taken, whatever the repository's index says.
                            maxLength: 71
                            pattern: ^sha256:[0-9a-f]{64}$
                            type: string
                          repo:
                            description: repo is the http or https URL of a chart
                              repository, or oci://<registry>/<path> without the chart's
                              name.
                            maxLength: 2048
                            pattern: ^(https?|oci)://.+
                            type: string
                          secretRef:
                            description: secretRef names a Secret in this namespace,
                              with the same keys as a Repository's, or an image pull
                              Secret.
                            properties:
                              name:
                                description: name of the Secret. Empty means none.
                                maxLength: 253
                                type: string
                            required:
                            - name
                            type: object
                          storeGeneratedSecrets:
                            description: |-
                              storeGeneratedSecrets lets the passwords and keys that the chart generates be stored in Git. Without it, a
                              chart that puts one into a Secret fails to render.
                            type: boolean
                          version:
                            description: version is a version or a semver range. The
                              default is the newest that is not a pre-release.
                            maxLength: 256
                            type: string
                        required:
                        - chart
                        - repo
                        type: object
                      type:
                        description: type is git or helm, if it is set.
                        enum:
                        - git
                        - helm
                        type: string
                      upstreamRef:
                        description: upstreamRef is a published revision in this namespace.
                          It wins over git.
                        properties:
                          name:
                            description: name is the object's own name, or <repository>.<package>.<workspace>.
                            maxLength: 253
                            type: string
                        required:
                        - name
                        type: object
                    type: object
                    x-kubernetes-validations:
                    - message: helm excludes git and upstreamRef
                      rule: '!has(self.helm) || !(has(self.git) || has(self.upstreamRef))'
                  subpackageDir:
                    description: subpackageDir is the directory, relative to the package's
                      root.
                    maxLength: 253
                    minLength: 1
                    type: string
                    x-kubernetes-validations:
                    - message: subpackageDir must be a relative path with no empty,
                        '.' or '..' segment
                      rule: '!self.matches(''(^|/)[.]{0,2}(/|$)'')'
                  upgrade:
                    description: upgrade merges a newer upstream into the directory.
                    properties:
                      conflictPolicy:
                        description: |-
                          conflictPolicy is block by default: upstream's side is taken, and each conflict is a finding. With upstream or
                          local, that side wins and nothing waits. Conflicts are reported either way.
                        enum:
                        - upstream
                        - local
                        - block
                        type: string
                      currentPackage:
                        description: |-
                          currentPackage is the published revision that has the local edits. In a subpackageOperation it is the draft
                          itself.
                        properties:
                          name:
                            description: name is the object's own name, or <repository>.<package>.<workspace>.
                            maxLength: 253
                            type: string
                        required:
                        - name
                        type: object
                      gitRef:
                        description: |-
                          gitRef is a tag, a branch or a commit to move to, at the URL and directory that the package was cloned from.
                          It takes the place of newUpstream.
                        maxLength: 1024
                        minLength: 1
                        type: string
                      newUpstream:
                        description: newUpstream is the published revision to move
                          to.
                        properties:
                          name:
                            description: name is the object's own name, or <repository>.<package>.<workspace>.
                            maxLength: 253
                            type: string
                        required:
                        - name
                        type: object
                      oldUpstream:
                        description: oldUpstream is the base of the merge. The default
                          is the commit in the Kptfile's upstreamLock.
                        properties:
                          name:
                            description: name is the object's own name, or <repository>.<package>.<workspace>.
                            maxLength: 253
                            type: string
                        required:
                        - name
                        type: object
                      strategy:
                        description: strategy is resource-merge by default.
                        enum:
                        - resource-merge
                        - fast-forward
                        - force-delete-replace
                        - copy-merge
                        type: string
                    required:
                    - currentPackage
                    type: object
                    x-kubernetes-validations:
                    - message: exactly one of newUpstream or gitRef must be set
                      rule: has(self.newUpstream) != has(self.gitRef)
                required:
                - subpackageDir
                type: object
                x-kubernetes-validations:
                - message: exactly one of cloneFrom or upgrade must be set
                  rule: has(self.cloneFrom) != has(self.upgrade)
              workspaceName:
                description: workspaceName tells this revision from the package's
                  others. It cannot be changed.
                maxLength: 63
                minLength: 1
                type: string
            required:
            - packageName
            - repository
            - workspaceName
            type: object
          status:
            default:
              observedGeneration: -1
            description: status is what Git holds.
            properties:
              authors:
                description: 'authors are all who caused an unpublished revision''s
                  content: by a push, a spec edit, a variant or a set.'
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              branchTree:
                description: branchTree is the package's tree on the branch, which
                  publishing this revision would replace.
                type: string
              checkedTree:
                description: checkedTree is the tree that the Rendered condition is
                  about, if a render failed on it or left it unchanged.
                type: string
              conditions:
                description: |-
                  conditions holds Ready, Rendered, Stalled after a failure and, if the Repository has validators, Validated.
                  With its spec.health, the latest revision also has Healthy.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              creationSource:
                description: creationSource is init, clone, copy or upgrade. Once
                  it is set, spec.source never runs again.
                type: string
              deployment:
                description: deployment is the Repository's spec.deployment.
                type: boolean
              editors:
                description: editors are the authors who wrote to the revision themselves,
                  through the API or with git.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              findings:
                description: findings are what an unpublished revision would lose
                  or break, the open ones first.
                items:
                  description: Finding is something that publishing the revision would
                    lose or break.
                  properties:
                    acceptedBy:
                      description: acceptedBy is the user who accepted the finding.
                        It is empty while the finding is open.
                      type: string
                    field:
                      description: field is a dotted path.
                      type: string
                    file:
                      description: file is the path in the package.
                      type: string
                    id:
                      description: id is the same whenever the same thing is found.
                      type: string
                    kind:
                      description: |-
                        kind is MergeConflict, LostEdit, DroppedValue, SecretChanged, FunctionError, Collision or InvalidResource;
                        or, on a published revision, TagMoved.
                      type: string
                    message:
                      description: message says what is wrong, and names the cure.
                      type: string
                    resource:
                      description: resource is its kind and name.
                      type: string
                  required:
                  - id
                  - kind
                  - message
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              lastDecision:
                description: lastDecision is the latest proposal or rejection, or
                  an approval that came with a message.
                properties:
                  action:
                    description: action is proposed, rejected or published.
                    type: string
                  message:
                    description: message is the user's reason.
                    type: string
                  time:
                    description: time is when.
                    format: date-time
                    type: string
                  user:
                    description: user made it.
                    type: string
                required:
                - action
                - time
                type: object
              lastSubpackageOperationHash:
                description: lastSubpackageOperationHash identifies the last spec.subpackageOperation
                  that was carried out.
                type: string
              lifecycle:
                description: lifecycle is the state in Git. It differs from spec.lifecycle
                  while a transition waits or is refused.
                enum:
                - Draft
                - Proposed
                - Published
                - DeletionProposed
                type: string
              mergeConflictCount:
                description: mergeConflictCount is how many there are in all.
                type: integer
              mergeConflicts:
                description: mergeConflicts are the first conflicts of this draft's
                  upgrades, newest upgrade first.
                items:
                  description: MergeConflict is one place that both sides of an upgrade
                    changed. Values are cut short, and a Secret's are hidden.
                  properties:
                    base:
                      description: base is the value in the old upstream.
                      type: string
                    field:
                      description: field is a dotted path, empty for a conflict over
                        a whole resource.
                      type: string
                    file:
                      description: file is the path in the package.
                      type: string
                    local:
                      description: local is the value in the current package.
                      type: string
                    resource:
                      description: resource is empty for a conflict over a whole file.
                      type: string
                    upstream:
                      description: upstream is the value in the new upstream.
                      type: string
                  required:
                  - file
                  type: object
                maxItems: 50
                type: array
                x-kubernetes-list-type: atomic
              movedFrom:
                description: movedFrom is the tree that a published revision should
                  have, while its tag has been moved to another with git.
                type: string
              observedGeneration:
                description: observedGeneration is the generation last acted on.
                format: int64
                type: integer
              observedPrrResourceVersion:
                description: observedPrrResourceVersion is the last render request
                  that finished, pass or fail.
                type: string
              openFindings:
                description: openFindings is how many of them nobody has accepted.
                  While there is one, the revision is not proposed.
                type: integer
              outdatedFiles:
                description: outdatedFiles are the first files with newer work on
                  the branch, which publishing would erase.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              packageConditions:
                description: packageConditions are the Kptfile's status.conditions.
                items:
                  description: PackageCondition is a condition of the Kptfile.
                  properties:
                    message:
                      description: message explains the reason.
                      type: string
                    reason:
                      description: reason is a word for the cause.
                      type: string
                    status:
                      description: status is True, False or Unknown.
                      type: string
                    type:
                      description: type names the condition.
                      type: string
                  required:
                  - status
                  - type
                  type: object
                maxItems: 1000
                type: array
                x-kubernetes-list-type: atomic
              proposedTree:
                description: proposedTree is the tree that was put up for approval.
                type: string
              publishedAt:
                description: publishedAt is the time of the publish commit.
                format: date-time
                type: string
              publishedBy:
                description: publishedBy is the user who approved the revision.
                type: string
              pullRequest:
                description: pullRequest is the one that publishes the revision, or
                  takes it off the branch.
                properties:
                  number:
                    description: number is the one that the host shows.
                    format: int64
                    type: integer
                  url:
                    description: url is its page.
                    type: string
                required:
                - number
                - url
                type: object
              renderSteps:
                description: renderSteps are the functions of the last render of an
                  unpublished revision, pass or fail.
                items:
                  description: RenderStep is the outcome of one function.
                  properties:
                    executionError:
                      description: executionError says why the function could not
                        run to its end.
                      type: string
                    exitCode:
                      description: exitCode is 0 if the function passed.
                      type: integer
                    fromRepository:
                      description: fromRepository marks one of the Repository's validators,
                        which is not in the Kptfile.
                      type: boolean
                    image:
                      description: image is the function.
                      type: string
                    name:
                      description: name is the step's name in the Kptfile.
                      type: string
                    resultCount:
                      description: resultCount is how many results there are in all.
                      type: integer
                    results:
                      description: results are the first that the function reported,
                        errors first.
                      items:
                        description: RenderResult is one thing that a function reported.
                        properties:
                          field:
                            description: field is its dotted path.
                            type: string
                          file:
                            description: file is the path that the result is about.
                            type: string
                          message:
                            description: message is the function's own text.
                            type: string
                          resource:
                            description: resource is its kind and name.
                            type: string
                          severity:
                            description: severity is error, warning or info.
                            type: string
                        type: object
                      maxItems: 20
                      type: array
                      x-kubernetes-list-type: atomic
                    stderr:
                      description: stderr is the start of what the function printed.
                      type: string
                  required:
                  - exitCode
                  type: object
                maxItems: 50
                type: array
                x-kubernetes-list-type: atomic
              renderingPrrResourceVersion:
                description: renderingPrrResourceVersion is the render request in
                  progress.
                type: string
              resourcesSizeBytes:
                description: resourcesSizeBytes is the total size of the files.
                format: int64
                type: integer
              revision:
                description: revision is the number of a published revision, or -1
                  for the one that follows the branch.
                type: integer
              selfLock:
                description: selfLock is where this revision is in Git.
                properties:
                  git:
                    description: git is the place in Git.
                    properties:
                      commit:
                        description: commit is what ref pointed to.
                        type: string
                      directory:
                        description: directory is the package's path.
                        type: string
                      ref:
                        description: ref is the branch or tag.
                        type: string
                      repo:
                        description: repo is the URL, without credentials.
                        type: string
                    type: object
                  type:
                    description: type is git.
                    type: string
                type: object
              subpackageUpstreams:
                description: subpackageUpstreams are the revisions that subpackage
                  operations used. They cannot be deleted while listed.
                items:
                  description: SubpackageUpstream ties a subpackage to the revision
                    that it came from.
                  properties:
                    name:
                      description: name is its upstream.
                      type: string
                    subpackageDir:
                      description: subpackageDir is the subpackage.
                      type: string
                  required:
                  - name
                  - subpackageDir
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - subpackageDir
                x-kubernetes-list-type: map
              tree:
                description: tree is the Git tree of the package's directory. It changes
                  when, and only when, the content does.
                type: string
              upstreamLock:
                description: upstreamLock is where the package was cloned from, or
                  last upgraded to.
                properties:
                  git:
                    description: git is the place in Git.
                    properties:
                      commit:
                        description: commit is what ref pointed to.
                        type: string
                      directory:
                        description: directory is the package's path.
                        type: string
                      ref:
                        description: ref is the branch or tag.
                        type: string
                      repo:
                        description: repo is the URL, without credentials.
                        type: string
                    type: object
                  type:
                    description: type is git.
                    type: string
                type: object
              validatedWith:
                description: validatedWith identifies the list of validators that
                  the Validated condition is about.
                type: string
            type: object
            x-kubernetes-map-type: atomic
        required:
        - spec
        type: object
    selectableFields:
    - jsonPath: .spec.lifecycle
    - jsonPath: .spec.repository
    - jsonPath: .spec.packageName
    - jsonPath: .spec.workspaceName
    - jsonPath: .status.revision
    served: true
    storage: true
    subresources:
      status: {}
