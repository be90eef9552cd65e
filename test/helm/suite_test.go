// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package helm_test takes Helm charts through the product from outside, in a sandbox.
package helm_test

import (
	"net/url"
	"os"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/sandbox"
	"github.com/porch-operator/porch/test/harness"
	"github.com/porch-operator/porch/test/harness/helmtest"
)

const greeterDir = "../../examples/greeter/charts/greeter"

var (
	cluster *harness.Cluster
	// public and private are the only chart hosts that the manager allows.
	public, private *helmtest.Server
	// t is the administrator of the spec's own namespace.
	t                 *harness.Tenant
	blueprints, sites harness.Remote
)

func TestMain(m *testing.M) {
	sandbox.Reexec()
	os.Exit(m.Run())
}

func TestHelm(test *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(test, "Helm")
}

var _ = BeforeSuite(func() {
	public, private = helmtest.NewServer(GinkgoTB()), helmtest.NewServer(GinkgoTB())
	private.RequireLogin()
	hosts := make([]string, 0, 2)
	for _, server := range []*helmtest.Server{public, private} {
		server.Add("greeter", "1.0.0",
			helmtest.Archive(GinkgoTB(), "greeter", helmtest.ReadDir(GinkgoTB(), greeterDir)))
		server.Add("greeter", "2.0.0", helmtest.Archive(GinkgoTB(), "greeter", nextGreeter()))
		repo, err := url.Parse(server.Repository)
		Expect(err).NotTo(HaveOccurred())
		hosts = append(hosts, repo.Host)
	}
	cluster = harness.Start(sandbox.Options{
		ManagerArgs: []string{"--function-timeout=10s", "--helm-allowed-hosts=" + strings.Join(hosts, ",")},
	})
})

var _ = BeforeEach(func() {
	t = cluster.NewTenant()
	blueprints, sites = t.AddRepository("blueprints"), t.AddRepository("sites", harness.Deployment)
})

// A draft whose pull has failed would go on trying, and a later spec counts the servers' requests.
var _ = AfterEach(func() { t.Kubectl("delete", "repositories", "--all") })

// nextGreeter has a newer image, and calls the value greeting salutation.
func nextGreeter() content.Files {
	chart := helmtest.ReadDir(GinkgoTB(), greeterDir)
	changes := strings.NewReplacer("1.0.0", "2.0.0", "1.27", "1.29", "greeting", "salutation")
	for name, file := range chart {
		chart[name] = content.File{Data: []byte(changes.Replace(string(file.Data)))}
	}
	return chart
}

// files maps a path to its text.
type files = map[string]string

func importOf(repo, chart, version string) *api.PackageSource {
	return &api.PackageSource{
		CloneFrom: &api.UpstreamPackage{Helm: &api.HelmChart{Repo: repo, Chart: chart, Version: version}},
	}
}

// firstRevision is what the specs edit and upgrade.
const firstRevision = "blueprints.app.v1"

func chartUpgrade(version string) *api.PackageSource {
	source := harness.CopyOf(firstRevision)
	source.CopyFrom.Helm = &api.HelmChartUpgrade{Version: version}
	return source
}

// refusal creates a draft whose source fails, and returns why.
func refusal(name string, source *api.PackageSource) string {
	GinkgoHelper()
	Expect(t.Client.Create(t.Ctx, t.NewDraft(name, source))).To(Succeed())
	return t.NotReady(name, api.ReasonFailed)
}

// replaced returns a file of the first revision with one change.
func replaced(path, old, text string) files {
	GinkgoHelper()
	before := t.Files(firstRevision)[path]
	Expect(before).To(ContainSubstring(old))
	return files{path: strings.Replace(before, old, text, 1)}
}

func warnings(revision *api.PackageRevision) []string {
	var found []string
	for _, step := range revision.Status.RenderSteps {
		for _, result := range step.Results {
			if result.Severity == "warning" {
				found = append(found, result.Message)
			}
		}
	}
	return found
}

// haveFile matches files of which one has each of the phrases.
func haveFile(path string, phrases ...string) OmegaMatcher {
	matchers := make([]OmegaMatcher, len(phrases))
	for i, phrase := range phrases {
		matchers[i] = ContainSubstring(phrase)
	}
	return WithTransform(func(all files) string { return all[path] }, And(matchers...))
}
