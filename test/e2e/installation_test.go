// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build e2e

package e2e

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/retry"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/porch-operator/porch/test/harness"
)

const (
	mainDeployment = "porch-controllers"
	apiServiceName = "v1alpha1.porch.kpt.dev"
	apiPort        = 4443
	webhookPort    = 9443
	checkout       = "../.."
)

// installation is the operator under test, and an administrator in its namespace.
type installation struct {
	*harness.Tenant
	image string
	// service is the name by which kube-apiserver knows the pods.
	service string
}

func findInstallation(ctx context.Context) installation {
	GinkgoHelper()
	api := &apiregistrationv1.APIService{}
	Expect(cluster.Admin.Get(ctx, client.ObjectKey{Name: apiServiceName}, api)).To(Succeed(), "run 'make deploy' first")
	service := api.Spec.Service
	found := installation{
		Tenant: &harness.Tenant{
			Cluster: cluster, Namespace: service.Namespace, Client: cluster.Admin, Ctx: context.Background(),
		},
		service: service.Name + "." + service.Namespace + ".svc",
	}
	found.image = found.deployment(mainDeployment).Spec.Template.Spec.Containers[0].Image
	return found
}

func (i installation) deployment(name string) *appsv1.Deployment {
	GinkgoHelper()
	deployment := &appsv1.Deployment{}
	Expect(i.Client.Get(i.Ctx, i.Key(name), deployment)).To(Succeed())
	return deployment
}

// pods includes those that are terminating.
func (i installation) pods(deployment string) []corev1.Pod {
	GinkgoHelper()
	pods, selector := &corev1.PodList{}, client.MatchingLabels(i.deployment(deployment).Spec.Selector.MatchLabels)
	Expect(i.Client.List(i.Ctx, pods, client.InNamespace(i.Namespace), selector)).To(Succeed())
	return pods.Items
}

// awaitRollout waits until the last old pod has gone, which is later than "kubectl rollout status" returns.
func (i installation) awaitRollout(name string) {
	GinkgoHelper()
	Eventually(func(g Gomega) {
		deployment := i.deployment(name)
		want := *deployment.Spec.Replicas
		g.Expect(deployment.Status).To(And(HaveField("ObservedGeneration", deployment.Generation),
			HaveField("UpdatedReplicas", want), HaveField("AvailableReplicas", want)))
		pods := i.pods(name)
		g.Expect(pods).To(HaveLen(int(want)))
		for _, pod := range pods {
			g.Expect(pod.DeletionTimestamp).To(BeNil())
			g.Expect(pod.Status.Conditions).
				To(ContainElement(And(HaveField("Type", corev1.PodReady), HaveField("Status", corev1.ConditionTrue))))
		}
	}).Should(Succeed(), "Deployment %s", name)
}

// reconfigure rolls out a change to the manager's container, until the spec ends.
func (i installation) reconfigure(change func(*corev1.Container)) {
	GinkgoHelper()
	roll := func(change func(*corev1.Container)) {
		Expect(retry.RetryOnConflict(retry.DefaultRetry, func() error {
			deployment := i.deployment(mainDeployment)
			change(&deployment.Spec.Template.Spec.Containers[0])
			return i.Client.Update(i.Ctx, deployment)
		})).To(Succeed())
		i.awaitRollout(mainDeployment)
	}
	original := i.deployment(mainDeployment).Spec.Template.Spec.Containers[0]
	DeferCleanup(roll, func(container *corev1.Container) { *container = original })
	roll(change)
}

// leader waits until a running pod holds the Deployment's lease, and returns its name.
func (i installation) leader(deployment string) (pod string) {
	GinkgoHelper()
	Eventually(func(g Gomega) {
		lease := &coordinationv1.Lease{}
		g.Expect(i.Client.Get(i.Ctx, i.Key(deployment), lease)).To(Succeed())
		pod, _, _ = strings.Cut(ptr.Deref(lease.Spec.HolderIdentity, ""), "_")
		g.Expect(i.pods(deployment)).To(ContainElement(HaveField("Name", pod)))
	}).Should(Succeed())
	return pod
}

// forward opens a port of a pod on loopback, until the spec ends.
func (i installation) forward(pod string, port int) (address string) {
	GinkgoHelper()
	address, stop := i.tunnel(pod, port)
	DeferCleanup(stop)
	return address
}

// tunnel is good for one connection: kubectl exits when the pod resets one, as closing TLS often makes it do.
func (i installation) tunnel(pod string, port int) (address string, stop func()) {
	GinkgoHelper()
	cmd := i.KubectlCommand("port-forward", "--address=127.0.0.1", "pod/"+pod, fmt.Sprintf(":%d", port))
	cmd.Stderr = GinkgoWriter
	out, err := cmd.StdoutPipe()
	Expect(err).NotTo(HaveOccurred())
	Expect(cmd.Start()).To(Succeed())
	_, err = fmt.Fscanf(bufio.NewReader(out), "Forwarding from %s", &address)
	Expect(err).NotTo(HaveOccurred())
	return address, func() { _, _ = cmd.Process.Kill(), cmd.Wait() }
}

// make runs a target in the checkout, for this install's image.
func (i installation) make(args ...string) {
	GinkgoHelper()
	run(exec.Command("make",
		slices.Concat([]string{"-C", checkout, "IMG=" + i.image, "NAMESPACE=" + i.Namespace}, args)...))
}

func run(cmd *exec.Cmd) {
	GinkgoHelper()
	cmd.Env = append(os.Environ(), "KUBECONFIG="+cluster.Kubeconfig, "KUBECTL="+cluster.Kubectl)
	out, err := cmd.CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), "%s:\n%s", cmd, out)
}

func (i installation) printState() {
	for _, args := range [][]string{
		{"get", "pods,leases,endpointslices", "-o", "wide"},
		{"get", "apiservice", apiServiceName},
		{"logs", "-l", "app.kubernetes.io/component=manager", "--prefix", "--tail=40"},
	} {
		out, err := i.TryKubectl("", args...)
		GinkgoWriter.Println(out, err)
	}
}
