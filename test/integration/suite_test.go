// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package integration_test uses the v1alpha2 product from outside, in a sandbox.
package integration_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/sandbox"
	"github.com/porch-operator/porch/test/harness"
)

var (
	cluster *harness.Cluster
	// t is the administrator of the spec's own namespace.
	t *harness.Tenant
)

func TestMain(m *testing.M) {
	sandbox.Reexec()
	os.Exit(m.Run())
}

func TestIntegration(test *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(test, "v1alpha2")
}

var _ = BeforeSuite(func() {
	cluster = harness.Start(sandbox.Options{
		ManagerArgs: []string{"--function-timeout=10s", "--repositories.use-user-defined-ca-bundle"},
	})
})

var _ = BeforeEach(func() { t = cluster.NewTenant() })

// files maps a path to its text.
type files = map[string]string

const catalog = "ghcr.io/kptdev/krm-functions-catalog/"

// kptfile returns a Kptfile, followed by more of its fields.
func kptfile(name string, fields ...string) string {
	return "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: " + name + "\n" + strings.Join(fields, "")
}

// setNamespace is the pipeline of a Kptfile.
func setNamespace(namespace string) string {
	return "pipeline:\n  mutators:\n  - image: " + catalog + "set-namespace:v0.4.1\n    configMap:\n      namespace: " +
		namespace + "\n"
}

// script returns a package whose pipeline is one Starlark script.
func script(source string) files {
	return files{
		"Kptfile": kptfile("app",
			"pipeline:\n  mutators:\n  - image: "+catalog+"starlark:v0.5.0\n    configPath: script.yaml\n"),
		"script.yaml": "apiVersion: fn.kpt.dev/v1alpha1\nkind: StarlarkRun\nmetadata:\n  name: script\nsource: |\n  " +
			strings.ReplaceAll(source, "\n", "\n  ") + "\n",
	}
}

func configMap(name, value string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: %s\n  namespace: example\ndata:\n"+
		"  value: %s\n", name, value)
}

// plant commits files on top of a branch with plain git, and pushes the commit to refs.
func plant(remote harness.Remote, branch string, content files, refs ...string) string {
	GinkgoHelper()
	work := remote.Clone()
	if _, exists := remote.Refs()["refs/heads/"+branch]; exists {
		work.Git("checkout", "--quiet", "--detach", "origin/"+branch)
	}
	commit := work.Commit("Change by hand", content)
	for _, ref := range refs {
		work.Push("HEAD:" + ref)
	}
	return commit
}

// annotation is the kpt: line of a commit message.
type annotation struct {
	Package       string `json:"package"`
	WorkspaceName string `json:"workspaceName"`
	Revision      string `json:"revision"`
	Task          struct {
		Type string `json:"type"`
	} `json:"task"`
}

func annotations(remote harness.Remote, ref string) []annotation {
	GinkgoHelper()
	var found []annotation
	for line := range strings.Lines(remote.Git("log", "-1", "--format=%B", ref)) {
		if text, ok := strings.CutPrefix(strings.TrimSpace(line), "kpt:"); ok {
			var parsed annotation
			Expect(json.Unmarshal([]byte(text), &parsed)).To(Succeed())
			found = append(found, parsed)
		}
	}
	return found
}

func refNames(remote harness.Remote) []string {
	GinkgoHelper()
	return strings.Fields(remote.Git("for-each-ref", "--format=%(refname)"))
}

func revisionNames() []string {
	GinkgoHelper()
	revisions := t.Revisions()
	names := make([]string, len(revisions))
	for i := range revisions {
		names[i] = revisions[i].Name
	}
	return names
}

// retire deletes a published revision.
func retire(name string) {
	GinkgoHelper()
	t.Move(name, api.LifecycleDeletionProposed)
	Expect(t.Delete(name)).To(Succeed())
	t.Gone(name)
}

// containAll matches text that has each of the phrases.
func containAll(phrases ...string) OmegaMatcher {
	matchers := make([]OmegaMatcher, len(phrases))
	for i, phrase := range phrases {
		matchers[i] = ContainSubstring(phrase)
	}
	return And(matchers...)
}

// failWith matches an error that has each of the phrases.
func failWith(phrases ...string) OmegaMatcher {
	return MatchError(containAll(phrases...))
}

// failWithStatus is failWith for an API error with an HTTP status.
func failWithStatus(code int, phrases ...string) OmegaMatcher {
	return And(failWith(phrases...), WithTransform(func(err error) int32 {
		if status, ok := errors.AsType[*apierrors.StatusError](err); ok {
			return status.ErrStatus.Code
		}
		return 0
	}, BeEquivalentTo(code)))
}
