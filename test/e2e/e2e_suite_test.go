// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build e2e

// Package e2e tests the install in the cluster that KUBECONFIG names. See CONTRIBUTING.md.
package e2e

import (
	"cmp"
	"context"
	"net"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/clientcmd"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	configv1alpha2 "github.com/porch-operator/porch/api/config/v1alpha2"
	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/sandbox"
	"github.com/porch-operator/porch/internal/sandbox/gitserver"
	"github.com/porch-operator/porch/test/harness"
)

var (
	cluster *harness.Cluster
	porch   installation
	// hostAddress is where pods reach this process.
	hostAddress string
	// inUse means that the cluster had Repositories before the suite began.
	inUse   bool
	tenants []string
)

func TestInstall(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(3 * time.Minute)
	SetDefaultEventuallyPollingInterval(200 * time.Millisecond)
	RunSpecs(t, "Install")
}

var _ = BeforeSuite(func(ctx context.Context) {
	logf.SetLogger(GinkgoLogr)
	connect()
	porch = findInstallation(ctx)
	porch.awaitRollout(mainDeployment)

	repositories := &configv1alpha1.RepositoryList{}
	Expect(cluster.Admin.List(ctx, repositories)).To(Succeed())
	inUse = len(repositories.Items) > 0

	if hostAddress = os.Getenv("E2E_HOST_ADDRESS"); hostAddress == "" {
		hostAddress = addressTowardsNodes(ctx)
	}
	var err error
	cluster.Git, err = gitserver.Start(gitserver.Options{
		Root: GinkgoT().TempDir(), Addr: net.JoinHostPort(hostAddress, "0"),
	})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(cluster.Git.Close)
})

// An APIService that is down, or a finalizer that nobody releases, would hold these.
var _ = AfterSuite(func(ctx context.Context) {
	for _, name := range tenants {
		Eventually(cluster.Admin.Get).WithArguments(ctx, client.ObjectKey{Name: name}, &corev1.Namespace{}).
			Should(MatchError(apierrors.IsNotFound, "IsNotFound"), "Namespace %s", name)
	}
})

var _ = JustAfterEach(func() {
	if CurrentSpecReport().Failed() {
		porch.printState()
	}
})

// connect gives the harness a real cluster in place of a sandbox.
func connect() {
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(clientcmd.NewDefaultClientConfigLoadingRules(),
		nil)
	config, err := loader.ClientConfig()
	Expect(err).NotTo(HaveOccurred())
	config.QPS = -1
	// A copy, so that a change of context during the run cannot lead kubectl elsewhere.
	raw, err := loader.RawConfig()
	Expect(err).NotTo(HaveOccurred())
	kubeconfig := filepath.Join(GinkgoT().TempDir(), "kubeconfig")
	Expect(clientcmd.WriteToFile(raw, kubeconfig)).To(Succeed())

	cluster = &harness.Cluster{
		Sandbox: &sandbox.Sandbox{
			Config: config, Kubeconfig: kubeconfig, Kubectl: cmp.Or(os.Getenv("KUBECTL"), "kubectl"),
		},
		Scheme: runtime.NewScheme(),
	}
	builder := runtime.NewSchemeBuilder(clientscheme.AddToScheme, apiextensionsv1.AddToScheme,
		apiregistrationv1.AddToScheme,
		configv1alpha1.AddToScheme, configv1alpha2.AddToScheme, porchv1alpha1.AddToScheme, porchv1alpha2.AddToScheme)
	Expect(builder.AddToScheme(cluster.Scheme)).To(Succeed())
	cluster.Admin = cluster.NewClient(config)
}

// addressTowardsNodes asks the routing table. Dialling UDP sends nothing.
func addressTowardsNodes(ctx context.Context) string {
	nodes := &corev1.NodeList{}
	Expect(cluster.Admin.List(ctx, nodes, client.Limit(1))).To(Succeed())
	Expect(nodes.Items).NotTo(BeEmpty())
	addresses := nodes.Items[0].Status.Addresses
	internal := slices.IndexFunc(addresses, func(a corev1.NodeAddress) bool { return a.Type == corev1.NodeInternalIP })
	Expect(internal).NotTo(Equal(-1), "the node has no internal address; set E2E_HOST_ADDRESS")
	conn, err := net.Dial("udp", net.JoinHostPort(addresses[internal].Address, "9"))
	Expect(err).NotTo(HaveOccurred(), "set E2E_HOST_ADDRESS")
	Expect(conn.Close()).To(Succeed())
	return conn.LocalAddr().(*net.UDPAddr).IP.String()
}

// newTenant makes a namespace that is deleted when the spec ends.
func newTenant() *harness.Tenant {
	GinkgoHelper()
	tenant := cluster.NewTenant()
	tenants = append(tenants, tenant.Namespace)
	DeferCleanup(func(ctx context.Context) error {
		return cluster.Admin.Delete(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: tenant.Namespace}})
	})
	return tenant
}
