// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine_test

import (
	"context"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/store"
)

// rewritten is an unregistered remote that has one tag, and no commit that a lock could name.
type rewritten struct {
	*world
	tagged content.Files
}

func (r rewritten) Git(context.Context, engine.GitPackage) (content.Files, string, error) {
	return r.tagged, "0123456789012345678901234567890123456789", nil
}

func (r rewritten) Locked(_ context.Context, lock kptfile.Lock) (content.Files, error) {
	if lock.Commit != "base/v1" {
		return nil, store.ErrNotFound
	}
	return r.tagged, nil
}

func TestALockedTagIsTheBaseOnlyIfItHasTheTreeThatWasCloned(t *testing.T) {
	w := newWorld(t)
	w.release("base.next", fresh(), texts{"upstream.txt": "new"})
	cloned := w.files("base.next")
	cloned["upstream.txt"] = content.File{Data: []byte("old")}
	advance := func(name string, source engine.Source, tagged content.Files) error {
		_, err := w.engine.Advance(t.Context(), w.repo, engine.Request{
			Key: keyOf(name), Source: &source, Origins: rewritten{w, tagged}, To: store.Draft,
			Creator: operator, Hold: "PackageVariant site",
		})
		return err
	}
	remote := &engine.GitPackage{URL: "https://git.example.com/base.git", Directory: "/base", Ref: "base/v1"}
	w.Expect(advance("first", engine.Source{Clone: &engine.Upstream{Git: remote}}, cloned)).To(Succeed())
	w.push("first", "ann", texts{"local.txt": "mine"})
	w.Expect(w.approve("first")).To(Succeed())
	w = w.reopened("main")
	w.Expect(w.repo.Creation(t.Context(), w.get("first"))).To(HaveField("Origin.Maker", "PackageVariant site"))

	upgrade := engine.Source{Upgrade: &engine.Upgrade{New: "base.next", Current: "first"}}
	w.Expect(advance("second", upgrade, w.files("base.next"))).To(MatchError(store.ErrNotFound))
	w.Expect(advance("second", upgrade, cloned)).To(Succeed())
	w.Expect(w.text("second", "upstream.txt") + w.text("second", "local.txt")).To(Equal("newmine"))
	w.Expect(w.describe("second").OpenFindings).To(BeZero())
}
