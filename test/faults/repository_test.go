// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package faults_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/gomega"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/test/harness"
)

const (
	mainBranch = "main"
	// secondBranch has a Repository of its own on the same remote, with no policy and one user.
	secondBranch = "second"

	writtenPrefix = "written-"
	// unrendered is in each written file until the package's pipeline has run.
	unrendered = "namespace: unrendered"
	kptfile    = `apiVersion: kpt.dev/v1
kind: Kptfile
metadata:
  name: blueprint
pipeline:
  mutators:
  - image: ghcr.io/kptdev/krm-functions-catalog/set-namespace:v0.4.1
    configMap:
      namespace: rendered
`
	contextFile    = "package-context.yaml"
	packageContext = `apiVersion: v1
kind: ConfigMap
metadata:
  name: kptfile.kpt.dev
  annotations:
    config.kubernetes.io/local-config: "true"
data:
  name: example
`
)

// blueprint is in each repository from the start, and nobody changes it.
var blueprint = key{"blueprint", "v1"}

func configMap(file string) string {
	name := strings.TrimSuffix(file, ".yaml")
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: %s\n  %s\n", name, unrendered)
}

// remote is a Git repository, with the model of what it should hold.
type remote struct {
	git    *witness
	ledger *ledger
	// outside is the clone of someone who uses plain git.
	outside *clone
	// shared says that it has a second branch.
	shared bool
}

func newRemote(tenant *harness.Tenant, name string, shared bool) *remote {
	server := tenant.NewRemote(name)
	work := server.Clone()
	work.Commit("Add the blueprint", map[string]string{
		blueprint.pkg + "/Kptfile": kptfile, blueprint.pkg + "/" + contextFile: packageContext,
	})
	work.Push("HEAD:refs/heads/"+mainBranch, "HEAD:refs/tags/blueprint/v1")
	if shared {
		work.Push("HEAD:refs/heads/" + secondBranch)
	}
	return &remote{
		git: newWitness(server), ledger: &ledger{histories: map[key]history{}},
		outside: &clone{dir: work.Dir}, shared: shared,
	}
}

// repository is a branch of a remote, registered on one API.
type repository struct {
	*remote
	name, branch string
	version      version
	tenant       *harness.Tenant
	// guarded says that it has both parts of the approval policy.
	guarded bool
	// held are the revisions that the rulebook had rightly stopped, when the objects were last checked.
	held map[key]bool
}

func (r *repository) register() {
	registration := r.tenant.NewRepository(r.name, r.git.URL)
	registration.Spec.Git.Branch = r.branch
	if r.guarded {
		registration.Spec.Approval = &configv1alpha1.ApprovalPolicy{RequirePermission: true, ForbidSelfApproval: true}
	}
	if r.version.aggregated() {
		harness.NotMigrated(registration)
	}
	Expect(r.tenant.Client.Create(r.tenant.Ctx, registration)).To(Succeed())
	r.tenant.AwaitRepository(r.name, configv1alpha1.ReasonReady)
}

func (r *repository) objectName(k key) string {
	return r.name + "." + k.String()
}

// owns goes by who made a revision, and not by what the product wrote into its commits.
func (r *repository) owns(k key) bool {
	onSecond := k.workspace == secondBranch || strings.HasPrefix(k.workspace, neighbour.name+"-")
	return k == blueprint || onSecond == (r.branch == secondBranch)
}
