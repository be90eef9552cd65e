apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  labels:
    app.kubernetes.io/name: porch
    app.kubernetes.io/part-of: porch-operator
  name: packagevariantsets.config.porch.kpt.dev
spec:
  group: config.porch.kpt.dev
  names:
    kind: PackageVariantSet
    listKind: PackageVariantSetList
    plural: packagevariantsets
    singular: packagevariantset
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          PackageVariantSet is not served in this version; use v1alpha2. The version stays in the CRD,
          because a cluster that once stored it refuses a CRD without it.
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
        type: object
    served: false
    storage: false
  - additionalPrinterColumns:
    - jsonPath: .status.upstream
      name: Upstream
      type: string
    - jsonPath: .status.variants
      name: Variants
      type: integer
    - jsonPath: .status.ready
      name: Ready
      type: integer
    - jsonPath: .status.awaitingApproval
      name: Awaiting approval
      type: integer
    - jsonPath: .status.current
      name: Current
      type: integer
    - jsonPath: .status.failed
      name: Failed
      type: integer
    - jsonPath: .status.openFindings
      name: Findings
      type: integer
    - jsonPath: .status.superseded
      name: Superseded
      type: integer
    - jsonPath: .status.conditions[?(@.type=='Ready')].reason
      name: Status
      type: string
    - jsonPath: .status.rollout.phase
      name: Rollout
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha2
    schema:
      openAPIV3Schema:
        description: PackageVariantSet keeps a PackageVariant of one upstream package
          for each of many targets.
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
            description: spec says which variants to make.
            properties:
              rollout:
                description: rollout takes each change to the sites in waves. Without
                  it, they all get their drafts at once.
                properties:
                  onFailure:
                    description: |-
                      onFailure is Pause (the default), which leaves every site as it is, or Rollback, which returns the sites that
                      were touched to the stable revision.
                    enum:
                    - Pause
                    - Rollback
                    type: string
                  paused:
                    description: paused keeps the rollout from drafting and publishing.
                      A rollback still goes ahead.
                    type: boolean
                  timeout:
                    description: timeout is how long a published site may take to
                      get as far as its wave waits for. The default is 15m.
                    maxLength: 32
                    pattern: ^([0-9]{1,5}(\.[0-9]+)?(ms|s|m|h))+$
                    type: string
                  waves:
                    description: waves run in order. A site belongs to the first that
                      selects it.
                    items:
                      description: Wave is a group of sites that get a change together.
                      properties:
                        approval:
                          description: approval is Manual (the default), or Automatic
                            to publish the drafts that the Repository lets a rollout
                            approve.
                          enum:
                          - Manual
                          - Automatic
                          type: string
                        maxParallel:
                          anyOf:
                          - type: integer
                          - type: string
                          description: |-
                            maxParallel bounds the sites that have their draft and are not done. It is a number, or a percentage of the
                            wave, which is rounded down to no less than one. The default is all.
                          pattern: ^(100|[1-9][0-9]?)%$
                          x-kubernetes-int-or-string: true
                          x-kubernetes-validations:
                          - message: must be from 1 to 1000000
                            rule: type(self) == string || (self >= 1 && self <= 1000000)
                        name:
                          description: name is also the value of the label config.porch.kpt.dev/wave
                            on the wave's variants.
                          maxLength: 63
                          pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                          type: string
                        repositorySelector:
                          description: repositorySelector chooses sites by the labels
                            of their Repository. Without it, the wave has all the
                            rest.
                          properties:
                            matchExpressions:
                              description: matchExpressions is a list of label selector
                                requirements. The requirements are ANDed.
                              items:
                                description: |-
                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                  relates the key and values.
                                properties:
                                  key:
                                    description: key is the label key that the selector
                                      applies to.
                                    type: string
                                  operator:
                                    description: |-
                                      operator represents a key's relationship to a set of values.
                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                    type: string
                                  values:
                                    description: |-
                                      values is an array of string values. If the operator is In or NotIn,
                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                      the values array must be empty. This array is replaced during a strategic
                                      merge patch.
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: |-
                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                              type: object
                          type: object
                          x-kubernetes-map-type: atomic
                        soak:
                          description: soak is how long all of the wave's sites must
                            stay that way before the next wave starts.
                          maxLength: 32
                          pattern: ^([0-9]{1,5}(\.[0-9]+)?(ms|s|m|h))+$
                          type: string
                        waitFor:
                          description: waitFor is Healthy (the default), Synced or
                            Published.
                          enum:
                          - Healthy
                          - Synced
                          - Published
                          type: string
                        window:
                          description: window is when the wave may publish. The default
                            is always.
                          properties:
                            duration:
                              description: duration is how long it stays open.
                              maxLength: 32
                              pattern: ^([0-9]{1,5}(\.[0-9]+)?(ms|s|m|h))+$
                              type: string
                            schedule:
                              description: schedule says when the window opens, in
                                cron's five fields.
                              maxLength: 253
                              type: string
                            timeZone:
                              description: timeZone is that of the schedule, such
                                as Europe/Oslo. The default is UTC.
                              maxLength: 63
                              type: string
                          required:
                          - duration
                          - schedule
                          type: object
                      required:
                      - name
                      type: object
                    maxItems: 25
                    minItems: 1
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                required:
                - waves
                type: object
              targets:
                description: targets say which variants to make. At least one is required.
                  If two give the same package, the last wins.
                items:
                  description: Target has exactly one of repositories, repositorySelector
                    and objectSelector.
                  properties:
                    objectSelector:
                      description: objectSelector gives a variant for each object
                        in this namespace that it matches.
                      properties:
                        apiVersion:
                          description: apiVersion of the objects. It is required.
                          type: string
                        kind:
                          description: kind of the objects. It is required.
                          type: string
                        matchExpressions:
                          description: matchExpressions is a list of label selector
                            requirements. The requirements are ANDed.
                          items:
                            description: |-
                              A label selector requirement is a selector that contains values, a key, and an operator that
                              relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector
                                  applies to.
                                type: string
                              operator:
                                description: |-
                                  operator represents a key's relationship to a set of values.
                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                type: string
                              values:
                                description: |-
                                  values is an array of string values. If the operator is In or NotIn,
                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                  the values array must be empty. This array is replaced during a strategic
                                  merge patch.
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - key
                            - operator
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: |-
                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                          type: object
                        name:
                          description: name narrows the selection to one object.
                          type: string
                      type: object
                      x-kubernetes-map-type: atomic
                    repositories:
                      description: repositories gives a variant for each repository
                        and package name.
                      items:
                        description: RepositoryTarget names packages in one repository.
                        properties:
                          name:
                            description: name of the Repository. It must not be empty.
                            maxLength: 253
                            type: string
                          packageNames:
                            description: packageNames are the downstream packages.
                              The default is the upstream package's name.
                            items:
                              maxLength: 253
                              type: string
                            maxItems: 10000
                            type: array
                            x-kubernetes-list-type: atomic
                        type: object
                      maxItems: 10000
                      type: array
                      x-kubernetes-list-type: atomic
                    repositorySelector:
                      description: repositorySelector gives a variant for each Repository
                        in this namespace that it matches.
                      properties:
                        matchExpressions:
                          description: matchExpressions is a list of label selector
                            requirements. The requirements are ANDed.
                          items:
                            description: |-
                              A label selector requirement is a selector that contains values, a key, and an operator that
                              relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector
                                  applies to.
                                type: string
                              operator:
                                description: |-
                                  operator represents a key's relationship to a set of values.
                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                type: string
                              values:
                                description: |-
                                  values is an array of string values. If the operator is In or NotIn,
                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                  the values array must be empty. This array is replaced during a strategic
                                  merge patch.
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - key
                            - operator
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: |-
                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                          type: object
                      type: object
                      x-kubernetes-map-type: atomic
                    template:
                      description: template gives the rest of each variant's spec.
                      properties:
                        adoptionPolicy:
                          description: adoptionPolicy is copied.
                          maxLength: 63
                          type: string
                        annotationExprs:
                          description: annotationExprs apply in order, over annotations.
                          items:
                            description: MapExpr sets one entry of a map. It has one
                              of key and keyExpr, and at most one of value and valueExpr.
                            properties:
                              key:
                                description: key is the entry's key.
                                type: string
                              keyExpr:
                                description: keyExpr gives the key.
                                maxLength: 4096
                                type: string
                              value:
                                description: value is the entry's value.
                                type: string
                              valueExpr:
                                description: valueExpr gives the value.
                                maxLength: 4096
                                type: string
                            type: object
                          maxItems: 1000
                          type: array
                          x-kubernetes-list-type: atomic
                        annotations:
                          additionalProperties:
                            type: string
                          description: annotations are copied to the variant's spec.annotations.
                          type: object
                        conflictPolicy:
                          description: conflictPolicy is copied.
                          enum:
                          - upstream
                          - local
                          - block
                          type: string
                        deletionPolicy:
                          description: deletionPolicy is copied.
                          maxLength: 63
                          type: string
                        downstream:
                          description: downstream replaces the target's own repository
                            and package.
                          properties:
                            package:
                              description: package is the package's name.
                              maxLength: 253
                              type: string
                            packageExpr:
                              description: packageExpr gives the package's name.
                              maxLength: 4096
                              type: string
                            repo:
                              description: repo names the Repository.
                              maxLength: 253
                              type: string
                            repoExpr:
                              description: repoExpr gives the Repository's name. It
                                cannot use the variable repository.
                              maxLength: 4096
                              type: string
                          type: object
                        injectors:
                          description: injectors give the variant's spec.injectors.
                          items:
                            description: InjectionSelectorTemplate gives an injector.
                              It has exactly one of name and nameExpr.
                            properties:
                              group:
                                description: group of the injection point. Empty is
                                  the core group.
                                type: string
                              kind:
                                description: kind of the injection point.
                                type: string
                              name:
                                description: name of the object.
                                maxLength: 253
                                type: string
                              nameExpr:
                                description: nameExpr gives the name.
                                maxLength: 4096
                                type: string
                              point:
                                description: point is the name of the injection point.
                                  A point that an injector names takes none of those
                                  that name no point.
                                maxLength: 253
                                type: string
                              version:
                                description: version of the injection point.
                                type: string
                            type: object
                          maxItems: 1000
                          type: array
                          x-kubernetes-list-type: atomic
                        labelExprs:
                          description: labelExprs apply in order, over labels.
                          items:
                            description: MapExpr sets one entry of a map. It has one
                              of key and keyExpr, and at most one of value and valueExpr.
                            properties:
                              key:
                                description: key is the entry's key.
                                type: string
                              keyExpr:
                                description: keyExpr gives the key.
                                maxLength: 4096
                                type: string
                              value:
                                description: value is the entry's value.
                                type: string
                              valueExpr:
                                description: valueExpr gives the value.
                                maxLength: 4096
                                type: string
                            type: object
                          maxItems: 1000
                          type: array
                          x-kubernetes-list-type: atomic
                        labels:
                          additionalProperties:
                            type: string
                          description: labels are copied to the variant's spec.labels.
                          type: object
                        packageContext:
                          description: packageContext gives the variant's spec.packageContext.
                          properties:
                            data:
                              additionalProperties:
                                type: string
                              description: data holds the keys to set. A key that
                                is dropped from here stays in the package.
                              type: object
                            dataExprs:
                              description: dataExprs apply in order, over data.
                              items:
                                description: MapExpr sets one entry of a map. It has
                                  one of key and keyExpr, and at most one of value
                                  and valueExpr.
                                properties:
                                  key:
                                    description: key is the entry's key.
                                    type: string
                                  keyExpr:
                                    description: keyExpr gives the key.
                                    maxLength: 4096
                                    type: string
                                  value:
                                    description: value is the entry's value.
                                    type: string
                                  valueExpr:
                                    description: valueExpr gives the value.
                                    maxLength: 4096
                                    type: string
                                type: object
                              maxItems: 1000
                              type: array
                              x-kubernetes-list-type: atomic
                            removeKeyExprs:
                              description: removeKeyExprs add to removeKeys.
                              items:
                                description: Expression is CEL that gives a string.
                                  It sees repoDefault, packageDefault, upstream, repository
                                  and target.
                                maxLength: 4096
                                type: string
                              maxItems: 1000
                              type: array
                              x-kubernetes-list-type: atomic
                            removeKeys:
                              description: removeKeys are deleted after data is set.
                              items:
                                type: string
                              maxItems: 1000
                              type: array
                              x-kubernetes-list-type: atomic
                          type: object
                        pipeline:
                          description: pipeline gives the variant's spec.pipeline.
                          properties:
                            mutators:
                              description: mutators give the variant's mutators.
                              items:
                                description: FunctionTemplate gives a function. It
                                  needs an image, and its name has no dot.
                                properties:
                                  configMap:
                                    additionalProperties:
                                      type: string
                                    description: configMap configures the function
                                      in place.
                                    type: object
                                  configMapExprs:
                                    description: configMapExprs apply in order, over
                                      configMap.
                                    items:
                                      description: MapExpr sets one entry of a map.
                                        It has one of key and keyExpr, and at most
                                        one of value and valueExpr.
                                      properties:
                                        key:
                                          description: key is the entry's key.
                                          type: string
                                        keyExpr:
                                          description: keyExpr gives the key.
                                          maxLength: 4096
                                          type: string
                                        value:
                                          description: value is the entry's value.
                                          type: string
                                        valueExpr:
                                          description: valueExpr gives the value.
                                          maxLength: 4096
                                          type: string
                                      type: object
                                    maxItems: 1000
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  configPath:
                                    description: configPath is the package's file
                                      that configures the function. It excludes configMap.
                                    type: string
                                  exclude:
                                    description: exclude hides resources from the
                                      function.
                                    items:
                                      description: ResourceSelector matches the resources
                                        of a package that have all of its values.
                                      properties:
                                        annotations:
                                          additionalProperties:
                                            type: string
                                          description: annotations that the resource
                                            has.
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
                                    description: exec is an executable, which Porch
                                      refuses to run.
                                    type: string
                                  image:
                                    description: image is the function.
                                    type: string
                                  name:
                                    description: name becomes PackageVariant.<variant>.<name>.<index>
                                      in the Kptfile.
                                    type: string
                                  selectors:
                                    description: selectors choose the resources that
                                      the function sees. The default is all.
                                    items:
                                      description: ResourceSelector matches the resources
                                        of a package that have all of its values.
                                      properties:
                                        annotations:
                                          additionalProperties:
                                            type: string
                                          description: annotations that the resource
                                            has.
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
                                    description: tag replaces the image's tag. It
                                      may be a version constraint.
                                    type: string
                                  when:
                                    description: when is a CEL condition over resources.
                                      The function is skipped if it is false.
                                    type: string
                                type: object
                              maxItems: 100
                              type: array
                              x-kubernetes-list-type: atomic
                            validators:
                              description: validators give the variant's validators.
                              items:
                                description: FunctionTemplate gives a function. It
                                  needs an image, and its name has no dot.
                                properties:
                                  configMap:
                                    additionalProperties:
                                      type: string
                                    description: configMap configures the function
                                      in place.
                                    type: object
                                  configMapExprs:
                                    description: configMapExprs apply in order, over
                                      configMap.
                                    items:
                                      description: MapExpr sets one entry of a map.
                                        It has one of key and keyExpr, and at most
                                        one of value and valueExpr.
                                      properties:
                                        key:
                                          description: key is the entry's key.
                                          type: string
                                        keyExpr:
                                          description: keyExpr gives the key.
                                          maxLength: 4096
                                          type: string
                                        value:
                                          description: value is the entry's value.
                                          type: string
                                        valueExpr:
                                          description: valueExpr gives the value.
                                          maxLength: 4096
                                          type: string
                                      type: object
                                    maxItems: 1000
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  configPath:
                                    description: configPath is the package's file
                                      that configures the function. It excludes configMap.
                                    type: string
                                  exclude:
                                    description: exclude hides resources from the
                                      function.
                                    items:
                                      description: ResourceSelector matches the resources
                                        of a package that have all of its values.
                                      properties:
                                        annotations:
                                          additionalProperties:
                                            type: string
                                          description: annotations that the resource
                                            has.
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
                                    description: exec is an executable, which Porch
                                      refuses to run.
                                    type: string
                                  image:
                                    description: image is the function.
                                    type: string
                                  name:
                                    description: name becomes PackageVariant.<variant>.<name>.<index>
                                      in the Kptfile.
                                    type: string
                                  selectors:
                                    description: selectors choose the resources that
                                      the function sees. The default is all.
                                    items:
                                      description: ResourceSelector matches the resources
                                        of a package that have all of its values.
                                      properties:
                                        annotations:
                                          additionalProperties:
                                            type: string
                                          description: annotations that the resource
                                            has.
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
                                    description: tag replaces the image's tag. It
                                      may be a version constraint.
                                    type: string
                                  when:
                                    description: when is a CEL condition over resources.
                                      The function is skipped if it is false.
                                    type: string
                                type: object
                              maxItems: 100
                              type: array
                              x-kubernetes-list-type: atomic
                          type: object
                      type: object
                    upstream:
                      description: upstream pins these sites to a revision of their
                        own. Its repo and package default to those of spec.upstream.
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
                          description: revision selects a published revision by its
                            number, or the head of the branch by -1.
                          type: integer
                        workspaceName:
                          description: workspaceName selects a revision by its workspace.
                            The branch's name, such as main, follows the branch.
                          maxLength: 253
                          type: string
                      type: object
                  type: object
                maxItems: 10000
                type: array
                x-kubernetes-list-type: atomic
              upstream:
                description: upstream is copied to each variant. It needs repo, package,
                  and one of workspaceName, revision and latest.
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
            description: status counts the variants.
            properties:
              awaitingApproval:
                description: awaitingApproval counts those with a finished draft or
                  a proposal.
                format: int32
                type: integer
              conditions:
                description: |-
                  conditions holds Stalled and Ready, which are about making the variants and not about their state, Blocked
                  and RolledOut.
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
              current:
                description: current counts those whose package is published, and
                  needs no change.
                format: int32
                type: integer
              failed:
                description: failed counts those that report an error, and the targets
                  that gave no variant.
                format: int32
                type: integer
              observedGeneration:
                description: observedGeneration is the generation last acted on.
                format: int64
                type: integer
              openFindings:
                description: openFindings counts those whose draft waits until its
                  findings are mended or accepted.
                format: int32
                type: integer
              ready:
                description: ready counts those that are Ready.
                format: int32
                type: integer
              rollout:
                description: rollout says how far the waves have got.
                properties:
                  completedGeneration:
                    description: |-
                      completedGeneration is the set's generation when it last had nothing left to do. Whoever has changed the spec
                      since is among the authors of the sites' drafts.
                    format: int64
                    type: integer
                  failures:
                    description: failures are the last revisions that failed, newest
                      first. None is tried again until someone asks.
                    items:
                      description: RolloutFailure is a revision that was stopped.
                      properties:
                        message:
                          description: message names the site and the cause.
                          type: string
                        name:
                          description: name of the PackageRevision.
                          type: string
                        rollback:
                          description: rollback says that its sites return to the
                            stable revision.
                          type: boolean
                        time:
                          description: time is when it was stopped.
                          format: date-time
                          type: string
                        tree:
                          description: tree identifies its content.
                          type: string
                      required:
                      - message
                      - name
                      - time
                      - tree
                      type: object
                    maxItems: 10
                    type: array
                    x-kubernetes-list-type: atomic
                  handledRetry:
                    description: handledRetry is the last value of the annotation
                      config.porch.kpt.dev/retry that was dealt with.
                    type: string
                  handledUndo:
                    description: handledUndo is the last value of the annotation config.porch.kpt.dev/undo
                      that was dealt with.
                    type: string
                  phase:
                    description: phase is Progressing, Paused, Blocked, Failed, RollingBack,
                      RolledBack or Completed.
                    type: string
                  pinned:
                    description: pinned counts the sites that have their own upstream.
                      No wave counts them, or waits for them.
                    format: int32
                    type: integer
                  previous:
                    description: previous was stable before that. Undoing a completed
                      rollout returns to it.
                    properties:
                      name:
                        description: name of the PackageRevision.
                        type: string
                      package:
                        description: package is its package.
                        type: string
                      repo:
                        description: repo names its Repository.
                        type: string
                      revision:
                        description: revision is its number.
                        type: integer
                      tree:
                        description: tree identifies its content.
                        type: string
                      workspaceName:
                        description: workspaceName is its workspace.
                        type: string
                    required:
                    - name
                    - package
                    - repo
                    - tree
                    - workspaceName
                    type: object
                  retriedAt:
                    description: retriedAt is when the target was last tried again.
                      A site that had failed by then gets a new timeout.
                    format: date-time
                    type: string
                  stable:
                    description: stable is the last revision that completed every
                      wave. A rollback returns to it.
                    properties:
                      name:
                        description: name of the PackageRevision.
                        type: string
                      package:
                        description: package is its package.
                        type: string
                      repo:
                        description: repo names its Repository.
                        type: string
                      revision:
                        description: revision is its number.
                        type: integer
                      tree:
                        description: tree identifies its content.
                        type: string
                      workspaceName:
                        description: workspaceName is its workspace.
                        type: string
                    required:
                    - name
                    - package
                    - repo
                    - tree
                    - workspaceName
                    type: object
                  target:
                    description: target is the revision that spec.upstream selects.
                    properties:
                      name:
                        description: name of the PackageRevision.
                        type: string
                      package:
                        description: package is its package.
                        type: string
                      repo:
                        description: repo names its Repository.
                        type: string
                      revision:
                        description: revision is its number.
                        type: integer
                      tree:
                        description: tree identifies its content.
                        type: string
                      workspaceName:
                        description: workspaceName is its workspace.
                        type: string
                    required:
                    - name
                    - package
                    - repo
                    - tree
                    - workspaceName
                    type: object
                  unassigned:
                    description: unassigned counts the sites that no wave selects.
                    format: int32
                    type: integer
                  waitingFor:
                    description: waitingFor says what must happen next, and names
                      the first few sites.
                    type: string
                  waves:
                    description: waves count the sites by how far they have got with
                      the target.
                    items:
                      description: WaveStatus counts a wave's sites.
                      properties:
                        awaitingApproval:
                          description: awaitingApproval counts those whose draft is
                            finished.
                          format: int32
                          type: integer
                        completedAt:
                          description: completedAt is when its soak ended.
                          format: date-time
                          type: string
                        done:
                          description: done counts those that have got as far as the
                            wave waits for.
                          format: int32
                          type: integer
                        failed:
                          description: failed counts those that report a failure,
                            or have run out of time.
                          format: int32
                          type: integer
                        healthy:
                          description: healthy counts those whose agent says that
                            it is healthy.
                          format: int32
                          type: integer
                        name:
                          description: name of the wave.
                          type: string
                        phase:
                          description: phase is Pending, Progressing, OutsideWindow,
                            Soaking, Completed, Failed, RollingBack or RolledBack.
                          type: string
                        published:
                          description: published counts those that have it on their
                            branch.
                          format: int32
                          type: integer
                        sites:
                          description: sites is the number of the wave's sites.
                          format: int32
                          type: integer
                        soakingSince:
                          description: soakingSince is when all of its sites were
                            done.
                          format: date-time
                          type: string
                        started:
                          description: started counts those that have been given the
                            revision.
                          format: int32
                          type: integer
                        startedAt:
                          description: startedAt is when the wave started.
                          format: date-time
                          type: string
                      required:
                      - awaitingApproval
                      - done
                      - failed
                      - healthy
                      - name
                      - phase
                      - published
                      - sites
                      - started
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
              superseded:
                description: superseded counts those that hold back a revision with
                  someone's edits.
                format: int32
                type: integer
              upstream:
                description: |-
                  upstream names the PackageRevision that spec.upstream selects. A variant that is yet to act on it is
                  not counted as ready or current.
                type: string
              variants:
                description: variants is the number of the set's PackageVariants.
                format: int32
                type: integer
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
