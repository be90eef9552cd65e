// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package prr

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	"github.com/porch-operator/porch/internal/revision/access"
	"github.com/porch-operator/porch/internal/revision/lookup"
)

// report is a subresource that says something about a revision, and can only be read.
type report struct {
	locator *lookup.Locator
	empty   runtime.Object
	make    func(ctx context.Context, found lookup.Found, named metav1.ObjectMeta) (runtime.Object, error)
}

func (s *storage) reports() map[string]rest.Storage {
	const prefix = "packagerevisionresources/"
	return map[string]rest.Storage{
		prefix + porchv1alpha1.LogSubresource:    &report{s.locator, &porchv1alpha1.PackageRevisionLog{}, logOf},
		prefix + porchv1alpha1.ChartsSubresource: &report{s.locator, &porchv1alpha1.PackageRevisionCharts{}, s.charts},
	}
}

func (r *report) New() runtime.Object { return r.empty.DeepCopyObject() }
func (*report) Destroy()              {}

// Get implements rest.Getter.
func (r *report) Get(ctx context.Context, name string, _ *metav1.GetOptions) (object runtime.Object, _ error) {
	named := metav1.ObjectMeta{Namespace: request.NamespaceValue(ctx), Name: name}
	found, err := r.locator.Find(ctx, named.Namespace, name)
	if err == nil {
		object, err = r.make(ctx, found, named)
	}
	if err != nil {
		return nil, statusError(name, err)
	}
	return object, nil
}

func logOf(ctx context.Context, found lookup.Found, named metav1.ObjectMeta) (runtime.Object, error) {
	entries, err := found.Store.Story(ctx, found.Revision, found.Decisions)
	log := &porchv1alpha1.PackageRevisionLog{ObjectMeta: named, Entries: make([]porchv1alpha1.LogEntry, len(entries))}
	for i, entry := range entries {
		log.Entries[i] = porchv1alpha1.LogEntry{
			Workspace: entry.Workspace, Action: string(entry.Action), User: entry.User,
			Time: metav1.NewTime(entry.At), Message: entry.Message,
		}
	}
	return log, err
}

// charts uses the Secret of a chart's import only as far as the user who asks could.
func (s *storage) charts(ctx context.Context, found lookup.Found, named metav1.ObjectMeta) (runtime.Object, error) {
	files, err := found.Store.Files(ctx, found.Revision)
	if err != nil {
		return nil, err
	}
	mayGet := s.locator.AskCluster(access.UserOf(ctx), named.Namespace)
	origins := s.locator.OriginsFor(found.Store.ID, found.Revision.Package, mayGet)
	reply := &porchv1alpha1.PackageRevisionCharts{ObjectMeta: named, Charts: []porchv1alpha1.ChartVersions{}}
	for _, chart := range s.engine.NewerCharts(ctx, files, origins) {
		versions := porchv1alpha1.ChartVersions{
			Name: chart.Name, Repo: chart.Repo, Version: chart.Version, Newer: chart.Newer,
		}
		if chart.Err != nil {
			versions.Error = chart.Err.Error()
		}
		reply.Charts = append(reply.Charts, versions)
	}
	return reply, nil
}
