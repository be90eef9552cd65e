// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package porchctl_test runs the installed binary against a sandbox, and compares all that it prints.
package porchctl_test

import (
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/creack/pty"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	. "github.com/onsi/gomega/gstruct"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/porch-operator/porch/internal/sandbox"
	"github.com/porch-operator/porch/test/harness"
)

const checkout = "../.."

var (
	cluster *harness.Cluster
	// bin holds porchctl, and is the whole PATH, so there is no git.
	bin string

	// t is the administrator of the spec's own namespace, which kubeconfig selects.
	t          *harness.Tenant
	kubeconfig string
	// home is the working directory.
	home string
)

func TestMain(m *testing.M) {
	sandbox.Reexec()
	os.Exit(m.Run())
}

func TestPorchctl(test *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(test, "porchctl")
}

var _ = BeforeSuite(func() {
	bin = GinkgoT().TempDir()
	// The manager is this test program, which has no version either.
	install := exec.Command("go", "install", "-buildvcs=false", "./cmd/porchctl")
	install.Dir, install.Env = checkout, append(os.Environ(), "GOBIN="+bin)
	install.Stdout, install.Stderr = GinkgoWriter, GinkgoWriter
	Expect(install.Start()).To(Succeed())
	cluster = harness.Start(sandbox.Options{})
	Expect(install.Wait()).To(Succeed())
	// go test would otherwise reuse a result after a change to the commands, which this package does not import.
	for _, sources := range []string{"cmd/porchctl", "internal"} {
		Expect(filepath.WalkDir(filepath.Join(checkout, sources), func(_ string, _ fs.DirEntry, err error) error {
			return err
		})).To(Succeed())
	}
})

var _ = BeforeEach(func() {
	t, home = cluster.NewTenant(), GinkgoT().TempDir()
	config, err := clientcmd.LoadFromFile(cluster.Kubeconfig)
	Expect(err).NotTo(HaveOccurred())
	config.Contexts[config.CurrentContext].Namespace = t.Namespace
	kubeconfig = filepath.Join(GinkgoT().TempDir(), "kubeconfig")
	Expect(clientcmd.WriteToFile(*config, kubeconfig)).To(Succeed())
})

// result is all that a script can see of a command.
type result struct {
	Stdout, Stderr string
	Code           int
}

// invocation is a command that is yet to run.
type invocation struct{ *exec.Cmd }

// command splits line at spaces, and adds the other arguments as they are.
func command(line string, args ...string) invocation {
	return program(filepath.Join(bin, "porchctl"), append(strings.Fields(line), args...)...)
}

func program(path string, args ...string) invocation {
	cmd := exec.CommandContext(t.Ctx, path, args...)
	cmd.Dir, cmd.Env = home, []string{"KUBECONFIG=" + kubeconfig, "PATH=" + bin, "HOME=" + home}
	return invocation{cmd}
}

func (i invocation) with(variables ...string) invocation {
	i.Env = append(i.Env, variables...)
	return i
}

func (i invocation) reading(input string) invocation {
	i.Stdin = strings.NewReader(input)
	return i
}

func (i invocation) run() result {
	GinkgoHelper()
	var stdout, stderr strings.Builder
	i.Stdout, i.Stderr = &stdout, &stderr
	if err := i.Run(); err != nil {
		Expect(err).To(BeAssignableToTypeOf(&exec.ExitError{}))
	}
	GinkgoWriter.Printf("$ %s\n%s%s", strings.Join(i.Args[1:], " "), &stdout, &stderr)
	return result{stdout.String(), stderr.String(), i.ProcessState.ExitCode()}
}

// onTerminal returns what a person would be sent.
func (i invocation) onTerminal() string {
	GinkgoHelper()
	terminal, err := pty.Start(i.Cmd)
	Expect(err).NotTo(HaveOccurred())
	// Linux ends the output with an error.
	screen, _ := io.ReadAll(terminal)
	_, _ = i.Wait(), terminal.Close()
	return string(screen)
}

func porchctl(line string, args ...string) result {
	GinkgoHelper()
	return command(line, args...).run()
}

// must runs a command that is not under test, and returns its stdout.
func must(line string, args ...string) string {
	GinkgoHelper()
	r := porchctl(line, args...)
	Expect(r.Code).To(BeZero(), r.Stderr)
	return r.Stdout
}

func lines(each ...string) string {
	return strings.Join(append(each, ""), "\n")
}

// ends matches a result. Each stream is a string or a matcher.
func ends(code int, stdout, stderr any) OmegaMatcher {
	matcher := func(expected any) OmegaMatcher {
		if m, ok := expected.(OmegaMatcher); ok {
			return m
		}
		return Equal(expected)
	}
	return MatchAllFields(Fields{"Code": Equal(code), "Stdout": matcher(stdout), "Stderr": matcher(stderr)})
}

// prints matches a success with exactly these lines, and nothing on stderr.
func prints(each ...string) OmegaMatcher { return ends(0, lines(each...), "") }

func findsNothing() OmegaMatcher { return ends(0, "", lines("No resources found.")) }

func fails(message string) OmegaMatcher { return ends(1, "", "Error: "+message+" \n") }

func failsAsKubectl(message string) OmegaMatcher { return ends(1, "", "error: "+message+"\n") }

// failsForApp is how a command that takes several names fails for app.
func failsForApp(message string) OmegaMatcher {
	return ends(1, "", lines(app+" failed ("+message+")", "Error: errors:", "  "+app+" failed "))
}

// failsSaying is for messages that hold the server's words.
func failsSaying(phrases ...string) OmegaMatcher {
	return ends(1, "", And(containAll(phrases...), ContainSubstring("Error: "), HaveSuffix(" \n")))
}

func containAll(phrases ...string) OmegaMatcher {
	matchers := make([]OmegaMatcher, len(phrases))
	for i, phrase := range phrases {
		matchers[i] = ContainSubstring(phrase)
	}
	return And(matchers...)
}

// api is the version that serves a spec's repositories.
type api string

const (
	v1alpha1 api = "v1alpha1"
	v1alpha2 api = "v1alpha2"
)

// onBothAPIs declares the specs once for each.
func onBothAPIs(specs func(api)) func() {
	return func() {
		for _, version := range []api{v1alpha1, v1alpha2} {
			Describe("on "+string(version), Label(string(version)), func() { specs(version) })
		}
	}
}

// register makes a Git repository, and registers it on this API.
func (a api) register(name string, flags ...string) harness.Remote {
	GinkgoHelper()
	remote := t.NewRemote(name)
	if a == v1alpha2 {
		flags = append(flags, "--v1alpha2")
	}
	Expect(porchctl("repo reg --create-branch --wait --name "+name+" "+remote.URL, flags...)).To(prints())
	return remote
}

// resource is the name by which kubectl asks for this API's revisions.
func (a api) resource() string { return "packagerevisions." + string(a) + ".porch.kpt.dev" }

// field reads a revision with kubectl.
func (a api) field(name, path string) string {
	GinkgoHelper()
	return t.Kubectl("get", a.resource(), name, "-o", "jsonpath={"+path+"}")
}
