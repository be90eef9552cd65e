# The parts that are written by hand. hack/bundle adds the rest.
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: porch-operator
  labels:
    app.kubernetes.io/part-of: porch-operator
    operatorframework.io/os.linux: supported
    operatorframework.io/arch.amd64: supported
    operatorframework.io/arch.arm64: supported
  annotations:
    capabilities: Basic Install
    categories: Integration & Delivery
    description: Author, review, publish and upgrade kpt packages in Git, through the Kubernetes API.
    repository: https://github.com/porch-operator/porch
    operatorframework.io/suggested-namespace: porch-system
spec:
  displayName: Porch Operator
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
  keywords: [porch, kpt, gitops, packages, configuration, helm]
  maturity: alpha
  minKubeVersion: 1.32.0
  provider:
    name: The Porch Operator Authors
  links:
  - name: Documentation
    url: https://github.com/porch-operator/porch
  # An APIService serves the whole cluster.
  installModes:
  - {type: OwnNamespace, supported: false}
  - {type: SingleNamespace, supported: false}
  - {type: MultiNamespace, supported: false}
  - {type: AllNamespaces, supported: true}
  apiservicedefinitions:
    owned:
    # OLM adds each resource listed here to the role view, so packagerevisionresources must stay out.
    - name: packages
      kind: PorchPackage
      description: A package, with the number of its latest revision.
