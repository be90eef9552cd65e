// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package console_test uses porchctl ui in a real browser, against a sandbox, as users with the shipped roles.
package console_test

import (
	"bufio"
	"cmp"
	"context"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/porchctl"
	"github.com/porch-operator/porch/internal/porchctl/terminal"
	"github.com/porch-operator/porch/internal/sandbox"
	"github.com/porch-operator/porch/test/harness"
)

// asPorchctl makes a copy of this program be porchctl, which saves linking that.
const asPorchctl = "PORCH_TEST_AS_PORCHCTL"

var (
	cluster *harness.Cluster
	browser context.Context
	// t is the administrator of the spec's own namespace.
	t *harness.Tenant
)

func TestMain(m *testing.M) {
	sandbox.Reexec()
	if os.Getenv(asPorchctl) == "" {
		os.Exit(m.Run())
	}
	out := terminal.New(os.Stdin, os.Stdout, os.Stderr)
	if err := porchctl.Run(out, os.Args); err != nil {
		out.Fail(err)
		os.Exit(1)
	}
}

// chromium is an error only if PORCH_CHROMIUM does not name one, since then a missing browser must fail the suite.
func chromium() (string, error) {
	if path := os.Getenv("PORCH_CHROMIUM"); path != "" {
		return path, nil
	}
	return exec.LookPath("chromium")
}

func TestConsole(test *testing.T) {
	if _, err := chromium(); err != nil {
		test.Skip("chromium is not on PATH, and PORCH_CHROMIUM is not set")
	}
	RegisterFailHandler(Fail)
	RunSpecs(test, "The console")
}

var _ = BeforeSuite(func() {
	cluster = harness.Start(sandbox.Options{})
	path, _ := chromium()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		// Chromium does not start as root with its sandbox.
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.StartTimeout(2*time.Minute))
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	DeferCleanup(stop)
	browser, stop = chromedp.NewContext(allocator)
	DeferCleanup(stop)
	Expect(chromedp.Do(browser, chromedp.Navigate("about:blank"))).To(Succeed())
})

var _ = BeforeEach(func() { t = cluster.NewTenant() })

// command is porchctl as a user. An empty one is the administrator.
func command(user string, args ...string) *exec.Cmd {
	GinkgoHelper()
	self, err := os.Executable()
	Expect(err).NotTo(HaveOccurred())
	cmd := exec.Command(self, append(args, "--kubeconfig", cluster.Kubeconfig, "--as", user)...)
	cmd.Env, cmd.Stderr = []string{asPorchctl + "=1", "HOME=" + GinkgoT().TempDir()}, GinkgoWriter
	return cmd
}

// rpkg runs one of those commands as the administrator.
func rpkg(args ...string) {
	GinkgoHelper()
	Expect(command("", append([]string{"rpkg", "--namespace", t.Namespace}, args...)...).Run()).To(Succeed())
}

// serve runs the console for the spec, by default in its namespace, and returns the address that it prints.
func serve(user string, namespaces ...string) string {
	GinkgoHelper()
	cmd := command(user, "ui", "--namespace", cmp.Or(strings.Join(namespaces, ","), t.Namespace))
	out, err := cmd.StdoutPipe()
	Expect(err).NotTo(HaveOccurred())
	Expect(cmd.Start()).To(Succeed())
	DeferCleanup(func() {
		Expect(cmd.Process.Signal(os.Interrupt)).To(Succeed())
		Expect(cmd.Wait()).To(Succeed())
	})
	address, err := bufio.NewReader(out).ReadString('\n')
	Expect(err).NotTo(HaveOccurred())
	return strings.TrimSpace(address)
}

// signIn gives a user a shipped role in the spec's namespace, and opens that user's console.
func signIn(role string) *tab {
	GinkgoHelper()
	t.As(role, "porch-"+role)
	return openTab(serve(role))
}
