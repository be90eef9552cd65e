// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build flux

// Package flux_test runs Flux's own controllers beside the sandbox, as plain processes.
package flux_test

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/sandbox"
	"github.com/porch-operator/porch/test/harness"
)

const checkout = "../.."

var (
	cluster *harness.Cluster
	// t is the administrator of the spec's own namespace.
	t *harness.Tenant
)

func TestMain(m *testing.M) {
	sandbox.Reexec()
	os.Exit(m.Run())
}

func TestFlux(test *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(test, "Flux")
}

var _ = BeforeSuite(func() {
	cluster = harness.Start(sandbox.Options{})
	admin := cluster.NewTenant()
	for _, name := range []string{"source-controller", "kustomize-controller"} {
		module := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/fluxcd/"+name)
		module.Dir, module.Stderr = checkout+"/hack/flux-tools", GinkgoWriter
		dir, err := module.Output()
		Expect(err).NotTo(HaveOccurred())
		crds := filepath.Join(strings.TrimSpace(string(dir)), "config/crd/bases")
		admin.Kubectl("apply", "--server-side", "--filename", crds)
		admin.Kubectl("wait", "--for=condition=Established", "--filename", crds)
	}
	storage := freeAddress()
	start("source-controller", admin.Namespace,
		"--storage-path", GinkgoT().TempDir(), "--storage-addr", storage, "--storage-adv-addr", storage)
	start("kustomize-controller", admin.Namespace, "--no-remote-bases")
})

var _ = BeforeEach(func() { t = cluster.NewTenant() })

func freeAddress() string {
	GinkgoHelper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Expect(err).NotTo(HaveOccurred())
	Expect(listener.Close()).To(Succeed())
	return listener.Addr().String()
}

// start runs a controller until the suite ends, with none of our environment.
func start(name, namespace string, args ...string) {
	GinkgoHelper()
	program := filepath.Join(os.Getenv("PORCH_FLUX"), name)
	Expect(program).To(BeARegularFile(), "PORCH_FLUX names the folder of Flux's controllers; run make test-flux")
	cmd := exec.Command(program, append(args, "--metrics-addr=0", "--health-addr=0", "--log-level=error")...)
	home := GinkgoT().TempDir()
	cmd.Env = []string{
		"KUBECONFIG=" + cluster.Kubeconfig, "RUNTIME_NAMESPACE=" + namespace, "HOME=" + home, "TMPDIR=" + home,
	}
	cmd.Stdout, cmd.Stderr = GinkgoWriter, GinkgoWriter
	Expect(cmd.Start()).To(Succeed())
	DeferCleanup(func() {
		Expect(cmd.Process.Kill()).To(Succeed())
		Expect(cmd.Wait()).To(MatchError(ContainSubstring("killed")), "%s ended early", name)
	})
}

func apply(manifest string) {
	GinkgoHelper()
	_, err := t.TryKubectl(manifest, "apply", "--filename=-")
	Expect(err).NotTo(HaveOccurred())
}

// pointFlux applies the guide's own manifests, for a folder of a remote. Both objects get the given name.
func pointFlux(name string, remote harness.Remote, folder, namespace string) {
	GinkgoHelper()
	guide, err := os.ReadFile(checkout + "/docs/guides/agents.md")
	Expect(err).NotTo(HaveOccurred())
	_, rest, found := strings.Cut(string(guide), "### Flux\n\n```yaml\n")
	Expect(found).To(BeTrue())
	manifests, _, _ := strings.Cut(rest, "```")
	apply(strings.NewReplacer(
		"https://git.example.com/you/deployments.git", remote.URL, "flux-system", t.Namespace,
		"name: deployments", "name: "+name, "name: shop", "name: "+name, "./shop", folder,
		"targetNamespace: default", "targetNamespace: "+namespace,
		"interval: 1m", "interval: 1s", "timeout: 3m", "timeout: 30s",
	).Replace(manifests))
}

// field polls a JSON path of an object, which may not exist yet.
func field(object, path string, flags ...string) func() (string, error) {
	return func() (string, error) {
		return t.TryKubectl("", append([]string{"get", object, "--output=jsonpath=" + path}, flags...)...)
	}
}

// await waits for a field, without keeping a processor busy with kubectl.
func await(object, path string, flags ...string) AsyncAssertion {
	return Eventually(field(object, path, flags...), "3m", "500ms")
}

func reasonOf(condition string) string {
	return `{.status.conditions[?(@.type=="` + condition + `")].reason}`
}
