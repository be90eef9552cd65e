// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubeversion "k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/util/cert"

	"github.com/porch-operator/porch/internal/version"
)

const (
	apiServiceName = "v1alpha1.porch.kpt.dev"
	// certificateNotice is well within the four months before its end at which the operator renews its own.
	certificateNotice = 14 * 24 * time.Hour

	reinstall = "Apply the install's manifests again."
)

// webhookNames are the same in every install, which those of their configurations are not.
var webhookNames = []string{
	"mpackagerevision.porch.kpt.dev", "mvariants.porch.kpt.dev", "vpackagerevision.porch.kpt.dev",
	"vrepository.porch.kpt.dev",
}

// cluster reports whether there is any point in going on.
func (c *checker) cluster(ctx context.Context) bool {
	const part = "cluster"
	info, err := read[kubeversion.Info](ctx, c.get("/version"))
	if err == nil {
		// The version is public, and this is not.
		err = c.get("/api").Do(ctx).Error()
	}
	if err != nil {
		c.add(fault, part, "Check your kubeconfig's context and login, as with `kubectl version`.", "%v", err)
		return false
	}
	c.ok(part, "Kubernetes %s", info.GitVersion)
	return true
}

type apiService struct {
	Spec struct {
		Service               struct{ Namespace string }
		CABundle              []byte
		InsecureSkipTLSVerify bool
	}
	Status struct{ Conditions []metav1.Condition }
}

// api reports whether the aggregated API answers.
func (c *checker) api(ctx context.Context) bool {
	const part = "APIService"
	service, readErr := read[apiService](ctx, c.get("/apis/apiregistration.k8s.io/v1/apiservices/"+apiServiceName))
	if readErr == nil {
		c.system = cmp.Or(service.Spec.Service.Namespace, c.system)
		if !service.Spec.InsecureSkipTLSVerify {
			c.bundles["the APIService"] = service.Spec.CABundle
		}
	}
	found, err := c.build(ctx)
	switch {
	case errors.Is(err, errNoVersion):
		c.add(warning, "version", "Install the release that this porchctl is from.", "%v", err)
		err = nil
	case err != nil:
		c.add(warning, "version", "", "unknown, since the server does not answer; porchctl is %s", version.String())
	case found.version != version.String():
		c.add(warning, "version", "Use the porchctl of the server's release.", "the server is %s, and porchctl is %s",
			found.version, version.String())
	default:
		c.ok("version", "the server and porchctl are %s", found.version)
	}
	switch {
	case err == nil:
		c.ok(part, "%s answers", apiServiceName)
	case apierrors.IsNotFound(err):
		c.add(fault, part, reinstall, "%s is not registered", apiServiceName)
	default:
		cause := err.Error()
		for _, condition := range service.Status.Conditions {
			if condition.Status != metav1.ConditionTrue {
				cause = condition.Reason + ": " + condition.Message
			}
		}
		c.add(fault, part, c.reachCure("4443"), "%s does not answer: %s", apiServiceName, cause)
	}
	if apierrors.IsForbidden(readErr) {
		c.failed(part, "read the APIService", readErr)
	}
	return err == nil
}

func (c *checker) reachCure(port string) string {
	return fmt.Sprintf("See that a manager in %s is ready, that kube-apiserver can reach its port %s, and that "+
		"nothing overwrites the caBundle.", c.system, port)
}

// configuration is one of webhooks, of either kind.
type configuration struct {
	Webhooks []struct {
		Name         string
		ClientConfig admissionv1.WebhookClientConfig
	}
}

func (c *checker) webhooks(ctx context.Context) {
	const part, api = "webhooks", "/apis/admissionregistration.k8s.io/v1/"
	mutating, err := list[configuration](ctx, c.server, api+"mutatingwebhookconfigurations", "")
	validating, secondErr := list[configuration](ctx, c.server, api+"validatingwebhookconfigurations", "")
	if !c.failed(part, "list the webhook configurations", cmp.Or(err, secondErr)) {
		missing := slices.Clone(webhookNames)
		for _, found := range slices.Concat(mutating, validating) {
			for _, hook := range found.Webhooks {
				if slices.Contains(webhookNames, hook.Name) {
					c.bundles[hook.Name] = hook.ClientConfig.CABundle
					missing = slices.DeleteFunc(missing, func(name string) bool { return name == hook.Name })
				}
			}
		}
		if len(missing) > 0 {
			c.add(fault, part, reinstall, "not registered: %s", strings.Join(missing, ", "))
			return
		}
	}
	const probe = `{"apiVersion": "porch.kpt.dev/v1alpha2", "kind": "PackageRevision", "metadata": {"name": "check"},
		"spec": {"repository": "porchctl-check", "packageName": "check", "workspaceName": "v1", "lifecycle": "Draft"}}`
	err = c.rest.Post().AbsPath(in(revisionAPI, c.namespace, "packagerevisions")).Param("dryRun", metav1.DryRunAll).
		SetHeader("Content-Type", "application/json").Body([]byte(probe)).MaxRetries(0).Do(ctx).Error()
	// Only the words tell a webhook's refusal, which is an answer, from that of RBAC.
	switch {
	case err == nil, apierrors.IsAlreadyExists(err), strings.Contains(err.Error(), `.porch.kpt.dev" denied`):
		c.ok(part, "they answer a dry run")
	case apierrors.IsInternalError(err), apierrors.IsTimeout(err), errors.Is(err, context.DeadlineExceeded):
		c.add(fault, part, c.reachCure("9443"), "%v", err)
	case apierrors.IsForbidden(err):
		c.failed(part, "create a PackageRevision in "+c.namespace+", as a dry run that tries them", err)
	default:
		c.add(warning, part, "", "a dry run in %s did not reach them: %v", c.namespace, err)
	}
}

// certificate goes by what kube-apiserver trusts, so that no Secret need be read.
func (c *checker) certificate() {
	const part = "certificate"
	cure := fmt.Sprintf("Delete the Secret porch-serving-cert in %s to have it made again, or renew your own. "+
		"Have a GitOps tool ignore the caBundle fields.", c.system)
	var soonest time.Time
	for _, name := range slices.Sorted(maps.Keys(c.bundles)) {
		trusted, err := cert.ParseCertsPEM(c.bundles[name])
		if err != nil {
			c.add(fault, part, cure, "%s has no certificate in its caBundle", name)
			return
		}
		// A bundle keeps the old certificate beside the new one for a while.
		var end time.Time
		for _, one := range trusted {
			if one.NotAfter.After(end) {
				end = one.NotAfter
			}
		}
		if soonest.IsZero() || end.Before(soonest) {
			soonest = end
		}
	}
	switch left, day := soonest.Sub(c.now()), soonest.UTC().Format(time.DateOnly); {
	case len(c.bundles) == 0:
		if c.count(unseen) > 0 {
			c.add(unseen, part, "", "you may not read the APIService or the webhook configurations, which hold it")
		}
	case left <= 0:
		c.add(fault, part, cure, "it expired on %s", day)
	case left < certificateNotice:
		c.add(warning, part, cure, "it expires on %s", day)
	default:
		c.ok(part, "trusted until %s", day)
	}
}
