// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
)

func TestMain(m *testing.M) {
	Reexec()
	SetDefaultEventuallyTimeout(2 * time.Minute)
	SetDefaultEventuallyPollingInterval(pollInterval)
	m.Run()
}

func start(t *testing.T, o Options) *Sandbox {
	t.Helper()
	o.Disposable = true
	s, err := Start(t.Context(), o)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { _ = s.Stop() })
	return s
}

// shell runs a script as a user would, after sourcing the env file.
func shell(s *Sandbox, script string) (string, error) {
	cmd := exec.Command("sh", "-ec", `. "$0"; `+script, s.dir.path(envFile))
	out, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%w: %s", err, out)
	}
	return strings.TrimSpace(string(out)), nil
}

func pidOf(m *Manager) (int, error) {
	text, err := os.ReadFile(m.sandbox.dir.path(m.name + pidSuffix))
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(strings.TrimSpace(string(text)))
}

func TestRunningSandbox(t *testing.T) {
	log := gbytes.NewBuffer()
	s := start(t, Options{Dir: filepath.Join(t.TempDir(), "it's a $sandbox"), Log: log})

	t.Run("the env file leads kubectl and git to it", func(t *testing.T) {
		g := NewWithT(t)
		g.Expect(shell(s, "command -v kubectl")).To(Equal(s.Kubectl))
		g.Expect(shell(s, "kubectl api-resources -o name")).
			To(ContainSubstring("packagerevisionresources.porch.kpt.dev"))
		g.Expect(shell(s, `git init -q --bare "$PORCH_GIT_ROOT/x.git"; git ls-remote "$PORCH_GIT_URL/x.git"`)).
			To(BeEmpty())
	})
	t.Run("the manager is its ServiceAccount", func(t *testing.T) {
		NewWithT(t).Expect(shell(s, `kubectl --kubeconfig "$(dirname "$KUBECONFIG")/manager.kubeconfig" auth whoami`)).
			To(ContainSubstring("system:serviceaccount:porch-system:porch-controllers"))
	})
	t.Run("a second sandbox in its directory is refused", func(t *testing.T) {
		g := NewWithT(t)
		_, err := Start(t.Context(), Options{Dir: string(s.dir)})
		g.Expect(err).To(MatchError(ContainSubstring("another sandbox is running")))
		g.Expect(s.dir.path(envFile)).To(BeARegularFile())
		g.Expect(pidOf(s.Managers[0])).To(BeNumerically(">", 0))
	})
	t.Run("roles", func(t *testing.T) { testRoles(t, s) })
	t.Run("the samples are accepted", func(t *testing.T) {
		g := NewWithT(t)
		g.Expect(s.Git.Create("blueprints")).Error().NotTo(HaveOccurred())
		g.Expect(shell(s,
			`kubectl create secret generic blueprints-auth --type kubernetes.io/basic-auth --from-literal username=u \
				--from-literal password=p
			kubectl kustomize ../../config/samples | sed "s|repo: https://.*|repo: $PORCH_GIT_URL/blueprints.git|" \
				| kubectl apply -f -`)).
			To(ContainSubstring("blueprints.web.first created"))
	})
	t.Run("a deleted namespace goes", func(t *testing.T) {
		NewWithT(t).Expect(shell(s, "kubectl create namespace brief; kubectl delete namespace brief --timeout=2m")).
			Error().NotTo(HaveOccurred())
	})
	t.Run("a manager that dies comes back", func(t *testing.T) {
		g := NewWithT(t)
		before, err := pidOf(s.Managers[0])
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(syscall.Kill(before, syscall.SIGKILL)).To(Succeed())
		g.Eventually(log).Should(gbytes.Say(`(?s)manager ended \(signal: killed\).*manager is ready again`))
		g.Expect(pidOf(s.Managers[0])).NotTo(Equal(before))
		g.Expect(shell(s, "kubectl get packagerevisionresources")).Error().NotTo(HaveOccurred())
	})
	t.Run("Kill returns when the API answers again", func(t *testing.T) {
		g := NewWithT(t)
		before, _ := pidOf(s.Managers[0])
		g.Expect(s.Managers[0].Kill(t.Context())).To(Succeed())
		g.Expect(pidOf(s.Managers[0])).To(And(Not(Equal(before)), Equal(s.Managers[0].PID())))
		g.Expect(shell(s, "kubectl get packagerevisionresources")).Error().NotTo(HaveOccurred())
	})
	t.Run("the objects outlive KillAPIServer", func(t *testing.T) {
		g, before := NewWithT(t), s.apiServer.pid
		g.Expect(s.KillAPIServer(t.Context())).To(Succeed())
		g.Expect(s.apiServer.pid).NotTo(Equal(before))
		g.Eventually(shell).WithArguments(s, "kubectl get packagerevisionresources").
			Should(ContainSubstring("blueprints.web.first"))
	})
	t.Run("a stopped manager stays down until it starts with good flags", func(t *testing.T) {
		g, m := NewWithT(t), s.Managers[0]
		g.Expect(m.Start(t.Context())).To(MatchError(ContainSubstring("already running")))
		g.Expect(m.Stop(t.Context())).To(Succeed())
		g.Eventually(func() (string, error) {
			return shell(s, `kubectl get apiservice v1alpha1.porch.kpt.dev -o jsonpath='{.status.conditions[0].status}'
				kubectl annotate --overwrite apiservice v1alpha1.porch.kpt.dev look=$$ >/dev/null`)
		}).Should(Equal("False"))
		g.Expect(m.Start(t.Context(), "--leader-elect=perhaps")).To(MatchError(ContainSubstring("perhaps")))
		g.Expect(s.dir.path("manager.pid")).NotTo(BeAnExistingFile())
		g.Expect(m.Start(t.Context())).To(Succeed())
		g.Expect(shell(s, "kubectl get packagerevisionresources")).Error().NotTo(HaveOccurred())
	})
	t.Run("the uninstall script", func(t *testing.T) { testUninstall(t, s) })
	t.Run("it ends, and says why, when kube-apiserver dies", func(t *testing.T) {
		g := NewWithT(t)
		s.apiServer.kill()
		g.Eventually(s.Done()).Should(BeClosed())
		g.Expect(s.Stop()).To(
			MatchError(MatchRegexp(`kube-apiserver ended \(signal: killed\)\nThe end of .*kube-apiserver.log:\n +\S`)))
		g.Expect(s.dir.path(envFile)).NotTo(BeAnExistingFile())
	})
}

func TestEitherReplicaServes(t *testing.T) {
	g := NewWithT(t)
	s := start(t, Options{Dir: t.TempDir(), Replicas: 2})
	g.Eventually(func() (string, error) {
		return shell(s, "kubectl -n porch-system get leases -o jsonpath='{.items[*].spec.holderIdentity}'")
	}).ShouldNot(BeEmpty())
	for _, m := range s.Managers {
		direct := dynamic.NewForConfigOrDie(m.APIConfig()).Resource(contents)
		g.Expect(direct.Namespace("default").List(t.Context(), metav1.ListOptions{})).Error().NotTo(HaveOccurred())

		g.Expect(m.Stop(t.Context())).To(Succeed())
		g.Eventually(s.webhooksAnswer).WithContext(t.Context()).WithTimeout(time.Minute).Should(Succeed())
		g.Eventually(s.apiServiceAnswers).WithContext(t.Context()).WithTimeout(time.Minute).Should(Succeed())
		g.Expect(m.Start(t.Context())).To(Succeed())
	}
	t.Run("a replica changes no metadata store under the leader", func(t *testing.T) { testStoreInUse(t, s) })
	g.Expect(s.Stop()).To(Succeed())
}
