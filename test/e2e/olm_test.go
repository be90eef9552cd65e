// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build e2e

package e2e

import (
	"fmt"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/crds"
	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	certutil "k8s.io/client-go/util/cert"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/porch-operator/porch/test/harness"
)

const (
	olmService = mainDeployment + "-service"
	// openShiftUID is one that the image does not know.
	openShiftUID = 1000690000
)

// standInOLM makes what OLM would make of the bundle. It is no OLM: nothing acts on the objects afterwards.
type standInOLM struct {
	*harness.Tenant
	csv *olm.ClusterServiceVersion
}

// newStandInOLM adds OLM's CRDs and a namespace, until the container ends.
func newStandInOLM() standInOLM {
	GinkgoHelper()
	o := standInOLM{Tenant: newTenant(), csv: readCSV()}
	o.Kubectl("label", "namespace", o.Namespace, "pod-security.kubernetes.io/enforce=restricted")
	for _, crd := range []client.Object{crds.Subscription().DeepCopy(), crds.ClusterServiceVersion().DeepCopy()} {
		o.create(crd)
		DeferCleanup(o.Kubectl, "delete", "crd", crd.GetName())
	}
	return o
}

func (o standInOLM) create(objects ...client.Object) {
	GinkgoHelper()
	for _, object := range objects {
		Expect(o.Client.Create(o.Ctx, object)).To(Succeed())
	}
}

// owned is the metadata of what OLM keeps track of by a label.
func (o standInOLM) owned(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, Labels: map[string]string{"olm.owner": o.csv.Name}}
}

func (o standInOLM) install(image string) {
	GinkgoHelper()
	o.Kubectl("create", "-f", filepath.Dir(csvPath))
	for name, operator := range map[string]string{"any-name": "porch-operator", "other": "other-operator"} {
		apply(o.Tenant, fmt.Sprintf(
			`{"apiVersion": "operators.coreos.com/v1alpha1", "kind": "Subscription", "metadata": {"name": %q},
			"spec": {"name": %q, "source": "catalog", "sourceNamespace": "olm"}}`, name, operator))
	}
	cert, key, err := certutil.GenerateSelfSignedCertKey(olmService+"."+o.Namespace+".svc", nil, nil)
	Expect(err).NotTo(HaveOccurred())
	o.create(&corev1.Secret{
		ObjectMeta: o.Meta(olmService), Data: map[string][]byte{corev1.TLSCertKey: cert, corev1.TLSPrivateKeyKey: key},
	})
	o.grant()
	o.deploy(image)
	o.expose(cert)
}

// grant gives the manager the rules of the ClusterServiceVersion, and the role that OLM adds for an APIService.
func (o standInOLM) grant() {
	GinkgoHelper()
	strategy := o.csv.Spec.InstallStrategy.StrategySpec
	account := strategy.Permissions[0].ServiceAccountName
	subjects := []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: o.Namespace, Name: account}}
	namespace := &corev1.Namespace{}
	Expect(o.Client.Get(o.Ctx, client.ObjectKey{Name: o.Namespace}, namespace)).To(Succeed())
	withNamespace := func(name string) metav1.ObjectMeta {
		owner := metav1.OwnerReference{APIVersion: "v1", Kind: "Namespace", Name: namespace.Name, UID: namespace.UID}
		return metav1.ObjectMeta{Name: name, OwnerReferences: []metav1.OwnerReference{owner}}
	}
	role := func(kind, name string) rbacv1.RoleRef { return rbacv1.RoleRef{Kind: kind, Name: name} }
	o.create(
		&corev1.ServiceAccount{ObjectMeta: o.Meta(account)},
		&rbacv1.Role{ObjectMeta: o.Meta(account), Rules: strategy.Permissions[0].Rules},
		&rbacv1.RoleBinding{ObjectMeta: o.Meta(account), Subjects: subjects, RoleRef: role("Role", account)},
		&rbacv1.ClusterRole{ObjectMeta: withNamespace(o.Namespace), Rules: strategy.ClusterPermissions[0].Rules},
		&rbacv1.ClusterRoleBinding{
			ObjectMeta: withNamespace(o.Namespace), Subjects: subjects, RoleRef: role("ClusterRole", o.Namespace),
		},
		&rbacv1.ClusterRoleBinding{ObjectMeta: withNamespace(o.Namespace + "-auth"), Subjects: subjects,
			RoleRef: role("ClusterRole", "system:auth-delegator")},
	)
}

func (o standInOLM) deploy(image string) {
	GinkgoHelper()
	wanted := o.csv.Spec.InstallStrategy.StrategySpec.DeploymentSpecs[0]
	deployment := &appsv1.Deployment{ObjectMeta: o.Meta(wanted.Name), Spec: *wanted.Spec.DeepCopy()}
	deployment.Labels = wanted.Label
	pod := &deployment.Spec.Template.Spec
	pod.SecurityContext.RunAsUser, pod.SecurityContext.RunAsGroup = new(int64(openShiftUID)), new(int64(0))
	const volume = "webhook-cert"
	pod.Volumes = append(pod.Volumes, corev1.Volume{
		Name: volume, VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: olmService}},
	})
	manager := &pod.Containers[0]
	manager.Image = image
	manager.VolumeMounts = append(manager.VolumeMounts, corev1.VolumeMount{
		Name: volume, MountPath: "/tmp/k8s-webhook-server/serving-certs",
	})
	o.create(deployment)
}

// expose puts the API and the webhooks on one Service.
func (o standInOLM) expose(caBundle []byte) {
	GinkgoHelper()
	api, hooks := o.csv.Spec.APIServiceDefinitions.Owned[0], o.csv.Spec.WebhookDefinitions
	o.create(&corev1.Service{ObjectMeta: o.Meta(olmService), Spec: corev1.ServiceSpec{
		Selector: o.csv.Spec.InstallStrategy.StrategySpec.DeploymentSpecs[0].Spec.Selector.MatchLabels,
		Ports: []corev1.ServicePort{
			{Name: "api", Port: api.ContainerPort},
			{Name: "webhooks", Port: hooks[0].ContainerPort, TargetPort: *hooks[0].TargetPort},
		},
	}}, &apiregistrationv1.APIService{ObjectMeta: o.owned(api.GetName()), Spec: apiregistrationv1.APIServiceSpec{
		Group: api.Group, Version: api.Version, GroupPriorityMinimum: 2000, VersionPriority: 15, CABundle: caBundle,
		Service: &apiregistrationv1.ServiceReference{
			Namespace: o.Namespace, Name: olmService, Port: &api.ContainerPort,
		},
	}})
	for _, hook := range hooks {
		if hook.Type == olm.MutatingAdmissionWebhook {
			o.create(&admissionv1.MutatingWebhookConfiguration{
				ObjectMeta: o.owned(hook.GenerateName),
				Webhooks:   []admissionv1.MutatingWebhook{hook.GetMutatingWebhook(o.Namespace, nil, caBundle)},
			})
		} else {
			o.create(&admissionv1.ValidatingWebhookConfiguration{
				ObjectMeta: o.owned(hook.GenerateName),
				Webhooks:   []admissionv1.ValidatingWebhook{hook.GetValidatingWebhook(o.Namespace, nil, caBundle)},
			})
		}
	}
}
