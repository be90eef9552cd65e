// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package harness

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Tenant is one user in one namespace.
type Tenant struct {
	Cluster   *Cluster
	Namespace string
	// Client acts as the user.
	Client client.WithWatch
	// Ctx ends with the spec.
	Ctx context.Context

	// user is empty for the administrator.
	user string
}

// NewTenant makes a namespace, and returns its administrator.
func (c *Cluster) NewTenant() *Tenant {
	GinkgoHelper()
	ctx, cancel := context.WithCancel(context.Background())
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "team-"}}
	Expect(c.Admin.Create(ctx, namespace)).To(Succeed())
	DeferCleanup(func() {
		cancel()
		if CurrentSpecReport().Failed() {
			c.printLogs(namespace.Name)
		}
	})
	return &Tenant{Cluster: c, Namespace: namespace.Name, Client: c.Admin, Ctx: ctx}
}

// As binds ClusterRoles to a user in this namespace, and returns the user once the bindings hold.
func (t *Tenant) As(user string, clusterRoles ...string) *Tenant {
	GinkgoHelper()
	for _, role := range clusterRoles {
		Expect(t.Cluster.Admin.Create(t.Ctx, &rbacv1.RoleBinding{
			ObjectMeta: metav1.ObjectMeta{Namespace: t.Namespace, GenerateName: role + "-"},
			RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: role},
			Subjects:   []rbacv1.Subject{{APIGroup: rbacv1.GroupName, Kind: rbacv1.UserKind, Name: user}},
		})).To(Succeed())
	}
	config := rest.CopyConfig(t.Cluster.Config)
	config.Impersonate.UserName = user
	other := *t
	other.user, other.Client = user, t.Cluster.NewClient(config)
	for _, role := range clusterRoles {
		other.awaitRole(role)
	}
	return &other
}

// awaitRole waits for the authorizer, which learns of a binding through a watch.
func (t *Tenant) awaitRole(name string) {
	GinkgoHelper()
	Eventually(func(g Gomega) {
		role := &rbacv1.ClusterRole{}
		g.Expect(t.Cluster.Admin.Get(t.Ctx, client.ObjectKey{Name: name}, role)).To(Succeed())
		g.Expect(role.Rules).NotTo(BeEmpty())
		review := &authorizationv1.SelfSubjectRulesReview{}
		review.Spec.Namespace = t.Namespace
		g.Expect(t.Client.Create(t.Ctx, review)).To(Succeed())
		for _, rule := range role.Rules {
			g.Expect(review.Status.ResourceRules).To(ContainElement(And(
				HaveField("Resources", rule.Resources), HaveField("Verbs", rule.Verbs))))
		}
	}).Should(Succeed())
}

// Key is the key of an object in this namespace.
func (t *Tenant) Key(name string) client.ObjectKey {
	return client.ObjectKey{Namespace: t.Namespace, Name: name}
}

// Meta is the metadata of an object in this namespace.
func (t *Tenant) Meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: t.Namespace, Name: name}
}

// MergePatch applies JSON to an object, and reads the result into it.
func (t *Tenant) MergePatch(object client.Object, patch string) error {
	return t.Client.Patch(t.Ctx, object, client.RawPatch(types.MergePatchType, []byte(patch)))
}

// Events returns the messages of the events about an object.
func (t *Tenant) Events(name string) []string {
	GinkgoHelper()
	events := &corev1.EventList{}
	about := client.MatchingFields{"involvedObject.name": name}
	Expect(t.Cluster.Admin.List(t.Ctx, events, client.InNamespace(t.Namespace), about)).To(Succeed())
	messages := make([]string, 0, len(events.Items))
	for _, event := range events.Items {
		messages = append(messages, event.Reason+": "+event.Message)
	}
	return messages
}

// Kubectl runs kubectl as the user, and returns what it printed.
func (t *Tenant) Kubectl(args ...string) string {
	GinkgoHelper()
	out, err := t.TryKubectl("", args...)
	Expect(err).NotTo(HaveOccurred())
	return out
}

// TryKubectl is Kubectl with a standard input. Its error holds kubectl's complaint.
func (t *Tenant) TryKubectl(input string, args ...string) (string, error) {
	cmd := t.KubectlCommand(args...)
	var stderr strings.Builder
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("kubectl %s: %w: %s", strings.Join(args, " "), err, stderr.String())
	}
	return string(out), err
}

// KubectlCommand is the command that Kubectl runs.
func (t *Tenant) KubectlCommand(args ...string) *exec.Cmd {
	c := t.Cluster
	cache := filepath.Join(filepath.Dir(c.Kubeconfig), "kubectl-cache")
	common := []string{"--kubeconfig", c.Kubeconfig, "--cache-dir", cache, "--namespace", t.Namespace, "--as", t.user}
	return exec.CommandContext(t.Ctx, c.Kubectl, slices.Concat(common, args)...)
}
