// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package pod

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/kubernetes"

	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/function/evaluator"
	"github.com/porch-operator/porch/internal/function/wrapper"
)

const (
	policyName    = "porch-functions"
	keySecretName = "porch-function-key"
	keyField      = "key"
)

// SharedKey reads the key from a Secret, which the first to ask creates.
func SharedKey(cluster kubernetes.Interface, namespace string) evaluator.KeySource {
	secrets := cluster.CoreV1().Secrets(namespace)
	return func(ctx context.Context) (key evaluator.Key, _ error) {
		secret, err := secrets.Get(ctx, keySecretName, metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			secret = &corev1.Secret{ObjectMeta: ourMeta(keySecretName), Data: map[string][]byte{
				keyField: evaluator.NewKeyText(),
			}}
			if secret, err = secrets.Create(ctx, secret, metav1.CreateOptions{}); apierrors.IsAlreadyExists(err) {
				secret, err = secrets.Get(ctx, keySecretName, metav1.GetOptions{})
			}
		}
		if err == nil {
			key, err = evaluator.ParseKey(secret.Data[keyField])
		}
		if err != nil {
			return key, function.Unavailable(fmt.Errorf("the Secret %s/%s: %w", namespace, keySecretName, err))
		}
		return key, nil
	}
}

func ourMeta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, Labels: ourLabels()}
}

// prepareNamespace comes before each new pod. The policy is made here and not by the install, so that no pod runs
// without it, in whichever namespace, and under OLM too.
func (r *Runtime) prepareNamespace(ctx context.Context) error {
	policy := &networkingv1.NetworkPolicy{ObjectMeta: ourMeta(policyName), Spec: networkingv1.NetworkPolicySpec{
		PodSelector: metav1.LabelSelector{MatchLabels: ourLabels()},
		PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeIngress, networkingv1.PolicyTypeEgress},
		Ingress: []networkingv1.NetworkPolicyIngressRule{
			{Ports: []networkingv1.NetworkPolicyPort{{Port: new(intstr.FromInt32(wrapper.Port))}}},
		},
	}}
	_, err := r.cluster.NetworkingV1().NetworkPolicies(r.Namespace).Create(ctx, policy, metav1.CreateOptions{})
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("creating the NetworkPolicy %s/%s: %w", r.Namespace, policyName, err)
	}
	if r.PullSecret == "" {
		return nil
	}
	if err := r.copyCredentials(ctx); err != nil {
		return fmt.Errorf("copying the registry credentials to the Secret %s/%s: %w", r.Namespace, r.PullSecret, err)
	}
	return nil
}

func (r *Runtime) copyCredentials(ctx context.Context) error {
	config, err := r.Registry.DockerConfig()
	if err != nil {
		return err
	}
	secrets := r.cluster.CoreV1().Secrets(r.Namespace)
	secret := &corev1.Secret{
		ObjectMeta: ourMeta(r.PullSecret), Type: corev1.SecretTypeDockerConfigJson,
		Data: map[string][]byte{corev1.DockerConfigJsonKey: config},
	}
	if _, err = secrets.Create(ctx, secret, metav1.CreateOptions{}); apierrors.IsAlreadyExists(err) {
		_, err = secrets.Update(ctx, secret, metav1.UpdateOptions{})
	}
	return err
}
