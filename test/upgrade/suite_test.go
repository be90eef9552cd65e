// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package upgrade_test holds this build to its two promises: what an earlier release stored opens whole, and that
// release's client goes on working. It builds the release from this checkout's history.
package upgrade_test

import (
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

// released is the commit of format 1.
const released = "39088d1"

var (
	// old has that commit's files, and its programs in bin.
	old string
	// t is the administrator of the namespace under test.
	t *harness.Tenant
)

func TestMain(m *testing.M) {
	sandbox.Reexec()
	os.Exit(m.Run())
}

func TestUpgrade(test *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(test, "Upgrade")
}

var _ = BeforeSuite(func() {
	old = GinkgoT().TempDir()
	archive := filepath.Join(old, "source.tar")
	if out, err := exec.Command("git", "-C", "../..", "archive", "-o", archive, released).CombinedOutput(); err != nil {
		Skip("this checkout's history lacks " + released + ": " + string(out))
	}
	run("tar", "-xf", archive)
	run("go", "build", "-ldflags=-s -w", "-buildvcs=false", "-o", "bin/", "./cmd", "./cmd/porchctl")
})

func run(program string, args ...string) {
	GinkgoHelper()
	cmd := exec.Command(program, args...)
	cmd.Dir = old
	out, err := cmd.CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), "%s:\n%s", cmd, out)
}

// porchctl is the old one.
func porchctl(line string, args ...string) {
	GinkgoHelper()
	args = append(args, "--kubeconfig", t.Cluster.Kubeconfig, "--namespace", t.Namespace)
	run(filepath.Join(old, "bin", "porchctl"), append(strings.Fields(line), args...)...)
}

func publish(name string) {
	GinkgoHelper()
	porchctl("rpkg propose " + name)
	porchctl("rpkg approve " + name)
}

func settings(value string) map[string]string {
	return map[string]string{
		"settings.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\ndata:\n  value: " + value +
			"\n",
	}
}

func edit(name string, files map[string]string) {
	GinkgoHelper()
	dir := filepath.Join(GinkgoT().TempDir(), "package")
	porchctl("rpkg pull "+name, dir)
	for file, text := range files {
		Expect(os.WriteFile(filepath.Join(dir, file), []byte(text), 0o644)).To(Succeed())
	}
	porchctl("rpkg push "+name, dir)
}
