// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package console

import (
	"slices"
	"strings"

	"k8s.io/client-go/util/retry"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/porchctl/cluster"
)

// change does something to the revision in the address, and again if someone else's write came between.
func (v *visit) change(do func(*cluster.Revision) error) error {
	return retry.RetryOnConflict(cluster.ConflictBackoff, func() error {
		rev, err := v.client.GetSettled(v.ctx, v.PathValue("name"))
		if err != nil {
			return err
		}
		return do(rev)
	})
}

func (s *server) accept(v *visit) (outcome, error) {
	return outcome{Text: "Accepted the finding."}, v.change(func(rev *cluster.Revision) error {
		id := v.PostFormValue("id")
		at := slices.IndexFunc(rev.Findings, func(f porchv1alpha2.Finding) bool { return f.ID == id })
		if at < 0 {
			return changedSince("The revision no longer has this finding.")
		}
		_, err := v.client.Accept(v.ctx, rev, rev.Findings[at:at+1], false)
		return err
	})
}

func (s *server) rebase(v *visit) (outcome, error) {
	done := outcome{Text: "Merged the branch's newer work.", Next: revisionAt(v.client.Namespace, v.PathValue("name"))}
	return done, v.change(func(rev *cluster.Revision) error {
		_, err := v.client.Rebase(v.ctx, rev, porchv1alpha2.RebaseMerge)
		return err
	})
}

func (s *server) clone(v *visit) (outcome, error) {
	source := &porchv1alpha2.PackageRevisionRef{Name: v.PostFormValue("source")}
	upstream := &porchv1alpha2.UpstreamPackage{UpstreamRef: source}
	return v.create(v.PostFormValue("repository"), v.PostFormValue("package"),
		porchv1alpha2.PackageSource{CloneFrom: upstream})
}

func (s *server) copy(v *visit) (outcome, error) {
	rev, err := v.client.Get(v.ctx, v.PathValue("name"))
	if err != nil {
		return outcome{}, err
	}
	return v.create(rev.Repository, rev.Package,
		porchv1alpha2.PackageSource{CopyFrom: &porchv1alpha2.PackageCopySpec{Name: rev.Name}})
}

func (v *visit) create(repository, pkg string, source porchv1alpha2.PackageSource) (outcome, error) {
	name := cluster.NewName(repository, strings.TrimSpace(pkg), strings.TrimSpace(v.PostFormValue("workspace")))
	if err := name.Check(); err != nil {
		return outcome{}, invalid(err.Error())
	}
	rev, err := v.client.Create(v.ctx, cluster.Draft{Name: name, Source: source})
	if err != nil {
		return outcome{}, err
	}
	return outcome{Text: "Created " + rev.Name + ".", Next: revisionLink(rev)}, nil
}
