// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build linux

package functions_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"strconv"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/encoding/protowire"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/function/evaluator"
	"github.com/porch-operator/porch/internal/function/pod"
	"github.com/porch-operator/porch/internal/function/wrapper"
	"github.com/porch-operator/porch/test/harness"
	fn "github.com/porch-operator/porch/test/harness/testfunction"
)

// These specs use function runners as replicas, since those start quickly and each can have a namespace of pods.
var _ = Describe("Function pods", func() {
	var (
		home  *harness.Tenant
		key   evaluator.KeySource
		image string
	)
	BeforeEach(func() {
		home, image = cluster.NewTenant(), push("work:v1")
		addDefaultAccount(home.Namespace)
		key = pod.SharedKey(kubernetes.NewForConfigOrDie(cluster.Config), home.Namespace)
	})
	replica := func(args ...string) runnerProcess {
		GinkgoHelper()
		return startRunner(append([]string{
			"--kubeconfig=" + cluster.Kubeconfig, "--pod-namespace=" +
				home.Namespace, "--wrapper-server-image=" + wrapperImage,
			"--function-cache-bytes=0", "--scan-interval=100ms",
		}, args...)...)
	}
	call := func(r runnerProcess, image string, settings ...string) (evaluator.Response, error) {
		return evaluator.Remote{Address: r.address, Key: key, Patience: time.Minute}.Evaluate(home.Ctx,
			evaluator.Request{
				Tenant: "team", Image: function.ParseImage(image), ResourceList: resourceList(append(settings,
					"do: mutate")...), Timeout: time.Minute,
			})
	}
	// run returns the name of the pod that took the call.
	run := func(r runnerProcess, image string, settings ...string) string {
		GinkgoHelper()
		response, err := call(r, image, settings...)
		Expect(err).NotTo(HaveOccurred())
		Expect(string(response.ResourceList)).To(ContainSubstring(fn.Filled))
		return host(string(response.Log))
	}
	// begin runs a call up to the gate.
	begin := func(r runnerProcess, g gate) <-chan string {
		done := make(chan string, 1)
		go func() {
			defer GinkgoRecover()
			done <- run(r, image, g.setting())
		}()
		return done
	}
	all := func() []corev1.Pod { return pods(home.Namespace, nil) }

	It("are shared by two replicas that start them at once, and adopted after a restart", func() {
		a, b, g := replica(), replica(), newGate()
		first, second := begin(a, g), begin(b, g)
		Eventually(g.arrivals).Should(HaveLen(2))
		Expect(all()).To(HaveLen(1))
		only := all()[0]
		g.open()
		Eventually(first).Should(Receive(Equal(only.Name)))
		Eventually(second).Should(Receive(Equal(only.Name)))

		a.stop()
		b.stop()
		Expect(run(replica(), image)).To(Equal(only.Name))
		Expect(all()).To(ConsistOf(HaveField("UID", only.UID)))
	})

	It("scale out under load up to the limit, beyond which calls wait", func() {
		r, g := replica(), newGate()
		config := newConfig(home.Namespace, spec{Image: images.Host + "/fn/work", PodExecutor: &inPods{
			MaxParallelExecutions: 3, PreferredMaxQueueLength: 1,
		}})
		awaitStatus(config, HaveField("FunctionRunnerObservedGeneration", config.Generation))
		Expect(run(r, image)).To(Equal(run(r, image)))
		Expect(all()).To(HaveLen(1))

		calls := make([]<-chan string, 14)
		for i := range calls {
			calls[i] = begin(r, g)
		}
		Eventually(g.arrivals).Should(HaveLen(12))
		Consistently(g.arrivals, "500ms").Should(HaveLen(12))
		Expect(all()).To(HaveLen(3))
		g.open()
		for _, done := range calls {
			Eventually(done).Should(Receive())
		}
	})

	It("outlive their TTL during one replica's call, and are collected by another once idle", func() {
		a, _, g := replica("--pod-ttl=5s"), replica(), newGate()
		done := begin(a, g)
		Eventually(g.arrivals).Should(HaveLen(1))
		Consistently(all, "7s", "200ms").Should(ConsistOf(HaveField("UID", all()[0].UID)))
		g.open()
		Eventually(done).Should(Receive())
		a.stop()
		Eventually(all).Should(BeEmpty())
	})

	It("are replaced when they die, or are deleted, in mid-call, until the retries run out", func() {
		r, g := replica(), newGate()
		done := begin(r, g)
		Eventually(g.arrivals).Should(HaveLen(1))
		kill(all()[0].UID)
		Eventually(g.arrivals).Should(HaveLen(2))
		Expect(home.Client.Delete(home.Ctx, &all()[0])).To(Succeed())
		Eventually(g.arrivals).Should(HaveLen(3))
		g.open()
		Eventually(done).Should(Receive())

		g, failed := newGate(), make(chan error, 1)
		go func() {
			_, err := call(r, image, g.setting())
			failed <- err
		}()
		for attempt := range 3 {
			Eventually(g.arrivals).Should(HaveLen(attempt + 1))
			kill(all()[0].UID)
		}
		Eventually(failed).Should(Receive(MatchError(MatchRegexp("ran out of memory.*3 attempts"))))
		Expect(all()).To(BeEmpty())
	})

	It("make way for new ones at the limit, the longest idle first", func() {
		r := replica("--max-function-pods=2")
		run(r, push("a:v1"))
		second, third := run(r, push("b:v1")), run(r, push("c:v1"))
		Expect(all()).To(ConsistOf(HaveField("Name", second), HaveField("Name", third)))
	})

	It("say what they wait for when they do not start in time", func() {
		_, err := call(replica("--pod-start-timeout=3s"), push("stuck:v1"))
		Expect(err).To(MatchError(ContainSubstring("did not start within 3s: no node has taken it")))
	})

	It("answer no caller but their own", func() {
		name := run(replica(), image)
		address := net.JoinHostPort(all()[0].Status.PodIP, strconv.Itoa(wrapper.Port))
		Expect(callAsUpstream(address, fields{1: string(resourceList("do: mutate"))})).Error().
			To(haveCode(codes.Unavailable, ""))
		shared, err := key(home.Ctx)
		Expect(err).NotTo(HaveOccurred())
		check := func(identity evaluator.Identity) error {
			creds, err := identity.Credentials()
			Expect(err).NotTo(HaveOccurred())
			client, err := evaluator.NewClient(address, creds, 0)
			Expect(err).NotTo(HaveOccurred())
			DeferCleanup(client.Close)
			return client.Check(home.Ctx)
		}
		caller, server := shared.Identities(name)
		otherCaller, _ := shared.Identities("another-pod")
		Expect(check(caller)).To(Succeed())
		Expect(check(server)).To(MatchError(evaluator.ErrUnreachable))
		Expect(check(otherCaller)).To(MatchError(evaluator.ErrUnreachable))
	})

	It("get the credentials of a private registry as a pull secret", func() {
		private := fn.Serve("127.0.0.1:0", func(next http.Handler) http.Handler {
			return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if user, password, _ := r.BasicAuth(); user != "u" || password != "p" {
					w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
					w.WriteHeader(http.StatusUnauthorized)
					return
				}
				next.ServeHTTP(w, r)
			})
		})
		image, _ = private.Push("secret:v1", v1.Config{Entrypoint: []string{program}})
		Expect(call(replica(), image)).Error().To(MatchError(ContainSubstring("needs credentials")))

		config := fmt.Sprintf(`{"auths": {%q: {"auth": "dTpw"}}}`, private.Host)
		run(replica("--enable-private-registries",
			"--registry-auth-secret-path="+writeFile("config.json", "\ufeff"+config)), image)
		Expect(all()[0].Spec.ImagePullSecrets).To(ConsistOf(HaveField("Name", "auth-secret")))
		secret := &corev1.Secret{}
		Expect(home.Client.Get(home.Ctx, home.Key("auth-secret"), secret)).To(Succeed())
		Expect(secret.Data[corev1.DockerConfigJsonKey]).To(MatchJSON(config))
	})

	It("use upstream's wrapper only in plaintext mode", func(ctx context.Context) {
		const upstream = "--wrapper-server-image=localhost/porch-wrapper-server:v1"
		refused := self(ctx, "function-runner", "--bind-address=127.0.0.1", "--port=0",
			"--kubeconfig="+cluster.Kubeconfig, upstream)
		refused.Stderr = nil
		out, err := refused.CombinedOutput()
		Expect(err).To(HaveOccurred())
		Expect(string(out)).To(ContainSubstring("--function-plaintext"))

		Expect(callAsUpstream(replica(upstream, "--function-plaintext").address, fields{
			1: string(resourceList("do: mutate")), 2: image,
		})).
			To(HaveKeyWithValue(protowire.Number(1), ContainSubstring(fn.Filled)))
		spec := all()[0].Spec
		Expect(spec.InitContainers[0].Command).To(ContainElements("cp", HavePrefix("/home/nonroot/wrapper-server")))
		Expect(filepath.Base(spec.Containers[0].Command[0])).To(Equal("wrapper-server"))
	}, SpecTimeout(2*time.Minute))
})
