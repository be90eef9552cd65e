apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  annotations:
    alm-examples: |-
      [
        {
          "apiVersion": "config.porch.kpt.dev/v1alpha1",
          "kind": "Repository",
          "metadata": {
            "annotations": {
              "porch.kpt.dev/v1alpha2-migration": "true"
            },
            "name": "blueprints"
          },
          "spec": {
            "description": "Packages for teams to clone",
            "git": {
              "branch": "main",
              "createBranch": true,
              "repo": "https://git.example.com/platform/blueprints.git",
              "secretRef": {
                "name": "blueprints-auth"
              }
            },
            "sync": {
              "schedule": "*/10 * * * *"
            },
            "type": "git"
          }
        },
        {
          "apiVersion": "config.porch.kpt.dev/v1alpha1",
          "kind": "PackageVariant",
          "metadata": {
            "name": "shop"
          },
          "spec": {
            "downstream": {
              "package": "shop",
              "repo": "deployments"
            },
            "pipeline": {
              "mutators": [
                {
                  "configMap": {
                    "team": "shop"
                  },
                  "image": "set-labels:v0.2"
                }
              ]
            },
            "upstream": {
              "latest": true,
              "package": "web",
              "repo": "blueprints"
            }
          }
        },
        {
          "apiVersion": "config.porch.kpt.dev/v1alpha2",
          "kind": "PackageVariantSet",
          "metadata": {
            "name": "web"
          },
          "spec": {
            "targets": [
              {
                "repositorySelector": {
                  "matchLabels": {
                    "tier": "edge"
                  }
                },
                "template": {
                  "pipeline": {
                    "mutators": [
                      {
                        "configMapExprs": [
                          {
                            "key": "site",
                            "valueExpr": "repository.name"
                          }
                        ],
                        "image": "set-labels:v0.2"
                      }
                    ]
                  }
                }
              }
            ],
            "upstream": {
              "latest": true,
              "package": "web",
              "repo": "blueprints"
            }
          }
        },
        {
          "apiVersion": "porch.kpt.dev/v1alpha2",
          "kind": "PackageRevision",
          "metadata": {
            "name": "blueprints.web.first"
          },
          "spec": {
            "lifecycle": "Draft",
            "packageName": "web",
            "repository": "blueprints",
            "source": {
              "init": {
                "description": "A web server with a Service in front of it",
                "keywords": [
                  "web"
                ]
              }
            },
            "workspaceName": "first"
          }
        },
        {
          "apiVersion": "config.porch.kpt.dev/v1alpha1",
          "kind": "FunctionConfig",
          "metadata": {
            "name": "set-labels"
          },
          "spec": {
            "image": "set-labels",
            "podExecutor": {
              "tags": [
                "v0.2.2"
              ],
              "timeToLive": "10m"
            }
          }
        }
      ]
    capabilities: Basic Install
    categories: Integration & Delivery
    containerImage: ghcr.io/porch-operator/porch:v0.1.0
    description: Author, review, publish and upgrade kpt packages in Git, through
      the Kubernetes API.
    olm.skipRange: <0.1.0
    operatorframework.io/suggested-namespace: porch-system
    operators.operatorframework.io/internal-objects: '["packagerevs.config.porch.kpt.dev"]'
    repository: https://github.com/porch-operator/porch
  labels:
    app.kubernetes.io/part-of: porch-operator
    operatorframework.io/arch.amd64: supported
    operatorframework.io/arch.arm64: supported
    operatorframework.io/os.linux: supported
  name: porch-operator.v0.1.0
spec:
  apiservicedefinitions:
    owned:
    - containerPort: 4443
      deploymentName: porch-controllers
      description: A package, with the number of its latest revision.
      displayName: Porch Package
      group: porch.kpt.dev
      kind: PorchPackage
      name: packages
      version: v1alpha1
  cleanup:
    enabled: false
  customresourcedefinitions:
    owned:
    - description: Repository registers a Git repository of kpt packages.
      displayName: Repository
      kind: Repository
      name: repositories.config.porch.kpt.dev
      specDescriptors:
      - description: approval restricts who may publish.
        displayName: Approval
        path: approval
      - description: automaticFrom lists the Repositories, in this namespace, whose
          blueprints a rollout's automatic waves may publish here under this policy.
        displayName: Automatic From
        path: approval.automaticFrom
      - description: forbidSelfApproval refuses an approval from whoever wrote or
          proposed the draft, or proposed the deletion.
        displayName: Forbid Self Approval
        path: approval.forbidSelfApproval
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: requirePermission demands the verb update on packagerevisions/approval
          from whoever publishes a revision, or deletes a published one.
        displayName: Require Permission
        path: approval.requirePermission
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: validators run on the rendered content of every revision, which
          is not proposed or published unless all pass.
        displayName: Validators
        path: approval.validators
      - description: content is deprecated.
        displayName: Content
        path: content
      - description: deployment marks a repository whose packages are ready to apply.
        displayName: Deployment
        path: deployment
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: description is free text.
        displayName: Description
        path: description
      - description: git locates a repository of type git.
        displayName: Git
        path: git
      - description: apiURL is the root of the provider's API.
        displayName: Api URL
        path: git.apiURL
      - description: author replaces the user as the author of commits.
        displayName: Author
        path: git.author
      - description: branch receives published packages.
        displayName: Branch
        path: git.branch
      - description: committer replaces "Package Orchestration Service <porch@kpt.dev>"
          as the committer of commits.
        displayName: Committer
        path: git.committer
      - description: createBranch creates the branch if it is missing.
        displayName: Create Branch
        path: git.createBranch
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: directory holds the packages.
        displayName: Directory
        path: git.directory
      - description: email is the address of author.
        displayName: Email
        path: git.email
      - description: linearHistory gives each publish commit one parent.
        displayName: Linear History
        path: git.linearHistory
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: maxRefsPerPush bounds the branches and tags that one push changes.
        displayName: Max Refs Per Push
        path: git.maxRefsPerPush
      - description: mergeMethod is what an approval asks the host for.
        displayName: Merge Method
        path: git.mergeMethod
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:select:merge
        - urn:alm:descriptor:com.tectonic.ui:select:squash
        - urn:alm:descriptor:com.tectonic.ui:select:rebase
      - description: provider is github, gitlab or gitea, which covers Forgejo.
        displayName: Provider
        path: git.provider
      - description: publishBy is push, the default, or pullRequest, which needs a
          provider.
        displayName: Publish By
        path: git.publishBy
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:select:push
        - urn:alm:descriptor:com.tectonic.ui:select:pullRequest
      - description: repo is an http, https or ssh URL, with no password in it.
        displayName: Repo
        path: git.repo
      - description: secretRef names a Secret in this namespace, with the keys username
          and password (of type kubernetes.io/basic-auth), bearerToken, or identity
          and known_hosts.
        displayName: Secret Ref
        path: git.secretRef.name
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes:Secret
      - description: 'signingSecretRef names a Secret in this namespace whose key
          signs every commit: identity for an SSH key, or git.asc for OpenPGP, with
          password if the key has one.'
        displayName: Signing Secret Ref
        path: git.signingSecretRef
      - description: webhookSecretRef names a Secret in this namespace whose key token
          proves the host's webhooks.
        displayName: Webhook Secret Ref
        path: git.webhookSecretRef
      - description: health says where a GitOps agent reports on the packages.
        displayName: Health
        path: health
      - description: commitExpr is CEL over object, and gives the commit that the
          agent has applied.
        displayName: Commit Expr
        path: health.commitExpr
      - description: commitStatus is the start of the name of a status that an agent
          posts on the Git host.
        displayName: Commit Status
        path: health.commitStatus
      - description: commitStatusExpr gives commitStatus for each package, as CEL
          over packageName and repositoryName.
        displayName: Commit Status Expr
        path: health.commitStatusExpr
      - description: failedExpr says whether it has failed.
        displayName: Failed Expr
        path: health.failedExpr
      - description: healthyExpr says whether what was applied works.
        displayName: Healthy Expr
        path: health.healthyExpr
      - description: object is the agent's object in this cluster.
        displayName: Object
        path: health.object
      - description: oci locates a repository of type oci.
        displayName: Oci
        path: oci
      - description: registry is the address, with no password in it.
        displayName: Registry
        path: oci.registry
      - description: secretRef names a Secret in this namespace.
        displayName: Secret Ref
        path: oci.secretRef.name
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes:Secret
      - description: suspend stops syncs and all writes to Git.
        displayName: Suspend
        path: suspend
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: sync says when to look for changes that were made in Git.
        displayName: Sync
        path: sync
      - description: runOnceAt asks for one sync, at once if the time has passed.
        displayName: Run Once At
        path: sync.runOnceAt
      - description: schedule is five-field cron, or a descriptor such as "@every
          10m".
        displayName: Schedule
        path: sync.schedule
      - description: type is git.
        displayName: Type
        path: type
      statusDescriptors:
      - description: conditions holds HealthReadable if spec.health is set, and Ready.
        displayName: Conditions
        path: conditions
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes.conditions
      - description: gitCommitHash is the head of the branch at the last full sync.
        displayName: Git Commit Hash
        path: gitCommitHash
      - description: gitRepo is the URL that the revisions are from.
        displayName: Git Repo
        path: gitRepo
      - description: lastFullSyncTime is the end of the last successful full sync.
        displayName: Last Full Sync Time
        path: lastFullSyncTime
      - description: nextFullSyncTime is when the next one is due.
        displayName: Next Full Sync Time
        path: nextFullSyncTime
      - description: observedGeneration is the generation last acted on.
        displayName: Observed Generation
        path: observedGeneration
      - description: observedRunOnceAt is the value of spec.sync.runOnceAt that was
          last served.
        displayName: Observed Run Once At
        path: observedRunOnceAt
      - description: packageCount is the number of revisions, in any state, at the
          last full sync.
        displayName: Package Count
        path: packageCount
      - description: skippedRefCount is how many there are in all.
        displayName: Skipped Ref Count
        path: skippedRefCount
      version: v1alpha1
    - description: PackageVariant keeps a customized clone of a package current.
      displayName: Package Variant
      kind: PackageVariant
      name: packagevariants.config.porch.kpt.dev
      specDescriptors:
      - description: adoptionPolicy is adoptNone (the default), or adoptExisting to
          take over the downstream package's revisions.
        displayName: Adoption Policy
        path: adoptionPolicy
      - description: annotations go on each PackageRevision when it is created or
          adopted.
        displayName: Annotations
        path: annotations
      - description: 'conflictPolicy is given to each upgrade: block (the default),
          upstream or local.'
        displayName: Conflict Policy
        path: conflictPolicy
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:select:upstream
        - urn:alm:descriptor:com.tectonic.ui:select:local
        - urn:alm:descriptor:com.tectonic.ui:select:block
      - description: deletionPolicy is delete (the default), which deletes the drafts
          that no person edited and proposes the deletion of published revisions,
          or orphan, which leaves them all.
        displayName: Deletion Policy
        path: deletionPolicy
      - description: downstream is the package to make.
        displayName: Downstream
        path: downstream
      - description: package is the package's name.
        displayName: Package
        path: downstream.package
      - description: repo names the Repository.
        displayName: Repo
        path: downstream.repo
      - description: injectors choose the objects, in this namespace, that fill the
          package's injection points.
        displayName: Injectors
        path: injectors
      - description: labels go on each PackageRevision when it is created or adopted.
        displayName: Labels
        path: labels
      - description: packageContext edits the ConfigMap kptfile.kpt.dev in package-context.yaml.
        displayName: Package Context
        path: packageContext
      - description: data holds the keys to set.
        displayName: Data
        path: packageContext.data
      - description: removeKeys are deleted after data is set.
        displayName: Remove Keys
        path: packageContext.removeKeys
      - description: pipeline lists functions to run before the package's own.
        displayName: Pipeline
        path: pipeline
      - description: mutators go before the Kptfile's mutators.
        displayName: Mutators
        path: pipeline.mutators
      - description: validators go before the Kptfile's validators.
        displayName: Validators
        path: pipeline.validators
      - description: upstream is the revision to clone and to upgrade to.
        displayName: Upstream
        path: upstream
      - description: latest follows the published revision with the highest number
          or semantic version, and never goes back to a lower one.
        displayName: Latest
        path: upstream.latest
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: package is the package's name.
        displayName: Package
        path: upstream.package
      - description: repo names the Repository.
        displayName: Repo
        path: upstream.repo
      - description: revision selects a published revision by its number, or the head
          of the branch by -1.
        displayName: Revision
        path: upstream.revision
      - description: workspaceName selects a revision by its workspace.
        displayName: Workspace Name
        path: upstream.workspaceName
      statusDescriptors:
      - description: conditions holds Stalled, Ready, Injected and, if the downstream
          Repository has spec.health, Healthy.
        displayName: Conditions
        path: conditions
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes.conditions
      - description: notHealthySince is when the site last stopped being Healthy,
          or its health could first be read.
        displayName: Not Healthy Since
        path: notHealthySince
      - description: notSyncedSince is the same, for being either Synced or Healthy.
        displayName: Not Synced Since
        path: notSyncedSince
      - description: observedGeneration is the generation last acted on.
        displayName: Observed Generation
        path: observedGeneration
      - description: publishedGeneration is the generation that the variant's last
          published revision was made from.
        displayName: Published Generation
        path: publishedGeneration
      - description: upstream names the PackageRevision that spec.upstream selects.
        displayName: Upstream
        path: upstream
      - description: upstreamTree identifies that revision's content.
        displayName: Upstream Tree
        path: upstreamTree
      version: v1alpha1
    - description: PackageVariantSet is not served in this version; use v1alpha2.
      displayName: Package Variant Set
      kind: PackageVariantSet
      name: packagevariantsets.config.porch.kpt.dev
      version: v1alpha1
    - description: PackageVariantSet keeps a PackageVariant of one upstream package
        for each of many targets.
      displayName: Package Variant Set
      kind: PackageVariantSet
      name: packagevariantsets.config.porch.kpt.dev
      specDescriptors:
      - description: rollout takes each change to the sites in waves.
        displayName: Rollout
        path: rollout
      - description: onFailure is Pause (the default), which leaves every site as
          it is, or Rollback, which returns the sites that were touched to the stable
          revision.
        displayName: On Failure
        path: rollout.onFailure
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:select:Pause
        - urn:alm:descriptor:com.tectonic.ui:select:Rollback
      - description: paused keeps the rollout from drafting and publishing.
        displayName: Paused
        path: rollout.paused
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: timeout is how long a published site may take to get as far as
          its wave waits for.
        displayName: Timeout
        path: rollout.timeout
      - description: waves run in order.
        displayName: Waves
        path: rollout.waves
      - description: targets say which variants to make.
        displayName: Targets
        path: targets
      - description: upstream is copied to each variant.
        displayName: Upstream
        path: upstream
      - description: latest follows the published revision with the highest number
          or semantic version, and never goes back to a lower one.
        displayName: Latest
        path: upstream.latest
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: package is the package's name.
        displayName: Package
        path: upstream.package
      - description: repo names the Repository.
        displayName: Repo
        path: upstream.repo
      - description: revision selects a published revision by its number, or the head
          of the branch by -1.
        displayName: Revision
        path: upstream.revision
      - description: workspaceName selects a revision by its workspace.
        displayName: Workspace Name
        path: upstream.workspaceName
      statusDescriptors:
      - description: awaitingApproval counts those with a finished draft or a proposal.
        displayName: Awaiting Approval
        path: awaitingApproval
      - description: conditions holds Stalled and Ready, which are about making the
          variants and not about their state, Blocked and RolledOut.
        displayName: Conditions
        path: conditions
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes.conditions
      - description: current counts those whose package is published, and needs no
          change.
        displayName: Current
        path: current
      - description: failed counts those that report an error, and the targets that
          gave no variant.
        displayName: Failed
        path: failed
      - description: observedGeneration is the generation last acted on.
        displayName: Observed Generation
        path: observedGeneration
      - description: openFindings counts those whose draft waits until its findings
          are mended or accepted.
        displayName: Open Findings
        path: openFindings
      - description: ready counts those that are Ready.
        displayName: Ready
        path: ready
      - description: superseded counts those that hold back a revision with someone's
          edits.
        displayName: Superseded
        path: superseded
      - description: upstream names the PackageRevision that spec.upstream selects.
        displayName: Upstream
        path: upstream
      - description: variants is the number of the set's PackageVariants.
        displayName: Variants
        path: variants
      version: v1alpha2
    - description: PackageRevision is one version of a kpt package in Git.
      displayName: Package Revision
      kind: PackageRevision
      name: packagerevisions.porch.kpt.dev
      specDescriptors:
      - description: lifecycle is the wanted state.
        displayName: Lifecycle
        path: lifecycle
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:select:Draft
        - urn:alm:descriptor:com.tectonic.ui:select:Proposed
        - urn:alm:descriptor:com.tectonic.ui:select:Published
        - urn:alm:descriptor:com.tectonic.ui:select:DeletionProposed
      - description: packageMetadata mirrors the Kptfile's labels and annotations.
        displayName: Package Metadata
        path: packageMetadata
      - description: annotations of the Kptfile.
        displayName: Annotations
        path: packageMetadata.annotations
      - description: labels of the Kptfile.
        displayName: Labels
        path: packageMetadata.labels
      - description: packageName is the package's path below the Repository's directory.
        displayName: Package Name
        path: packageName
      - description: readinessGates name the Kptfile conditions that must be True
          before the revision is published.
        displayName: Readiness Gates
        path: readinessGates
      - description: repository names the Repository, in this namespace, that stores
          the package.
        displayName: Repository
        path: repository
      - description: source gives the first content.
        displayName: Source
        path: source
      - description: cloneFrom starts a package from another, and records that as
          its upstream.
        displayName: Clone From
        path: source.cloneFrom
      - description: copyFrom starts from a published revision of the same package.
        displayName: Copy From
        path: source.copyFrom
      - description: init starts an empty package.
        displayName: Init
        path: source.init
      - description: upgrade merges a newer upstream into a published revision.
        displayName: Upgrade
        path: source.upgrade
      - description: subpackageOperation clones or upgrades a subpackage of a Draft.
        displayName: Subpackage Operation
        path: subpackageOperation
      - description: cloneFrom puts a clone into the directory, which must be free.
        displayName: Clone From
        path: subpackageOperation.cloneFrom
      - description: subpackageDir is the directory, relative to the package's root.
        displayName: Subpackage Dir
        path: subpackageOperation.subpackageDir
      - description: upgrade merges a newer upstream into the directory.
        displayName: Upgrade
        path: subpackageOperation.upgrade
      - description: workspaceName tells this revision from the package's others.
        displayName: Workspace Name
        path: workspaceName
      statusDescriptors:
      - description: branchTree is the package's tree on the branch, which publishing
          this revision would replace.
        displayName: Branch Tree
        path: branchTree
      - description: checkedTree is the tree that the Rendered condition is about,
          if a render failed on it or left it unchanged.
        displayName: Checked Tree
        path: checkedTree
      - description: conditions holds Ready, Rendered, Stalled after a failure and,
          if the Repository has validators, Validated.
        displayName: Conditions
        path: conditions
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes.conditions
      - description: creationSource is init, clone, copy or upgrade.
        displayName: Creation Source
        path: creationSource
      - description: deployment is the Repository's spec.deployment.
        displayName: Deployment
        path: deployment
      - description: lastSubpackageOperationHash identifies the last spec.subpackageOperation
          that was carried out.
        displayName: Last Subpackage Operation Hash
        path: lastSubpackageOperationHash
      - description: lifecycle is the state in Git.
        displayName: Lifecycle
        path: lifecycle
      - description: mergeConflictCount is how many there are in all.
        displayName: Merge Conflict Count
        path: mergeConflictCount
      - description: movedFrom is the tree that a published revision should have,
          while its tag has been moved to another with git.
        displayName: Moved From
        path: movedFrom
      - description: observedGeneration is the generation last acted on.
        displayName: Observed Generation
        path: observedGeneration
      - description: observedPrrResourceVersion is the last render request that finished,
          pass or fail.
        displayName: Observed Prr Resource Version
        path: observedPrrResourceVersion
      - description: openFindings is how many of them nobody has accepted.
        displayName: Open Findings
        path: openFindings
      - description: proposedTree is the tree that was put up for approval.
        displayName: Proposed Tree
        path: proposedTree
      - description: publishedAt is the time of the publish commit.
        displayName: Published At
        path: publishedAt
      - description: publishedBy is the user who approved the revision.
        displayName: Published By
        path: publishedBy
      - description: renderingPrrResourceVersion is the render request in progress.
        displayName: Rendering Prr Resource Version
        path: renderingPrrResourceVersion
      - description: resourcesSizeBytes is the total size of the files.
        displayName: Resources Size Bytes
        path: resourcesSizeBytes
      - description: revision is the number of a published revision, or -1 for the
          one that follows the branch.
        displayName: Revision
        path: revision
      - description: tree is the Git tree of the package's directory.
        displayName: Tree
        path: tree
      - description: validatedWith identifies the list of validators that the Validated
          condition is about.
        displayName: Validated With
        path: validatedWith
      version: v1alpha2
    - description: PackageRev holds the labels, annotations, owners and finalizers
        of the v1alpha1 PackageRevision of the same name.
      displayName: Package Rev
      kind: PackageRev
      name: packagerevs.config.porch.kpt.dev
      version: v1alpha1
    - description: FunctionConfig chooses and tunes the runtime of one KRM function.
      displayName: Function Config
      kind: FunctionConfig
      name: functionconfigs.config.porch.kpt.dev
      specDescriptors:
      - description: binaryExecutor runs tags of the image as a program on the operator's
          own disk.
        displayName: Binary Executor
        path: binaryExecutor
      - description: path is that of the program, below the directory given by --functions.
        displayName: Path
        path: binaryExecutor.path
      - description: tags are those that the program runs, also in place of a builtin.
        displayName: Tags
        path: binaryExecutor.tags
      - description: cacheResults lets a step be skipped when its image, config and
          input are unchanged.
        displayName: Cache Results
        path: cacheResults
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: goExecutor runs tags of the image as a builtin.
        displayName: Go Executor
        path: goExecutor
      - description: id names the builtin.
        displayName: Id
        path: goExecutor.id
      - description: tags are those that the builtin runs.
        displayName: Tags
        path: goExecutor.tags
      - description: image is the function's name, with no tag or digest.
        displayName: Image
        path: image
      - description: podExecutor tunes the image's pods, and can force them in place
          of a builtin.
        displayName: Pod Executor
        path: podExecutor
      - description: maxParallelExecutions is the most pods that one namespace gets
          for one version of the image.
        displayName: Max Parallel Executions
        path: podExecutor.maxParallelExecutions
      - description: preferredMaxQueueLength is the number of calls in each pod at
          which another starts.
        displayName: Preferred Max Queue Length
        path: podExecutor.preferredMaxQueueLength
      - description: tags are those that run in a pod even if there is a builtin.
        displayName: Tags
        path: podExecutor.tags
      - description: templateOverrides replace parts of the PodTemplate base-pod-template.
        displayName: Template Overrides
        path: podExecutor.templateOverrides
      - description: timeToLive is how long an idle pod is kept.
        displayName: Time To Live
        path: podExecutor.timeToLive
      - description: prefixes are the registry paths under which the image is this
          function.
        displayName: Prefixes
        path: prefixes
      - description: timeout bounds one run of the binary or in a pod.
        displayName: Timeout
        path: timeout
      statusDescriptors:
      - description: apiServerObservedGeneration is the last generation that the aggregated
          API applied.
        displayName: Api Server Observed Generation
        path: apiServerObservedGeneration
      - description: conditions holds Ready, which is True while the spec is in force,
          and Stalled while it is not.
        displayName: Conditions
        path: conditions
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes.conditions
      - description: controllerObservedGeneration is the last generation that the
          controllers applied.
        displayName: Controller Observed Generation
        path: controllerObservedGeneration
      - description: error says why the spec is not in force.
        displayName: Error
        path: error
      - description: functionRunnerObservedGeneration is the last generation that
          a function runner applied.
        displayName: Function Runner Observed Generation
        path: functionRunnerObservedGeneration
      - description: observedGeneration is the generation that the conditions are
          about.
        displayName: Observed Generation
        path: observedGeneration
      version: v1alpha1
  description: |
    Porch Operator keeps configuration packages in Git, and lets you draft, render, review, publish, clone and
    upgrade them through the Kubernetes API. It serves the same APIs and writes the same Git format as Porch.
    It needs no database.

    ## Getting started

    1. Make a Secret of type `kubernetes.io/basic-auth` with the credentials of a Git repository.
    2. Create a **Repository** that names the Secret and the repository's URL.
    3. Create a **PackageRevision**. Its files are in the **PackageRevisionResources** of the same name.
    4. Set its `spec.lifecycle` to `Proposed`, and then to `Published`.

    The ClusterRoles `porch-viewer`, `porch-author`, `porch-approver` and `porch-repository-admin` are for users.
    Only the last can weaken a Repository's approval policy.

    ## Uninstalling

    OLM leaves the custom resources, whose finalizers then have nobody to release them. Run `uninstall.sh` from the
    release, before or after you remove the operator. It leaves Git alone.
  displayName: Porch Operator
  icon:
  - base64data: PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHZpZXdCb3g9IjAgMCA2NCA2NCI+CiAgPHJlY3Qgd2lkdGg9IjY0IiBoZWlnaHQ9IjY0IiByeD0iMTIiIGZpbGw9IiMxZjRlNzkiLz4KICA8cGF0aCBkPSJNOCAyNiAzMiAxMGwyNCAxNnpNMTMgMjloNXYyMGgtNXpNNDYgMjloNXYyMGgtNXpNOCA1MWg0OHY0SDh6IiBmaWxsPSIjZmZmIi8+CiAgPHBhdGggZD0iTTIzIDMzaDd2Nmg0di02aDd2MTZIMjN6IiBmaWxsPSIjZjJiMTM0Ii8+Cjwvc3ZnPgo=
    mediatype: image/svg+xml
  install:
    spec:
      clusterPermissions:
      - rules:
        - apiGroups:
          - ""
          resources:
          - namespaces
          - secrets
          verbs:
          - get
          - list
          - watch
        - apiGroups:
          - admissionregistration.k8s.io
          resources:
          - mutatingwebhookconfigurations
          - validatingadmissionpolicies
          - validatingadmissionpolicybindings
          - validatingwebhookconfigurations
          verbs:
          - list
          - watch
        - apiGroups:
          - apiextensions.k8s.io
          resourceNames:
          - packagerevisions.porch.kpt.dev
          - repositories.config.porch.kpt.dev
          resources:
          - customresourcedefinitions
          verbs:
          - get
        - apiGroups:
          - apiextensions.k8s.io
          resourceNames:
          - packagerevs.config.porch.kpt.dev
          resources:
          - customresourcedefinitions
          verbs:
          - get
        - apiGroups:
          - apiextensions.k8s.io
          resourceNames:
          - packagevariants.config.porch.kpt.dev
          - packagevariantsets.config.porch.kpt.dev
          resources:
          - customresourcedefinitions
          verbs:
          - get
        - apiGroups:
          - authorization.k8s.io
          resources:
          - subjectaccessreviews
          verbs:
          - create
        - apiGroups:
          - config.porch.kpt.dev
          resources:
          - functionconfigs
          - repositories
          verbs:
          - get
          - list
          - patch
          - watch
        - apiGroups:
          - config.porch.kpt.dev
          resources:
          - functionconfigs/status
          - packagevariants/status
          - packagevariantsets/finalizers
          - packagevariantsets/status
          - repositories/finalizers
          - repositories/status
          verbs:
          - update
        - apiGroups:
          - config.porch.kpt.dev
          resources:
          - packagerevs
          verbs:
          - create
          - delete
          - get
          - list
          - patch
          - update
          - watch
        - apiGroups:
          - config.porch.kpt.dev
          resources:
          - packagevariants
          verbs:
          - create
          - delete
          - get
          - list
          - patch
          - watch
        - apiGroups:
          - config.porch.kpt.dev
          resources:
          - packagevariantsets
          verbs:
          - get
          - list
          - watch
        - apiGroups:
          - events.k8s.io
          resources:
          - events
          verbs:
          - create
          - patch
        - apiGroups:
          - porch.kpt.dev
          resources:
          - packagerevisionresources
          - packagerevisions/status
          verbs:
          - update
        - apiGroups:
          - porch.kpt.dev
          resources:
          - packagerevisions
          verbs:
          - create
          - delete
          - get
          - list
          - patch
          - update
          - watch
        - apiGroups:
          - porch.kpt.dev
          resources:
          - packagerevisions/approval
          verbs:
          - patch
        - apiGroups:
          - rbac.authorization.k8s.io
          resourceNames:
          - porch-health
          - porch-injection
          resources:
          - clusterroles
          verbs:
          - get
        - apiGroups:
          - ""
          resourceNames:
          - extension-apiserver-authentication
          resources:
          - configmaps
          verbs:
          - get
          - list
          - watch
        - apiGroups:
          - ""
          resources:
          - configmaps
          verbs:
          - list
          - watch
        - apiGroups:
          - ""
          resources:
          - configmaps
          verbs:
          - list
          - watch
        - apiGroups:
          - kustomize.toolkit.fluxcd.io
          resources:
          - kustomizations
          verbs:
          - list
          - watch
        - apiGroups:
          - argoproj.io
          resources:
          - applications
          verbs:
          - list
          - watch
        - apiGroups:
          - configsync.gke.io
          resources:
          - rootsyncs
          - reposyncs
          verbs:
          - list
          - watch
        - apiGroups:
          - kpt.dev
          resources:
          - resourcegroups
          verbs:
          - list
          - watch
        serviceAccountName: porch-controllers
      deployments:
      - label:
          app.kubernetes.io/name: porch
          app.kubernetes.io/part-of: porch-operator
        name: porch-controllers
        spec:
          replicas: 2
          selector:
            matchLabels:
              k8s-app: porch-controllers
          strategy:
            rollingUpdate:
              maxSurge: 1
              maxUnavailable: 0
          template:
            metadata:
              labels:
                app.kubernetes.io/component: manager
                app.kubernetes.io/name: porch
                app.kubernetes.io/part-of: porch-operator
                k8s-app: porch-controllers
            spec:
              containers:
              - args:
                - --reconcilers=*
                command:
                - /manager
                env:
                - name: CERT_DIR
                  value: /tmp/k8s-webhook-server/serving-certs
                - name: POD_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.name
                - name: POD_NAMESPACE
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.namespace
                - name: SHARD
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.labels['porch.kpt.dev/shard']
                - name: ENABLE_PACKAGEVARIANTS
                  value: "true"
                - name: ENABLE_PACKAGEVARIANTSETS
                  value: "true"
                - name: GOMEMLIMIT
                  value: 1200MiB
                - name: FUNCTION_POD_NAMESPACE
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.namespace
                image: ghcr.io/porch-operator/porch:v0.1.0
                imagePullPolicy: IfNotPresent
                lifecycle:
                  preStop:
                    sleep:
                      seconds: 5
                livenessProbe:
                  httpGet:
                    path: /healthz
                    port: health
                  periodSeconds: 20
                  timeoutSeconds: 5
                name: manager
                ports:
                - containerPort: 4443
                  name: api
                - containerPort: 9443
                  name: webhooks
                - containerPort: 9292
                  name: receiver
                - containerPort: 8081
                  name: health
                - containerPort: 9464
                  name: metrics
                readinessProbe:
                  failureThreshold: 5
                  httpGet:
                    path: /readyz
                    port: health
                  periodSeconds: 3
                  timeoutSeconds: 5
                resources:
                  limits:
                    memory: 2Gi
                  requests:
                    cpu: 100m
                    ephemeral-storage: 2Gi
                    memory: 256Mi
                securityContext:
                  allowPrivilegeEscalation: false
                  capabilities:
                    drop:
                    - ALL
                  readOnlyRootFilesystem: true
                startupProbe:
                  failureThreshold: 180
                  httpGet:
                    path: /healthz
                    port: health
                  periodSeconds: 1
                  timeoutSeconds: 5
                terminationMessagePolicy: FallbackToLogsOnError
                volumeMounts:
                - mountPath: /cache
                  name: cache
                - mountPath: /tmp
                  name: tmp
              securityContext:
                runAsNonRoot: true
                seccompProfile:
                  type: RuntimeDefault
              serviceAccountName: porch-controllers
              terminationGracePeriodSeconds: 70
              topologySpreadConstraints:
              - labelSelector:
                  matchLabels:
                    k8s-app: porch-controllers
                matchLabelKeys:
                - pod-template-hash
                maxSkew: 1
                topologyKey: kubernetes.io/hostname
                whenUnsatisfiable: ScheduleAnyway
              volumes:
              - emptyDir: {}
                name: cache
              - emptyDir: {}
                name: tmp
      permissions:
      - rules:
        - apiGroups:
          - coordination.k8s.io
          resources:
          - leases
          verbs:
          - get
          - create
          - update
        - apiGroups:
          - ""
          resources:
          - events
          verbs:
          - create
          - patch
        - apiGroups:
          - ""
          resources:
          - pods
          verbs:
          - create
          - delete
          - list
          - patch
          - watch
        - apiGroups:
          - ""
          resourceNames:
          - base-pod-template
          resources:
          - podtemplates
          verbs:
          - get
        - apiGroups:
          - networking.k8s.io
          resources:
          - networkpolicies
          verbs:
          - create
        - apiGroups:
          - ""
          resources:
          - secrets
          verbs:
          - create
        - apiGroups:
          - ""
          resourceNames:
          - porch-function-key
          resources:
          - secrets
          verbs:
          - get
        - apiGroups:
          - ""
          resourceNames:
          - auth-secret
          resources:
          - secrets
          verbs:
          - update
        - apiGroups:
          - ""
          resources:
          - pods
          verbs:
          - get
        serviceAccountName: porch-controllers
    strategy: deployment
  installModes:
  - supported: false
    type: OwnNamespace
  - supported: false
    type: SingleNamespace
  - supported: false
    type: MultiNamespace
  - supported: true
    type: AllNamespaces
  keywords:
  - porch
  - kpt
  - gitops
  - packages
  - configuration
  - helm
  links:
  - name: Documentation
    url: https://github.com/porch-operator/porch
  maturity: alpha
  minKubeVersion: 1.32.0
  provider:
    name: The Porch Operator Authors
  relatedImages:
  - image: ghcr.io/porch-operator/porch:v0.1.0
    name: manager
  version: 0.1.0
  webhookdefinitions:
  - admissionReviewVersions:
    - v1
    containerPort: 8443
    deploymentName: porch-controllers
    failurePolicy: Fail
    generateName: mpackagerevision.porch.kpt.dev
    reinvocationPolicy: IfNeeded
    rules:
    - apiGroups:
      - porch.kpt.dev
      apiVersions:
      - v1alpha2
      operations:
      - CREATE
      - UPDATE
      resources:
      - packagerevisions
    sideEffects: None
    targetPort: 9443
    type: MutatingAdmissionWebhook
    webhookPath: /mutate-porch-kpt-dev-v1alpha2-packagerevision
  - admissionReviewVersions:
    - v1
    containerPort: 8443
    deploymentName: porch-controllers
    failurePolicy: Fail
    generateName: mvariants.porch.kpt.dev
    reinvocationPolicy: IfNeeded
    rules:
    - apiGroups:
      - config.porch.kpt.dev
      apiVersions:
      - v1alpha1
      - v1alpha2
      operations:
      - CREATE
      - UPDATE
      resources:
      - packagevariants
      - packagevariantsets
    sideEffects: None
    targetPort: 9443
    type: MutatingAdmissionWebhook
    webhookPath: /mutate-config-porch-kpt-dev-variants
  - admissionReviewVersions:
    - v1
    containerPort: 8443
    deploymentName: porch-controllers
    failurePolicy: Fail
    generateName: vpackagerevision.porch.kpt.dev
    rules:
    - apiGroups:
      - porch.kpt.dev
      apiVersions:
      - v1alpha2
      operations:
      - CREATE
      - UPDATE
      - DELETE
      resources:
      - packagerevisions
    sideEffects: NoneOnDryRun
    targetPort: 9443
    type: ValidatingAdmissionWebhook
    webhookPath: /validate-porch-kpt-dev-v1alpha2-packagerevision
  - admissionReviewVersions:
    - v1
    containerPort: 8443
    deploymentName: porch-controllers
    failurePolicy: Fail
    generateName: vrepository.porch.kpt.dev
    rules:
    - apiGroups:
      - config.porch.kpt.dev
      apiVersions:
      - v1alpha1
      operations:
      - CREATE
      - UPDATE
      - DELETE
      resources:
      - repositories
    sideEffects: None
    targetPort: 9443
    type: ValidatingAdmissionWebhook
    webhookPath: /validate-config-porch-kpt-dev-v1alpha1-repository
