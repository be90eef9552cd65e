// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package certs

import (
	"bytes"
	"context"
	"fmt"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// truster is an object that tells kube-apiserver which certificates to accept from us.
// config/certificate grants access to each by name.
type truster struct {
	client.Object
}

func wantedTrusters() map[string]client.Object {
	return map[string]client.Object{
		"v1alpha1.porch.kpt.dev":                           &apiregistrationv1.APIService{},
		"packagerevision-mutating-webhook-configuration":   &admissionv1.MutatingWebhookConfiguration{},
		"packagerevision-validating-webhook-configuration": &admissionv1.ValidatingWebhookConfiguration{},
		"repository-validating-webhook-configuration":      &admissionv1.ValidatingWebhookConfiguration{},
	}
}

// awaitTrusters gives an install a moment to finish. A pod that started ahead of it would be ready, and yet not be
// trusted until its next pass.
func awaitTrusters(ctx context.Context, reader client.Reader) {
	// The pass that follows reports an error, and does without what is missing.
	_ = wait.PollUntilContextTimeout(ctx, interval/50, interval, true, func(ctx context.Context) (bool, error) {
		found, err := readTrusters(ctx, reader)
		return len(found) == len(wantedTrusters()), err
	})
}

// readTrusters leaves out those that are missing: an install makes them last, and an uninstall removes them.
func readTrusters(ctx context.Context, reader client.Reader) ([]truster, error) {
	var found []truster
	for name, object := range wantedTrusters() {
		if err := reader.Get(ctx, client.ObjectKey{Name: name}, object); err == nil {
			found = append(found, truster{object})
		} else if !apierrors.IsNotFound(err) {
			return nil, fmt.Errorf("reading %s: %w", name, err)
		}
	}
	return found, nil
}

func (t truster) bundles() (bundles []*[]byte) {
	switch object := t.Object.(type) {
	case *apiregistrationv1.APIService:
		bundles = append(bundles, &object.Spec.CABundle)
	case *admissionv1.MutatingWebhookConfiguration:
		for i := range object.Webhooks {
			bundles = append(bundles, &object.Webhooks[i].ClientConfig.CABundle)
		}
	case *admissionv1.ValidatingWebhookConfiguration:
		for i := range object.Webhooks {
			bundles = append(bundles, &object.Webhooks[i].ClientConfig.CABundle)
		}
	}
	return bundles
}

// trust brings the object's bundles up to date, and reports whether that took a write.
func (t truster) trust(
	ctx context.Context, writer client.Writer, current pair, now time.Time,
) (changed bool, err error) {
	before := t.DeepCopyObject().(client.Object)
	for _, bundle := range t.bundles() {
		wanted, err := current.bundle(*bundle, now)
		if err != nil {
			return false, err
		}
		changed = changed || !bytes.Equal(*bundle, wanted)
		*bundle = wanted
	}
	if !changed {
		return false, nil
	}
	if api, ok := t.Object.(*apiregistrationv1.APIService); ok {
		// Upstream Porch's APIService has the same name and sets this, which rules out a bundle.
		api.Spec.InsecureSkipTLSVerify = false
	}
	if err := writer.Patch(ctx, t.Object,
		client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})); err != nil {
		return false, fmt.Errorf("updating the CA bundle of %s: %w", t.GetName(), err)
	}
	return true, nil
}
