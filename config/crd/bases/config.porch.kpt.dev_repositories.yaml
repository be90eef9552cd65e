---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: repositories.config.porch.kpt.dev
spec:
  group: config.porch.kpt.dev
  names:
    kind: Repository
    listKind: RepositoryList
    plural: repositories
    shortNames:
    - repo
    singular: repository
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.type
      name: Type
      type: string
    - jsonPath: .spec.content
      name: Content
      type: string
    - jsonPath: .spec.sync.schedule
      name: Sync schedule
      type: string
    - jsonPath: .spec.deployment
      name: Deployment
      type: boolean
    - jsonPath: .status.conditions[?(@.type=='Ready')].status
      name: Ready
      type: string
    - jsonPath: .spec['git','oci']['repo','registry']
      name: Address
      type: string
    - jsonPath: .spec.git.branch
      name: Branch
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Repository registers a Git repository of kpt packages. Deleting
          it leaves Git alone.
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
            description: spec says where the packages are.
            properties:
              approval:
                description: approval restricts who may publish. By default anyone
                  who may update a PackageRevision can.
                properties:
                  automaticFrom:
                    description: |-
                      automaticFrom lists the Repositories, in this namespace, whose blueprints a rollout's automatic waves may
                      publish here under this policy.
                    items:
                      maxLength: 63
                      type: string
                    maxItems: 100
                    type: array
                    x-kubernetes-list-type: set
                  forbidSelfApproval:
                    description: forbidSelfApproval refuses an approval from whoever
                      wrote or proposed the draft, or proposed the deletion.
                    type: boolean
                  requirePermission:
                    description: |-
                      requirePermission demands the verb update on packagerevisions/approval from whoever publishes a revision,
                      or deletes a published one.
                    type: boolean
                  validators:
                    description: |-
                      validators run on the rendered content of every revision, which is not proposed or published unless all pass.
                      They are not in the Kptfile, so an author cannot remove them.
                    items:
                      description: Validator is a function that checks a package.
                        It fails by its exit code, or with a result of severity error.
                      properties:
                        config:
                          description: config configures the function with a whole
                            resource, which has an apiVersion, a kind and a name.
                          type: object
                          x-kubernetes-embedded-resource: true
                          x-kubernetes-preserve-unknown-fields: true
                        configMap:
                          additionalProperties:
                            type: string
                          description: configMap configures the function with the
                            data of a ConfigMap.
                          type: object
                        exclude:
                          description: exclude hides resources from the function.
                          items:
                            description: ResourceSelector matches the resources of
                              a package that have all of its values.
                            properties:
                              annotations:
                                additionalProperties:
                                  type: string
                                description: annotations that the resource has.
                                type: object
                              apiVersion:
                                description: apiVersion of the resource.
                                type: string
                              kind:
                                description: kind of the resource.
                                type: string
                              labels:
                                additionalProperties:
                                  type: string
                                description: labels that the resource has.
                                type: object
                              name:
                                description: name of the resource.
                                type: string
                              namespace:
                                description: namespace of the resource.
                                type: string
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        image:
                          description: image is the function.
                          maxLength: 512
                          minLength: 1
                          type: string
                        name:
                          description: name stands for the step in results and refusals.
                            The default is the image.
                          maxLength: 253
                          type: string
                        selectors:
                          description: selectors choose the resources that the function
                            sees. The default is all.
                          items:
                            description: ResourceSelector matches the resources of
                              a package that have all of its values.
                            properties:
                              annotations:
                                additionalProperties:
                                  type: string
                                description: annotations that the resource has.
                                type: object
                              apiVersion:
                                description: apiVersion of the resource.
                                type: string
                              kind:
                                description: kind of the resource.
                                type: string
                              labels:
                                additionalProperties:
                                  type: string
                                description: labels that the resource has.
                                type: object
                              name:
                                description: name of the resource.
                                type: string
                              namespace:
                                description: namespace of the resource.
                                type: string
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - image
                      type: object
                      x-kubernetes-validations:
                      - message: set configMap or config, not both
                        rule: '!(has(self.configMap) && has(self.config))'
                    maxItems: 20
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
              content:
                default: Package
                description: content is deprecated.
                maxLength: 63
                type: string
                x-kubernetes-validations:
                - message: content is deprecated; its only valid value is 'Package'
                  rule: self in ["", "Package"]
              deployment:
                description: deployment marks a repository whose packages are ready
                  to apply. A clone into it gets its own package context.
                type: boolean
              description:
                description: description is free text.
                maxLength: 4096
                type: string
              git:
                description: git locates a repository of type git.
                properties:
                  apiURL:
                    description: apiURL is the root of the provider's API. By default
                      it is derived from repo.
                    maxLength: 2048
                    type: string
                  author:
                    description: author replaces the user as the author of commits.
                    maxLength: 256
                    type: string
                  branch:
                    default: main
                    description: branch receives published packages. It cannot be
                      changed.
                    maxLength: 255
                    minLength: 1
                    type: string
                    x-kubernetes-validations:
                    - message: spec.git.branch is immutable
                      rule: self == oldSelf
                  committer:
                    description: committer replaces "Package Orchestration Service
                      <porch@kpt.dev>" as the committer of commits.
                    properties:
                      email:
                        description: email is what hosts match with an account, and
                          with its keys.
                        maxLength: 256
                        minLength: 1
                        type: string
                      name:
                        description: name is shown beside the address.
                        maxLength: 256
                        type: string
                    required:
                    - email
                    type: object
                  createBranch:
                    description: createBranch creates the branch if it is missing.
                    type: boolean
                  directory:
                    description: directory holds the packages. The default is the
                      root. It cannot be changed.
                    maxLength: 1024
                    type: string
                  email:
                    description: email is the address of author.
                    maxLength: 256
                    type: string
                  linearHistory:
                    description: linearHistory gives each publish commit one parent.
                    type: boolean
                  maxRefsPerPush:
                    description: |-
                      maxRefsPerPush bounds the branches and tags that one push changes. By default it is as many as the provider sends
                      events for.
                    format: int32
                    minimum: 1
                    type: integer
                  mergeMethod:
                    description: |-
                      mergeMethod is what an approval asks the host for. The default is the first that the host allows of merge,
                      squash and rebase.
                    enum:
                    - merge
                    - squash
                    - rebase
                    type: string
                  provider:
                    description: provider is github, gitlab or gitea, which covers
                      Forgejo. For the public hosts it is known from repo.
                    maxLength: 63
                    type: string
                  publishBy:
                    description: publishBy is push, the default, or pullRequest, which
                      needs a provider.
                    enum:
                    - push
                    - pullRequest
                    type: string
                  repo:
                    description: |-
                      repo is an http, https or ssh URL, with no password in it. A new URL is used once its remote is seen to have
                      every revision.
                    maxLength: 2048
                    type: string
                  secretRef:
                    description: |-
                      secretRef names a Secret in this namespace, with the keys username and password (of type
                      kubernetes.io/basic-auth), bearerToken, or identity and known_hosts. It may add ca.crt, tls.crt and
                      tls.key, and proxy. Without it, access is anonymous. Whoever sets it must be allowed to get the Secret,
                      unless the Secret's annotation porch.kpt.dev/allowed-hosts lists the host.
                    properties:
                      name:
                        description: name of the Secret. Empty means none.
                        maxLength: 253
                        type: string
                    required:
                    - name
                    type: object
                  signingSecretRef:
                    description: |-
                      signingSecretRef names a Secret in this namespace whose key signs every commit: identity for an SSH key, or
                      git.asc for OpenPGP, with password if the key has one.
                    properties:
                      name:
                        description: name of the Secret. Empty means none.
                        maxLength: 253
                        type: string
                    required:
                    - name
                    type: object
                  webhookSecretRef:
                    description: |-
                      webhookSecretRef names a Secret in this namespace whose key token proves the host's webhooks.
                      Without it, none is accepted.
                    properties:
                      name:
                        description: name of the Secret. Empty means none.
                        maxLength: 253
                        type: string
                    required:
                    - name
                    type: object
                required:
                - repo
                type: object
                x-kubernetes-validations:
                - message: spec.git.directory is immutable
                  rule: 'has(self.directory) && has(oldSelf.directory) ? self.directory
                    == oldSelf.directory : (!has(self.directory) || self.directory
                    in ["", "/"]) && (!has(oldSelf.directory) || oldSelf.directory
                    in ["", "/"])'
              health:
                description: health says where a GitOps agent reports on the packages.
                  Their latest revisions then get the condition Healthy.
                properties:
                  commitExpr:
                    description: |-
                      commitExpr is CEL over object, and gives the commit that the agent has applied. Like the next two, it has a
                      default for Flux's Kustomization, Argo CD's Application, and Config Sync's RootSync and RepoSync.
                    maxLength: 4096
                    type: string
                  commitStatus:
                    description: commitStatus is the start of the name of a status
                      that an agent posts on the Git host.
                    maxLength: 255
                    minLength: 1
                    type: string
                  commitStatusExpr:
                    description: commitStatusExpr gives commitStatus for each package,
                      as CEL over packageName and repositoryName.
                    maxLength: 4096
                    minLength: 1
                    type: string
                  failedExpr:
                    description: failedExpr says whether it has failed. It wins over
                      healthyExpr.
                    maxLength: 4096
                    type: string
                  healthyExpr:
                    description: healthyExpr says whether what was applied works.
                      Without it, another kind of object gets no further than Synced.
                    maxLength: 4096
                    type: string
                  object:
                    description: object is the agent's object in this cluster.
                    properties:
                      apiVersion:
                        description: apiVersion is the object's group and version.
                        maxLength: 317
                        pattern: ^([^/]+/)?[^/]+$
                        type: string
                      kind:
                        description: kind is the object's kind, which the ClusterRole
                          porch-health must cover.
                        maxLength: 63
                        minLength: 1
                        type: string
                      name:
                        description: name is that of one object for all packages.
                        maxLength: 253
                        minLength: 1
                        type: string
                      nameExpr:
                        description: nameExpr gives a name for each package, as CEL
                          over packageName and repositoryName.
                        maxLength: 4096
                        minLength: 1
                        type: string
                      namespace:
                        description: |-
                          namespace defaults to the Repository's, and for a RootSync to config-management-system. To use expressions of
                          your own in another namespace, you must be allowed to get the kind there.
                        maxLength: 63
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                        type: string
                    required:
                    - apiVersion
                    - kind
                    type: object
                    x-kubernetes-validations:
                    - message: set exactly one of name and nameExpr
                      rule: has(self.name) != has(self.nameExpr)
                type: object
                x-kubernetes-validations:
                - message: set exactly one of object, commitStatus and commitStatusExpr
                  rule: '[has(self.object), has(self.commitStatus), has(self.commitStatusExpr)].exists_one(set,
                    set)'
                - message: commitExpr, healthyExpr and failedExpr need object
                  rule: has(self.object) || !(has(self.commitExpr) || has(self.healthyExpr)
                    || has(self.failedExpr))
              oci:
                description: oci locates a repository of type oci.
                properties:
                  registry:
                    description: registry is the address, with no password in it.
                      It cannot be changed, except to take one out.
                    maxLength: 2048
                    type: string
                    x-kubernetes-validations:
                    - message: spec.oci.registry is immutable
                      rule: self == oldSelf || oldSelf.contains('@')
                  secretRef:
                    description: secretRef names a Secret in this namespace.
                    properties:
                      name:
                        description: name of the Secret. Empty means none.
                        maxLength: 253
                        type: string
                    required:
                    - name
                    type: object
                required:
                - registry
                type: object
              suspend:
                description: suspend stops syncs and all writes to Git. Content stays
                  readable, and changes wait until it is unset.
                type: boolean
              sync:
                description: sync says when to look for changes that were made in
                  Git.
                properties:
                  runOnceAt:
                    description: |-
                      runOnceAt asks for one sync, at once if the time has passed. Until then it holds back scheduled syncs.
                      The controller removes it afterwards.
                    format: date-time
                    type: string
                  schedule:
                    description: schedule is five-field cron, or a descriptor such
                      as "@every 10m". The default is an hour after the last sync.
                    maxLength: 256
                    type: string
                type: object
              type:
                description: type is git. A repository of type oci is accepted and
                  reported as unsupported. It cannot be changed.
                maxLength: 63
                type: string
            type: object
            x-kubernetes-validations:
            - message: spec.type is immutable
              rule: '!has(oldSelf.type) || (has(self.type) && self.type == oldSelf.type)'
            - message: spec.git cannot be removed, and its branch is immutable
              rule: has(self.git) || !has(oldSelf.git)
            - message: spec.oci.registry is immutable
              rule: has(self.oci) || !has(oldSelf.oci)
          status:
            default:
              observedGeneration: -1
            description: status is the outcome of the latest health check and full
              sync.
            properties:
              conditions:
                description: conditions holds HealthReadable if spec.health is set,
                  and Ready.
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
              gitCommitHash:
                description: gitCommitHash is the head of the branch at the last full
                  sync.
                type: string
              gitRepo:
                description: gitRepo is the URL that the revisions are from. While
                  spec.git.repo is another, neither is used.
                type: string
              lastFullSyncTime:
                description: lastFullSyncTime is the end of the last successful full
                  sync.
                format: date-time
                type: string
              nextFullSyncTime:
                description: nextFullSyncTime is when the next one is due.
                format: date-time
                type: string
              observedGeneration:
                description: observedGeneration is the generation last acted on.
                format: int64
                type: integer
              observedRunOnceAt:
                description: observedRunOnceAt is the value of spec.sync.runOnceAt
                  that was last served.
                format: date-time
                type: string
              packageCount:
                description: packageCount is the number of revisions, in any state,
                  at the last full sync.
                type: integer
              skippedRefCount:
                description: skippedRefCount is how many there are in all.
                type: integer
              skippedRefs:
                description: |-
                  skippedRefs are the first of the refs that looked like revisions at the last full sync, and gave none.
                  They stay in Git.
                items:
                  description: SkippedRef is a branch or tag that no API can show.
                  properties:
                    reason:
                      description: reason says what is wrong with it.
                      type: string
                    ref:
                      description: ref is its short name.
                      type: string
                  required:
                  - reason
                  - ref
                  type: object
                maxItems: 100
                type: array
                x-kubernetes-list-type: atomic
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: metadata.name must conform to the RFC1123 DNS label standard
          rule: self.metadata.name.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?$')
        - message: metadata.name must be no more than 63 characters
          rule: size(self.metadata.name) <= 63
    selectableFields:
    - jsonPath: .spec.git.repo
    served: true
    storage: true
    subresources:
      status: {}
