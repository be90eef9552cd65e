// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build bench

package bench_test

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	configv1alpha2 "github.com/porch-operator/porch/api/config/v1alpha2"
	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/test/harness"
)

// fleet is one set, with a Git repository and a ConfigMap for each site.
type fleet struct {
	*harness.Tenant
	tracker    *tracker
	blueprints harness.Remote
	sites      []harness.Remote
	// extraBytes is how large the blueprint is, beside its ten small files.
	extraBytes int
}

func siteName(i int) string { return fmt.Sprint("site-", i) }

func siteRevision(i, number int) string {
	return fmt.Sprintf("%s.app.packagevariant-%d", siteName(i), number)
}

func newFleet(size int) *fleet {
	return newFleetOf(newTenant(), size, 0)
}

func newFleetOf(t *harness.Tenant, size, extraBytes int) *fleet {
	f := &fleet{Tenant: t, extraBytes: extraBytes}
	f.blueprints = f.AddRepository("blueprints")
	f.release(1)
	for i := range size {
		f.sites = append(f.sites, f.NewRemote(siteName(i)))
		repository := f.NewRepository(siteName(i), f.sites[i].URL, harness.Deployment)
		repository.Labels = map[string]string{"fleet": "edge"}
		Expect(f.Client.Create(f.Ctx, repository)).To(Succeed())
		Expect(f.Client.Create(f.Ctx, &corev1.ConfigMap{ObjectMeta: f.Meta(siteName(i)), Data: map[string]string{
			"value": "for " + siteName(i),
		}})).To(Succeed())
	}
	for i := range size {
		f.AwaitRepository(siteName(i), configv1alpha1.ReasonReady)
	}
	f.tracker = track(f.Tenant)
	awaitIdle(f.Tenant)
	return f
}

// release tags a version of the blueprint, in which cm1.yaml is an injection point.
func (f *fleet) release(version int) {
	files := map[string]string{}
	for name, text := range packageFiles("app", version) {
		files["app/"+name] = text
	}
	if f.extraBytes > 0 {
		for name, text := range workloads("app", f.extraBytes, version) {
			files["app/"+name] = text
		}
	}
	files["app/cm1.yaml"] = strings.Replace(files["app/cm1.yaml"], "data:\n  value",
		"  annotations:\n    kpt.dev/config-injection: required\ndata:\n  value", 1)
	work := f.blueprints.Clone()
	work.Commit("Release the blueprint", files)
	work.Push("HEAD:refs/heads/main", fmt.Sprint("HEAD:refs/tags/app/v", version))
	f.Sync("blueprints")
}

func (f *fleet) createSet() {
	Expect(f.TryKubectl(`
apiVersion: config.porch.kpt.dev/v1alpha2
kind: PackageVariantSet
metadata: {name: app}
spec:
  upstream: {repo: blueprints, package: app, latest: true}
  targets:
  - repositorySelector: {matchLabels: {fleet: edge}}
    template:
      injectors: [{nameExpr: repository.name}]
      pipeline: {mutators: [{image: "set-annotations:v0.1.4", configMapExprs: [{key: site,
        valueExpr: repository.name}]}]}
`, "create", "--filename", "-")).Error().NotTo(HaveOccurred())
}

// reach waits until every site's revision of a number is ready in a state, and the set says so too.
func (f *fleet) reach(number int, lifecycle api.Lifecycle) {
	for i := range f.sites {
		f.tracker.reach(siteRevision(i, number), lifecycle)
	}
	counter := "AwaitingApproval"
	if lifecycle == api.LifecyclePublished {
		counter = "Current"
	}
	Eventually(func() (configv1alpha2.PackageVariantSetStatus, error) {
		set := &configv1alpha2.PackageVariantSet{}
		err := f.Client.Get(f.Ctx, f.Key("app"), set)
		return set.Status, err
	}, patience, 50*time.Millisecond).
		Should(And(HaveField("Ready", int32(len(f.sites))), HaveField(counter, int32(len(f.sites)))))
}

func (f *fleet) editLocally() {
	each(len(f.sites), func(i int) error {
		resources := &porchv1alpha1.PackageRevisionResources{}
		if err := f.Client.Get(f.Ctx, f.Key(siteRevision(i, 1)), resources); err != nil {
			return err
		}
		resources.Spec.Resources["cm0.yaml"] += "  local: " + siteName(i) + "\n"
		return f.Client.Update(f.Ctx, resources)
	})
	for i := range f.sites {
		f.Ready(siteRevision(i, 1))
	}
	f.reach(1, api.LifecycleDraft)
}

func (f *fleet) publish(number int) {
	each(len(f.sites), func(i int) error {
		if err := f.SetLifecycle(siteRevision(i, number), api.LifecycleProposed); err != nil {
			return err
		}
		return f.SetLifecycle(siteRevision(i, number), api.LifecyclePublished)
	})
	f.reach(number, api.LifecyclePublished)
}

var writeCounter = regexp.MustCompile(`(?m)^apiserver_request_total\{.*group="[a-z.]*(?:kpt.dev|` +
	`events.k8s.io)".*verb="(?:POST|PUT|PATCH|APPLY|DELETE)".*\} (\S+)$`)

// costs counts the writes that kube-apiserver has served for our kinds and for events, and the pushes to the sites.
func (f *fleet) costs() (writes, pushes float64) {
	for _, match := range writeCounter.FindAllStringSubmatch(f.Kubectl("get", "--raw", "/metrics"), -1) {
		count, err := strconv.ParseFloat(match[1], 64)
		Expect(err).NotTo(HaveOccurred())
		writes += count
	}
	for _, site := range f.sites {
		pushes += float64(site.Pushes())
	}
	return writes, pushes
}

func (f *fleet) measure(phase string, work func()) {
	awaitIdle(f.Tenant)
	writesBefore, pushesBefore := f.costs()
	By(phase)
	took, size := timed(work), float64(len(f.sites))
	writes, pushes := f.costs()
	report(fmt.Sprintf("Fleet of %d sites: %s", len(f.sites), phase), seconds(60), took.Seconds(),
		"%.1f s; a site takes %.0f ms, %.1f API writes, %.1f pushes",
		took.Seconds(), float64(took.Milliseconds())/size, (writes-writesBefore)/size, (pushes-pushesBefore)/size)
}

var _ = DescribeTable("A fleet", Label("fleet"), func(size int) {
	f := newFleet(size)
	f.measure("drafts rendered", func() {
		f.createSet()
		f.reach(1, api.LifecycleDraft)
	})
	f.editLocally()
	f.measure("published", func() { f.publish(1) })
	f.measure("upgrades rendered", func() {
		f.release(2)
		f.reach(2, api.LifecycleDraft)
	})
	f.measure("upgrades published", func() { f.publish(2) })

	for i, site := range f.sites {
		Expect(site.Git("show", "app/v2:app/cm0.yaml", "app/v2:app/cm1.yaml")).To(And(
			ContainSubstring("app 2"), ContainSubstring("local: %s\n",
				siteName(i)), ContainSubstring(`value: "for %s"`, siteName(i))))
	}
	reportMemory(f.Tenant, fmt.Sprintf("Fleet of %d sites: the manager's memory", size), noGoal)
},
	Entry("of 20 sites", Label("fleet-20"), 20),
	Entry("of 200 sites", Label("fleet-200"), 200),
)
