// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/revision"
)

// request is an annotation that the server removes once it has done what that asks.
type request struct {
	key, value string
	// lifecycle is a state to go to with it, or empty.
	lifecycle porchv1alpha2.Lifecycle
	dryRun    bool
}

// Accept accepts these findings, and no other that has come since they were read.
func (c *Client) Accept(
	ctx context.Context, rev *Revision, findings []porchv1alpha2.Finding, dryRun bool,
) (*Revision, error) {
	ids := make([]string, len(findings))
	for i, found := range findings {
		ids[i] = found.ID
	}
	const key = porchv1alpha2.AcknowledgeConflictsAnnotation
	return rev.api.request(ctx, rev, request{key: key, value: strings.Join(ids, ","), dryRun: dryRun})
}

// Rebase makes a revision a draft that is level with the branch. how is RebaseMerge or RebaseDiscard.
func (c *Client) Rebase(ctx context.Context, rev *Revision, how string) (*Revision, error) {
	asked := request{key: porchv1alpha2.RebaseAnnotation, value: how, lifecycle: porchv1alpha2.LifecycleDraft}
	return rev.api.request(ctx, rev, asked)
}

// send fails with a conflict if the revision has changed since it was read. It puts the server's answer into object.
func (r request) send(ctx context.Context, c *Client, object client.Object) error {
	var patch struct {
		Metadata struct {
			ResourceVersion string            `json:"resourceVersion"`
			Annotations     map[string]string `json:"annotations"`
		} `json:"metadata"`
		Spec struct {
			Lifecycle porchv1alpha2.Lifecycle `json:"lifecycle"`
		} `json:"spec,omitzero"`
	}
	patch.Metadata.ResourceVersion = object.GetResourceVersion()
	patch.Metadata.Annotations, patch.Spec.Lifecycle = map[string]string{r.key: r.value}, r.lifecycle
	data, _ := json.Marshal(patch) // strings always encode
	options := &client.PatchOptions{DryRun: Move{DryRun: r.dryRun}.options().DryRun}
	return c.Kube.Patch(ctx, object, client.RawPatch(types.MergePatchType, data), options)
}

func (a v1alpha1API) request(ctx context.Context, rev *Revision, request request) (*Revision, error) {
	object := rev.object.(*porchv1alpha1.PackageRevision).DeepCopy()
	return a.result(object, request.send(ctx, a.c, object))
}

// stuckReasons say that the controller cannot get to a request.
var stuckReasons = []string{porchv1alpha2.ReasonFailed, porchv1alpha2.ReasonSuspended, porchv1alpha2.ReasonNotMigrated}

func hasRequest(object *porchv1alpha2.PackageRevision) bool {
	return object.Annotations[porchv1alpha2.RebaseAnnotation] != "" || len(revision.Acceptances(object)) > 0
}

func (a v1alpha2API) request(ctx context.Context, rev *Revision, request request) (*Revision, error) {
	object := rev.object.(*porchv1alpha2.PackageRevision).DeepCopy()
	if err := request.send(ctx, a.c, object); err != nil || request.dryRun || !a.c.Wait {
		return a.result(object, err)
	}
	object, err := await(ctx, a.c, object, &porchv1alpha2.PackageRevisionList{}, pendingWork)
	if err != nil {
		return nil, err
	}
	if hasRequest(object) {
		failure := errors.New(revision.Condition(object, porchv1alpha2.ConditionReady).Message)
		if request.key != porchv1alpha2.RebaseAnnotation {
			return nil, fmt.Errorf("%w; the request stays in effect", failure)
		}
		// Left there, it would change the draft at some later time.
		withdrawal := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:null}}}`, request.key)
		return nil, errors.Join(failure, a.c.Kube.Patch(ctx, object, client.RawPatch(types.MergePatchType, withdrawal)))
	}
	// The annotation goes a moment before the status tells of the result.
	stale, err := a.staleAfter(ctx, rev, request)
	if err != nil {
		return nil, err
	}
	list := &porchv1alpha2.PackageRevisionList{}
	return a.result(await(ctx, a.c, object, list, func(object *porchv1alpha2.PackageRevision) string {
		if stale(a.convert(object)) {
			return notActedOn
		}
		return pendingWork(object)
	}))
}

// staleAfter returns the test for a status from before a request that has been carried out.
func (a v1alpha2API) staleAfter(ctx context.Context, before *Revision, done request) (func(*Revision) bool, error) {
	if done.key == porchv1alpha2.AcknowledgeConflictsAnnotation {
		waits := func(f porchv1alpha2.Finding) bool { return f.AcceptedBy == "" && strings.Contains(done.value, f.ID) }
		return func(now *Revision) bool { return slices.ContainsFunc(now.Findings, waits) }, nil
	}
	// A draft's files have their commit as their version.
	stored, err := a.c.Read(ctx, before.Name)
	return func(now *Revision) bool {
		return stored.ResourceVersion != before.Commit && now.Commit == before.Commit
	}, err
}
