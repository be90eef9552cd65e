// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/sandbox/gitserver"
	"github.com/porch-operator/porch/test/harness"
	"github.com/porch-operator/porch/test/harness/gittest"
)

var _ = Describe("Two replicas", Label("availability"), func() {
	BeforeEach(func() { porch.awaitRollout(mainDeployment) })
	AfterEach(func() { porch.awaitRollout(mainDeployment) })

	It("fail no read and lose no write while each pod is deleted, though another Git server hangs", func() {
		tenant := newTenant()
		hanging := tenant.AddRepository("hanging")
		tenant.Draft("hanging.notes.first", harness.Init())
		hanging.Intercept(gittest.Hang)
		load, asked := startTraffic(), hanging.Requests()
		// kube-apiserver keeps its connections, so only deleting both is sure to hit the one in use.
		for _, pod := range porch.pods(mainDeployment) {
			porch.Kubectl("delete", "pod", pod.Name)
			porch.awaitRollout(mainDeployment)
			load.awaitWrites()
		}
		load.finish()
		Eventually(hanging.Requests).Should(BeNumerically(">", asked), "a new pod waits for that server")
	})

	It("make exactly 50 tags when the leader is killed in the middle of 50 publishes", func() {
		const count = 50
		tenant := newTenant()
		remote := tenant.AddRepository("many")
		names, tags := make([]string, count), make([]string, count)
		for i := range count {
			names[i], tags[i] = fmt.Sprintf("many.p%d.first", i), fmt.Sprintf("p%d/v1", i)
			draft := tenant.NewDraft(names[i], harness.Init())
			draft.Spec.Lifecycle = api.LifecycleProposed
			Expect(tenant.Client.Create(tenant.Ctx, draft)).To(Succeed())
		}
		for _, name := range names {
			tenant.Ready(name)
		}

		By("letting the second push land, and keeping its reply from the leader")
		var pushes atomic.Int32
		remote.Intercept(func(next http.Handler) http.Handler {
			return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if gitserver.IsPush(r) && pushes.Add(1) == 2 {
					next.ServeHTTP(httptest.NewRecorder(), r)
					gittest.Hang(next).ServeHTTP(w, r)
					return
				}
				next.ServeHTTP(w, r)
			})
		})
		leader := porch.leader(mainDeployment)
		tenant.Move(names[0], api.LifecyclePublished)
		for _, name := range names[1:] {
			Expect(tenant.SetLifecycle(name, api.LifecyclePublished)).To(Succeed())
		}
		tagged := func() []string { return strings.Fields(remote.Git("tag")) }
		Eventually(func() int { return len(tagged()) }).Should(BeNumerically(">", 1))
		Expect(len(tagged())).To(BeNumerically("<", count))

		porch.Kubectl("delete", "pod", leader, "--force", "--grace-period=0")
		for _, name := range names {
			Expect(tenant.Ready(name).Status).
				To(And(HaveField("Lifecycle", api.LifecyclePublished), HaveField("Revision", 1)))
		}
		Expect(porch.leader(mainDeployment)).NotTo(Equal(leader))
		Expect(remote.Refs()).To(HaveLen(count+1), "only the tags and the branch")
		Expect(tagged()).To(ConsistOf(tags))
	})

	It("read at once what was written through the other", func() {
		const draft = "shared.notes.first"
		tenant := newTenant()
		tenant.AddRepository("shared")
		tenant.Draft(draft, harness.Init())
		tenant.Kubectl("create", "serviceaccount", "writer")
		tenant.As("system:serviceaccount:"+tenant.Namespace+":writer", "porch-author")
		token := strings.TrimSpace(tenant.Kubectl("create", "token", "writer"))

		pods := porch.pods(mainDeployment)
		replicas := []harness.Tenant{*tenant, *tenant}
		for i := range replicas {
			replicas[i].Client = directClient(pods[i].Name, token)
		}
		for i := range 10 {
			writer, reader, text := replicas[i%2], replicas[1-i%2], fmt.Sprint("write ", i)
			Expect(writer.MergePatch(&porchv1alpha1.PackageRevisionResources{ObjectMeta: tenant.Meta(draft)},
				fmt.Sprintf(`{"spec":{"resources":{"notes.txt":%q}}}`, text))).To(Succeed())
			Expect(reader.Files(draft)).To(HaveKeyWithValue("notes.txt", text))
		}
	})

	It("cannot both be evicted", func() {
		evict := func(pod corev1.Pod) error {
			return porch.Client.SubResource("eviction").Create(porch.Ctx, &pod, &policyv1.Eviction{})
		}
		pods := porch.pods(mainDeployment)
		Eventually(evict).WithArguments(pods[0]).Should(Succeed())
		Expect(evict(pods[1])).To(MatchError(apierrors.IsTooManyRequests, "IsTooManyRequests"))
	})
})

// directClient reaches one replica's aggregated server, and verifies it as kube-apiserver does.
func directClient(pod, token string) client.WithWatch {
	GinkgoHelper()
	mapper := meta.NewDefaultRESTMapper([]schema.GroupVersion{porchv1alpha1.SchemeGroupVersion})
	resource := porchv1alpha1.SchemeGroupVersion.WithResource("packagerevisionresources")
	mapper.AddSpecific(porchv1alpha1.SchemeGroupVersion.WithKind("PackageRevisionResources"), resource, resource,
		meta.RESTScopeNamespace)
	direct, err := client.NewWithWatch(&rest.Config{
		Host:            "https://" + porch.forward(pod, apiPort),
		BearerToken:     token,
		TLSClientConfig: rest.TLSClientConfig{CAData: caBundles()[0], ServerName: porch.service},
		QPS:             -1,
	}, client.Options{Scheme: cluster.Scheme, Mapper: mapper})
	Expect(err).NotTo(HaveOccurred())
	return direct
}
