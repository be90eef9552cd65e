apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  labels:
    app.kubernetes.io/name: porch
    app.kubernetes.io/part-of: porch-operator
  name: packagevariants.config.porch.kpt.dev
spec:
  group: config.porch.kpt.dev
  names:
    kind: PackageVariant
    listKind: PackageVariantList
    plural: packagevariants
    singular: packagevariant
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.upstream
      name: Upstream
      type: string
    - jsonPath: .status.downstreamTargets[0].name
      name: Downstream
      type: string
    - jsonPath: .status.downstreamTargets[0].lifecycle
      name: Lifecycle
      type: string
    - jsonPath: .status.downstreamTargets[0].mergeConflictCount
      name: Conflicts
      type: integer
    - jsonPath: .status.downstreamTargets[0].openFindings
      name: Findings
      type: integer
    - jsonPath: .status.conditions[?(@.type=='Ready')].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].reason
      name: Reason
      type: string
    - jsonPath: .status.conditions[?(@.type=='Healthy')].reason
      name: Healthy
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].message
      name: Message
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: PackageVariant keeps a customized clone of a package current.
          It makes drafts, and never proposes or approves them.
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
            description: spec says which package to make, and from what.
            properties:
              adoptionPolicy:
                description: adoptionPolicy is adoptNone (the default), or adoptExisting
                  to take over the downstream package's revisions.
                maxLength: 63
                type: string
              annotations:
                additionalProperties:
                  type: string
                description: annotations go on each PackageRevision when it is created
                  or adopted.
                type: object
              conflictPolicy:
                description: 'conflictPolicy is given to each upgrade: block (the
                  default), upstream or local.'
                enum:
                - upstream
                - local
                - block
                type: string
              deletionPolicy:
                description: |-
                  deletionPolicy is delete (the default), which deletes the drafts that no person edited and proposes the deletion
                  of published revisions, or orphan, which leaves them all.
                maxLength: 63
                type: string
              downstream:
                description: downstream is the package to make. It is required. A
                  change applies deletionPolicy to the earlier package.
                properties:
                  package:
                    description: package is the package's name.
                    maxLength: 253
                    type: string
                  repo:
                    description: repo names the Repository.
                    maxLength: 253
                    type: string
                type: object
              injectors:
                description: injectors choose the objects, in this namespace, that
                  fill the package's injection points. The first match wins.
                items:
                  description: InjectionSelector offers the object of one name to
                    the injection points that it fits.
                  properties:
                    group:
                      description: group of the injection point. Empty is the core
                        group.
                      type: string
                    kind:
                      description: kind of the injection point.
                      type: string
                    name:
                      description: name of the object. It must not be empty.
                      maxLength: 253
                      type: string
                    point:
                      description: point is the name of the injection point. A point
                        that an injector names takes none of those that name no point.
                      maxLength: 253
                      type: string
                    version:
                      description: version of the injection point.
                      type: string
                  type: object
                maxItems: 1000
                type: array
                x-kubernetes-list-type: atomic
              labels:
                additionalProperties:
                  type: string
                description: labels go on each PackageRevision when it is created
                  or adopted.
                type: object
              packageContext:
                description: packageContext edits the ConfigMap kptfile.kpt.dev in
                  package-context.yaml.
                properties:
                  data:
                    additionalProperties:
                      type: string
                    description: data holds the keys to set. A key that is dropped
                      from here stays in the package.
                    type: object
                  removeKeys:
                    description: removeKeys are deleted after data is set.
                    items:
                      type: string
                    maxItems: 1000
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
              pipeline:
                description: pipeline lists functions to run before the package's
                  own.
                properties:
                  mutators:
                    description: mutators go before the Kptfile's mutators.
                    items:
                      description: Function is one entry of a Kptfile's pipeline.
                      properties:
                        configMap:
                          additionalProperties:
                            type: string
                          description: configMap configures the function in place.
                          type: object
                        configPath:
                          description: configPath is the package's file that configures
                            the function. It excludes configMap.
                          type: string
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
                        exec:
                          description: exec is an executable, which Porch refuses
                            to run.
                          type: string
                        image:
                          description: image is the function.
                          type: string
                        name:
                          description: name becomes PackageVariant.<variant>.<name>.<index>
                            in the Kptfile.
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
                        tag:
                          description: tag replaces the image's tag. It may be a version
                            constraint.
                          type: string
                        when:
                          description: when is a CEL condition over resources. The
                            function is skipped if it is false.
                          type: string
                      type: object
                    maxItems: 100
                    type: array
                    x-kubernetes-list-type: atomic
                  validators:
                    description: validators go before the Kptfile's validators.
                    items:
                      description: Function is one entry of a Kptfile's pipeline.
                      properties:
                        configMap:
                          additionalProperties:
                            type: string
                          description: configMap configures the function in place.
                          type: object
                        configPath:
                          description: configPath is the package's file that configures
                            the function. It excludes configMap.
                          type: string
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
                        exec:
                          description: exec is an executable, which Porch refuses
                            to run.
                          type: string
                        image:
                          description: image is the function.
                          type: string
                        name:
                          description: name becomes PackageVariant.<variant>.<name>.<index>
                            in the Kptfile.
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
                        tag:
                          description: tag replaces the image's tag. It may be a version
                            constraint.
                          type: string
                        when:
                          description: when is a CEL condition over resources. The
                            function is skipped if it is false.
                          type: string
                      type: object
                    maxItems: 100
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
              upstream:
                description: upstream is the revision to clone and to upgrade to.
                  It is required.
                properties:
                  latest:
                    description: |-
                      latest follows the published revision with the highest number or semantic version, and never goes back to a
                      lower one. It leaves pre-releases out, and excludes workspaceName and revision.
                    type: boolean
                  package:
                    description: package is the package's name. It is required.
                    maxLength: 253
                    type: string
                  repo:
                    description: repo names the Repository. It is required.
                    maxLength: 253
                    type: string
                  revision:
                    description: revision selects a published revision by its number,
                      or the head of the branch by -1.
                    type: integer
                  workspaceName:
                    description: workspaceName selects a revision by its workspace.
                      The branch's name, such as main, follows the branch.
                    maxLength: 253
                    type: string
                type: object
            type: object
          status:
            default:
              observedGeneration: -1
            description: status says how far the downstream package has got.
            properties:
              conditions:
                description: conditions holds Stalled, Ready, Injected and, if the
                  downstream Repository has spec.health, Healthy.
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
              downstreamTargets:
                description: |-
                  downstreamTargets are the variant's drafts and proposals or, if it has none, the published revision that
                  the branch has. Those that are superseded come last.
                items:
                  description: DownstreamTarget is a revision that a variant keeps
                    current.
                  properties:
                    lifecycle:
                      description: lifecycle is its state in Git.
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
                      description: mergeConflicts are the first conflicts of the upgrade
                        that made it, until it is published.
                      items:
                        description: MergeConflict is one place that both sides of
                          an upgrade changed. Values are cut short, and a Secret's
                          are hidden.
                        properties:
                          base:
                            description: base is the value in the old upstream.
                            type: string
                          field:
                            description: field is a dotted path, empty for a conflict
                              over a whole resource.
                            type: string
                          file:
                            description: file is the path in the package.
                            type: string
                          local:
                            description: local is the value in the current package.
                            type: string
                          resource:
                            description: resource is empty for a conflict over a whole
                              file.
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
                    name:
                      description: name of the PackageRevision.
                      type: string
                    openFindings:
                      description: openFindings counts the findings that keep it from
                        being proposed.
                      type: integer
                    publishedAt:
                      description: publishedAt is when it was published.
                      format: date-time
                      type: string
                    renderStatus:
                      description: renderStatus is the outcome of its last render,
                        in the shape that PackageRevisionResources gives it.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    superseded:
                      description: superseded says that the variant holds it back,
                        and that it cannot be proposed or published.
                      type: boolean
                    tree:
                      description: tree identifies its content, once it needs nothing
                        but an approval.
                      type: string
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              notHealthySince:
                description: |-
                  notHealthySince is when the site last stopped being Healthy, or its health could first be read. A rollout's
                  timeout counts from then, however the reason changes meanwhile.
                format: date-time
                type: string
              notSyncedSince:
                description: notSyncedSince is the same, for being either Synced or
                  Healthy.
                format: date-time
                type: string
              observedGeneration:
                description: observedGeneration is the generation last acted on.
                format: int64
                type: integer
              ownedPackages:
                description: ownedPackages lets the variant find its revisions again
                  when they get new objects, as in a migration.
                items:
                  description: OwnedPackage lists the revisions of one package that
                    a variant owns.
                  properties:
                    apiVersion:
                      description: apiVersion served the revisions then.
                      type: string
                    lastPublished:
                      description: lastPublished is the workspace of the variant's
                        last published revision. It stays if that loses its tag.
                      type: string
                    package:
                      description: package is the package's name.
                      maxLength: 253
                      type: string
                    repo:
                      description: repo names the Repository.
                      maxLength: 253
                      type: string
                    repositoryUID:
                      description: repositoryUID is the UID of the Repository when
                        the list was made.
                      type: string
                    workspaces:
                      description: workspaces identify the revisions.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              publishedGeneration:
                description: |-
                  publishedGeneration is the generation that the variant's last published revision was made from. Whoever has
                  changed the spec since is among the authors of its drafts.
                format: int64
                type: integer
              upstream:
                description: upstream names the PackageRevision that spec.upstream
                  selects.
                type: string
              upstreamTree:
                description: upstreamTree identifies that revision's content.
                type: string
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
