// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package helm_test

import (
	"fmt"
	"net/url"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/test/harness"
	"github.com/porch-operator/porch/test/harness/helmtest"
)

const (
	first, second = "blueprints.app.v1", "blueprints.app.v2"

	deploymentFile = "generated/greeter/deployment_greeter.yaml"
)

// pulling is the smallest package.
func pulling(repo, version string) files {
	return files{"Kptfile": fmt.Sprintf(`apiVersion: kpt.dev/v1
kind: Kptfile
metadata:
  name: app
pipeline:
  mutators:
  - image: pull-helm-chart
    configMap: {repo: %q, name: greeter, version: %s}
  - image: render-helm-chart
    configMap: {name: greeter, releaseName: greeter}
`, repo, version)}
}

var _ = Describe("A chart's source", func() {
	It("can be the pipeline, which fetches only for a new pin", func() {
		t.Draft(first, harness.Init())
		t.Edit(first, pulling(public.Registry, "1.0.0"))
		Expect(t.Files(first)).To(And(HaveKey("charts/greeter/Chart.yaml"), haveFile(deploymentFile, "nginx:1.27")))

		requests := public.Requests()
		t.Edit(first, files{"notes.txt": "ours"})
		Expect(public.Requests()).To(Equal(requests))

		t.Edit(first, replaced("Kptfile", "version: 1.0.0", "version: 2.0.0"))
		Expect(t.Files(first)).To(haveFile(deploymentFile, "nginx:1.29"))
	})

	It("can fill a subpackage", func() {
		t.Draft(first, harness.Init())
		Expect(t.PatchRevision(first,
			fmt.Sprintf(`{"spec":{"subpackageOperation":{"subpackageDir":"web","cloneFrom":{"helm":{"repo":%q,`+
				`"chart":"greeter"}}}}}`,
				public.Repository))).To(Succeed())
		t.Ready(first)
		Expect(t.Files(first)).To(haveFile("web/"+deploymentFile, "nginx:1.29"))
	})

	DescribeTable("can need a login, which an upgrade uses again", func(registry bool) {
		repo, secret := private.Repository, &corev1.Secret{
			ObjectMeta: t.Meta("login"), Type: corev1.SecretTypeBasicAuth,
			StringData: map[string]string{"username": helmtest.Username, "password": helmtest.Password + "\r\n"},
		}
		if registry {
			parsed, err := url.Parse(private.Registry)
			Expect(err).NotTo(HaveOccurred())
			repo, secret.Type, secret.StringData = private.Registry, corev1.SecretTypeDockerConfigJson,
				map[string]string{
					corev1.DockerConfigJsonKey: fmt.Sprintf(`{"auths":{%q:{"username":%q,"password":%q}}}`, parsed.Host,
						helmtest.Username, helmtest.Password),
				}
		}
		Expect(refusal("blueprints.anonymous.v1", importOf(repo, "greeter", ""))).
			To(ContainSubstring("check the credentials"))

		source := importOf(repo, "greeter", "1.0.0")
		source.CloneFrom.Helm.SecretRef.Name = secret.Name
		Expect(refusal(first, source)).To(ContainSubstring(`"login" not found`))
		Expect(t.Client.Create(t.Ctx, secret)).To(Succeed())
		t.Ready(first)
		t.Publish(first)

		t.Draft(second, chartUpgrade(""))
		Expect(t.Files(second)).To(And(haveFile(deploymentFile, "nginx:1.29"),
			HaveEach(Not(ContainSubstring(helmtest.Password)))))
	}, Entry("from a basic-auth Secret", false), Entry("from an image pull Secret", true))

	It("must be a host that the operator allows", func() {
		other := helmtest.NewServer(GinkgoTB())
		Expect(refusal(first, importOf(other.Repository, "greeter", ""))).To(ContainSubstring("--helm-allowed-hosts"))
		t.Draft(second, harness.Init())
		Expect(t.Push(second, pulling(other.Registry, "1.0.0"))).To(Succeed())
		Expect(t.NotReady(second, api.ReasonRenderFailed)).To(ContainSubstring("--helm-allowed-hosts"))
		Expect(other.Requests()).To(BeZero())
	})

	It("leaves nothing in Git if it is refused", func() {
		public.Add("escapes", "1.0.0", helmtest.Archive(GinkgoTB(), "escapes", content.Files{"../../Kptfile": {}}))
		public.Add("huge", "1.0.0", helmtest.Archive(GinkgoTB(), "huge",
			content.Files{"zeros": {Data: make([]byte, content.DefaultLimits.Bytes+1)}}))
		refs := blueprints.Refs()
		Expect(refusal("blueprints.a.v1", importOf(public.Repository, "escapes", ""))).
			To(ContainSubstring("outside the chart's folder"))
		Expect(refusal("blueprints.b.v1", importOf(public.Registry, "huge", ""))).
			To(ContainSubstring("--max-package-bytes"))
		Expect(refusal("blueprints.c.v1", importOf(public.Repository, "greeter", "^7"))).
			To(ContainSubstring("the newest are 2.0.0, 1.0.0"))
		Expect(blueprints.Refs()).To(Equal(refs))
	})
})

var _ = Describe("The status", func() {
	BeforeEach(func() { t.Draft(first, importOf(public.Repository, "greeter", "1.0.0")) })

	It("holds a draft for a lost hand edit, and for a value that the next chart lacks", func() {
		Expect(t.Edit(first, replaced(deploymentFile, "replicas: 1", "replicas: 5")).Status.Findings).
			To(ConsistOf(And(
				HaveField("Kind", "LostEdit"), HaveField("File", deploymentFile), HaveField("Field", "spec.replicas"))))
		t.Edit(first, files{"values.yaml": "greeting: Bonjour\n"})
		Expect(t.SetLifecycle(first, api.LifecycleProposed)).To(MatchError(ContainSubstring("open finding")))
		Expect(t.PatchRevision(first, `{"metadata":{"annotations":{"porch.kpt.dev/acknowledge-conflicts":"true"}}}`)).
			To(Succeed())
		Eventually(func() *api.PackageRevision { return t.Revision(first) }).
			Should(HaveField("Status.OpenFindings", BeZero()))
		t.Publish(first)

		Expect(t.Draft(second, chartUpgrade("2.0.0")).Status.Findings).To(ConsistOf(And(
			HaveField("Kind", "DroppedValue"), HaveField("File", "values.yaml"), HaveField("Field", "greeting"))))
		Expect(t.Files(second)).To(HaveKeyWithValue("values.yaml", "greeting: Bonjour\n"))
		Expect(t.Edit(second, files{"values.yaml": "salutation: Bonjour\n"}).Status.Findings).To(BeEmpty())
	})

	It("names a bad value, and a template that loops while others render", func() {
		Expect(t.Push(first, files{"values.yaml": "replicas: many\n"})).To(Succeed())
		Expect(t.NotReady(first, api.ReasonRenderFailed)).To(ContainSubstring("replicas: got string, want integer"))

		const loop = "charts/greeter/templates/loop.yaml"
		Expect(t.Push(first, files{"values.yaml": "",
			loop: "{{ range 1000000000 }}{{ range 1000000000 }}{{ end }}{{ end }}"})).To(Succeed())
		t.Draft("sites.other.v1", importOf(public.Repository, "greeter", ""))
		Expect(t.NotReady(first, api.ReasonRenderFailed)).To(ContainSubstring("--function-timeout"))
		t.Edit(first, files{loop: ""})
	})
})
