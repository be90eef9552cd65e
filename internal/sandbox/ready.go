// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/openapi"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"sigs.k8s.io/yaml"
)

const (
	pollInterval   = 100 * time.Millisecond
	checkTimeout   = 15 * time.Second
	reportInterval = 15 * time.Second
	readyTimeout   = 3 * time.Minute

	porchGroup = "porch.kpt.dev"
	// probeName is the name of the objects by which the sandbox tests its own parts. None of them stays.
	probeName = "porch-sandbox-probe"
)

var (
	repositories = schema.GroupVersionResource{
		Group: "config." + porchGroup, Version: "v1alpha1", Resource: "repositories",
	}
	revisions = schema.GroupVersionResource{Group: porchGroup, Version: "v1alpha2", Resource: "packagerevisions"}
	contents  = schema.GroupVersionResource{
		Group: porchGroup, Version: "v1alpha1", Resource: "packagerevisionresources",
	}
)

// await polls until a check passes. It gives up at once if the process or the sandbox ends.
func (s *Sandbox) await(ctx context.Context, p *process, goal string, check func(context.Context) error) error {
	deadline, report := time.After(readyTimeout), time.Tick(reportInterval)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	for _, alive := range []context.Context{p.running, s.life} {
		defer context.AfterFunc(alive, func() { cancel(context.Cause(alive)) })()
	}
	for {
		attempt, done := context.WithTimeout(ctx, checkTimeout)
		err := check(attempt)
		done()
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("waiting for %s to %s: %w", p.name, goal, context.Cause(ctx))
		case <-deadline:
			return fmt.Errorf("%s did not %s within %s: %w\n%s", p.name, goal, readyTimeout, err, p.logTail())
		case <-report:
			s.log.Printf("Still waiting for %s to %s: %v", p.name, goal, err)
		case <-time.After(pollInterval):
		}
	}
}

// probe asks what a kubelet would.
func (m *Manager) probe(ctx context.Context) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, m.health.http()+"/readyz", nil)
	if err != nil {
		return err
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	_ = response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s says %s", request.URL, response.Status)
	}
	return errors.Join(m.api.listening(ctx), m.webhooks.listening(ctx))
}

func (s *Sandbox) crdsServed(ctx context.Context) error {
	return s.served(ctx, repositories, revisions)
}

// served checks that resources are in the discovery and OpenAPI documents that kubectl reads, and can be listed.
func (s *Sandbox) served(ctx context.Context, resources ...schema.GroupVersionResource) error {
	client := discovery.NewDiscoveryClient(s.kube.Discovery().RESTClient())
	_, discovered, _, err := client.GroupsAndMaybeResourcesWithContext(ctx)
	if err != nil {
		return err
	}
	schemas, err := openapi.NewClientWithContext(client.RESTClient()).PathsWithContext(ctx)
	if err != nil {
		return err
	}
	for _, resource := range resources {
		list := discovered[resource.GroupVersion()]
		if list == nil || !slices.ContainsFunc(list.APIResources, func(r metav1.APIResource) bool {
			return r.Name == resource.Resource
		}) {
			return fmt.Errorf("discovery lacks %s", resource.GroupResource())
		}
		if schemas["apis/"+resource.GroupVersion().String()] == nil {
			return fmt.Errorf("OpenAPI lacks %s", resource.GroupVersion())
		}
		if _, err := s.dynamic.Resource(resource).Namespace(namespace).List(ctx, metav1.ListOptions{
			Limit: 1,
		}); err != nil {
			return fmt.Errorf("list %s: %w", resource.GroupResource(), err)
		}
	}
	return nil
}

func (s *Sandbox) apiServiceAnswers(ctx context.Context) error {
	err := s.served(ctx, contents)
	if err == nil {
		return nil
	}
	// kube-apiserver backs off from an APIService that was down. In a cluster, a change to
	// the endpoints makes it look again; here a change to the APIService has to.
	nudge := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%q}}}`, probeName, uuid.NewUUID())
	_, nudgeErr := s.dynamic.Resource(apiregistrationv1.SchemeGroupVersion.WithResource("apiservices")).
		Patch(ctx, apiServiceName, types.MergePatchType, nudge, metav1.PatchOptions{})
	return errors.Join(err, nudgeErr)
}

// webhooksAnswer sends each kind through admission. A denial is as good an answer as any.
func (s *Sandbox) webhooksAnswer(ctx context.Context) error {
	return errors.Join(
		s.dryRun(ctx, repositories, `{kind: Repository, spec: {type: git, git: {repo: "`+s.Git.URL+"/"+
			probeName+`.git"}}}`),
		s.dryRun(ctx, revisions, `{kind: PackageRevision, spec: {repository: `+probeName+
			`, packageName: probe, workspaceName: probe, lifecycle: Draft}}`),
	)
}

func (s *Sandbox) dryRun(ctx context.Context, resource schema.GroupVersionResource, manifest string) error {
	object := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(manifest), object); err != nil {
		return err
	}
	object.SetAPIVersion(resource.GroupVersion().String())
	object.SetName(probeName)
	_, err := s.dynamic.Resource(resource).Namespace(namespace).
		Create(ctx, object, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	if apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) {
		return nil
	}
	return err
}

// rolesAggregated checks that Kubernetes' own roles have taken in ours.
func (s *Sandbox) rolesAggregated(ctx context.Context) error {
	for name, verb := range map[string]string{"view": "get", "edit": "create", "admin": "create"} {
		role, err := s.kube.RbacV1().ClusterRoles().Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(role.Rules, func(rule rbacv1.PolicyRule) bool {
			return slices.Contains(rule.Resources, revisions.Resource) && slices.Contains(rule.Verbs, verb)
		}) {
			return fmt.Errorf("ClusterRole %s cannot %s %s", name, verb, revisions.Resource)
		}
	}
	return nil
}

// plantOrphan makes an object whose owners, one of each of our kinds, don't exist. The garbage
// collector deletes it only after it has learnt of both kinds and filled its caches.
func (s *Sandbox) plantOrphan(ctx context.Context) error {
	orphan := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: probeName, OwnerReferences: []metav1.OwnerReference{
		{APIVersion: repositories.GroupVersion().String(), Kind: "Repository", Name: probeName, UID: uuid.NewUUID()},
		{APIVersion: revisions.GroupVersion().String(), Kind: "PackageRevision", Name: probeName, UID: uuid.NewUUID()},
	}}}
	_, err := s.kube.CoreV1().ConfigMaps(namespace).Create(ctx, orphan, metav1.CreateOptions{})
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("test the garbage collector: %w", err)
	}
	return nil
}

func (s *Sandbox) orphanCollected(ctx context.Context) error {
	_, err := s.kube.CoreV1().ConfigMaps(namespace).Get(ctx, probeName, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		return nil
	case err == nil:
		return fmt.Errorf("ConfigMap %s/%s outlives its owners", namespace, probeName)
	}
	return err
}
