// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build linux

// Package functions_test runs functions as binaries, through function runners, and in pods.
//
// A sandbox has no kubelet, so a stand-in starts each pod's real wrapper as a process. test/e2e has real pods.
package functions_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"sync/atomic"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/function/wrapper"
	"github.com/porch-operator/porch/internal/manager/functionrunner"
	"github.com/porch-operator/porch/internal/sandbox"
	"github.com/porch-operator/porch/test/harness"
	"github.com/porch-operator/porch/test/harness/testfunction"
)

const (
	podNamespace = "porch-fn-system"
	wrapperImage = "localhost/porch:test"
)

var (
	cluster *harness.Cluster
	images  *testfunction.Registry
	// program is the function, as a file and as every image's entrypoint.
	program string
	// registryDown makes images drop every connection.
	registryDown atomic.Bool
)

func TestMain(m *testing.M) {
	sandbox.Reexec()
	commands := map[string]func(context.Context, []string) error{
		"function-runner": functionrunner.Main, wrapper.ServeCommand: wrapper.Serve,
		wrapper.InstallCommand: wrapper.Install,
	}
	if len(os.Args) < 2 || commands[os.Args[1]] == nil {
		os.Exit(m.Run())
	}
	if err := commands[os.Args[1]](signals.SetupSignalHandler(), os.Args[2:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func TestFunctions(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Functions")
}

var _ = BeforeSuite(func() {
	program, images = testfunction.Build(), testfunction.Serve("127.0.0.1:0", func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if registryDown.Load() {
				panic(http.ErrAbortHandler)
			}
			next.ServeHTTP(w, r)
		})
	})
	cluster = harness.Start(sandbox.Options{ManagerArgs: []string{
		"--functions=" + filepath.Dir(program), "--disable-runtimes=", "--wrapper-server-image=" + wrapperImage,
		"--allowed-function-images=" + images.Host + "/fn/**", "--default-image-prefix=" + images.Host + "/fn",
		"--max-request-body-size=4000000", "--packagerevisions.max-concurrent-renders=1",
	}})
	addDefaultAccount(podNamespace)
	startKubelet()
})

// addDefaultAccount does the work of a controller that the sandbox leaves out.
func addDefaultAccount(namespace string) {
	GinkgoHelper()
	create(&corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "default"}})
}

// create makes an object that is deleted when the spec ends.
func create(object client.Object) {
	GinkgoHelper()
	Expect(cluster.Admin.Create(context.Background(), object)).To(Succeed())
	DeferCleanup(func(ctx context.Context) error { return client.IgnoreNotFound(cluster.Admin.Delete(ctx, object)) })
}

// push makes an image of the program. The arguments, which the program ignores, give it a digest of its own.
func push(path string, args ...string) string {
	GinkgoHelper()
	reference, _ := images.Push("fn/"+path, v1.Config{Entrypoint: append([]string{program}, args...)})
	return reference
}

func newConfig(namespace string, spec configv1alpha1.FunctionConfigSpec) *configv1alpha1.FunctionConfig {
	GinkgoHelper()
	config := &configv1alpha1.FunctionConfig{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: "config-"}, Spec: spec,
	}
	create(config)
	return config
}

// awaitStatus waits until a FunctionConfig's status matches.
func awaitStatus(config *configv1alpha1.FunctionConfig, matcher OmegaMatcher) {
	GinkgoHelper()
	Eventually(func() (configv1alpha1.FunctionConfigStatus, error) {
		err := cluster.Admin.Get(context.Background(), client.ObjectKeyFromObject(config), config)
		return config.Status, err
	}).Should(matcher)
}

// pods lists those of a namespace that have some labels.
func pods(namespace string, labels client.MatchingLabels) []corev1.Pod {
	GinkgoHelper()
	list := &corev1.PodList{}
	Expect(cluster.Admin.List(context.Background(), list, client.InNamespace(namespace), labels)).To(Succeed())
	return list.Items
}

// host returns the name of the pod in which the function wrote this.
func host(stderr string) string {
	GinkgoHelper()
	match := regexp.MustCompile(`host=(\S*)`).FindStringSubmatch(stderr)
	Expect(match).NotTo(BeNil(), stderr)
	return match[1]
}

// gate is a directory at which runs of the function wait.
type gate string

func newGate() gate { return gate(GinkgoT().TempDir()) }

func (g gate) setting() string { return "gate: " + string(g) }

func (g gate) arrivals() ([]string, error) { return filepath.Glob(filepath.Join(string(g), "run-*")) }

func (g gate) open() {
	GinkgoHelper()
	Expect(os.WriteFile(filepath.Join(string(g), "open"), nil, 0o600)).To(Succeed())
}
