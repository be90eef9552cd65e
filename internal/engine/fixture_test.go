// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine_test

import (
	"context"
	"maps"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/engine/rulebook"
	"github.com/porch-operator/porch/internal/function/builtin"
	"github.com/porch-operator/porch/internal/kpt"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/kpt/render"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/git"
	"github.com/porch-operator/porch/test/harness/gittest"
	"github.com/porch-operator/porch/test/harness/kpttest"
)

const operator = "system:serviceaccount:porch-system:porch-controllers"

type texts = kpttest.Texts

func TestMain(m *testing.M) { kpttest.Main(m) }

// world is an engine and one repository, on a real Git server. Revisions are of the package app, unless their name
// says otherwise.
type world struct {
	*WithT
	t      *testing.T
	url    string
	bare   gittest.Repo
	engine *engine.Engine
	repo   engine.Repository
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	server := gittest.Server(t)
	w := &world{WithT: NewWithT(t), t: t, url: gittest.Create(t, server, "repo"), bare: gittest.Bare(t, server, "repo")}
	w.engine = engine.New(engine.Options{
		Renderer: render.Renderer{Runtime: builtin.New(builtin.Options{}), Limits: content.DefaultLimits},
	})
	return w.reopened("main")
}

// reopened has a new cache, as a new cluster would.
func (w *world) reopened(branch string) *world {
	cache, err := git.NewCache(git.Options{Directory: w.t.TempDir()})
	w.Expect(err).NotTo(HaveOccurred())
	w.t.Cleanup(cache.Shutdown)
	id := store.ID{Namespace: "team", Name: branch}
	stored, err := cache.Open(store.Config{
		ID: id, Remote: store.Remote{URL: w.url}, Branch: branch, CreateBranch: true,
	})
	w.Expect(err).NotTo(HaveOccurred())
	other := *w
	other.repo = engine.NewRepository(stored, nil, engine.Settings{
		ID: id, URL: w.url, Operator: operator, Policy: w.repo.Policy,
	})
	w.Expect(other.repo.EnsureBranch(w.t.Context())).NotTo(BeEmpty())
	return &other
}

func keyOf(name string) store.Key {
	if pkg, workspace, ok := strings.Cut(name, "."); ok {
		return store.Key{Package: pkg, Workspace: workspace}
	}
	return store.Key{Package: "app", Workspace: name}
}

func (w *world) Revision(ctx context.Context, name string) (engine.Repository, store.Revision, error) {
	rev, err := w.repo.Find(ctx, keyOf(name))
	if rev == nil {
		return w.repo, store.Revision{}, rulebook.Refuse(engine.Invalid, "no revision %s: %v", name, err)
	}
	return w.repo, *rev, nil
}

func (w *world) Git(context.Context, engine.GitPackage) (content.Files, string, error) {
	return nil, "", store.ErrNotFound
}

func (w *world) ClonedFrom(context.Context, kptfile.Lock) engine.GitPackage {
	return engine.GitPackage{}
}

func (w *world) Locked(ctx context.Context, lock kptfile.Lock) (content.Files, error) {
	return w.repo.Files(ctx, store.Revision{Key: store.Key{Package: lock.Directory}, Commit: lock.Commit})
}

func (w *world) get(name string) store.Revision {
	w.t.Helper()
	_, rev, err := w.Revision(w.t.Context(), name)
	w.Expect(err).NotTo(HaveOccurred())
	return rev
}

// ask makes a request of a revision, which need not exist yet.
func (w *world) ask(name string, req engine.Request) engine.Outcome {
	w.t.Helper()
	var err error
	req.Key, req.Origins = keyOf(name), w
	req.Current, err = w.repo.Find(w.t.Context(), req.Key)
	w.Expect(err).NotTo(HaveOccurred())
	if req.To == "" {
		req.To, req.Render = store.Draft, engine.RenderIfNew
	}
	outcome, err := w.engine.Advance(w.t.Context(), w.repo, req)
	w.Expect(err).NotTo(HaveOccurred())
	return outcome
}

func fresh() *engine.Source             { return &engine.Source{Init: &kpt.InitOptions{}} }
func copyOf(name string) *engine.Source { return &engine.Source{Copy: &name} }

func cloneOf(name string) *engine.Source {
	return &engine.Source{Clone: &engine.Upstream{Name: name}}
}

// draft has ann create a revision, and add files to it.
func (w *world) draft(name string, source *engine.Source, files texts) {
	w.t.Helper()
	w.ask(name, engine.Request{Source: source, Creator: "ann"})
	w.push(name, "ann", files)
}

func (w *world) push(name, user string, changes texts) {
	w.t.Helper()
	files := w.files(name)
	maps.Copy(files, changes.Files())
	w.Expect(w.engine.Edit(w.t.Context(), w.repo, w.get(name), engine.Push{Files: files, User: user})).NotTo(BeZero())
	w.ask(name, engine.Request{})
}

func (w *world) files(name string) content.Files {
	w.t.Helper()
	files, err := w.repo.Files(w.t.Context(), w.get(name))
	w.Expect(err).NotTo(HaveOccurred())
	return files
}

func (w *world) text(name, file string) string { return kpttest.TextOf(w.files(name), file) }

func (w *world) describe(name string) engine.Description {
	w.t.Helper()
	description, err := w.repo.Describe(w.t.Context(), w.get(name))
	w.Expect(err).NotTo(HaveOccurred())
	return description
}

func (w *world) approveAs(user, name string) *engine.Refusal {
	w.t.Helper()
	approval := engine.Approval{By: rulebook.Actor{Name: user, MayApprove: true}, Tree: w.get(name).Tree}
	return w.ask(name, engine.Request{To: store.Published, Approval: approval}).Refusal
}

func (w *world) approve(name string) *engine.Refusal { return w.approveAs("bob", name) }

func (w *world) release(name string, source *engine.Source, files texts) {
	w.t.Helper()
	w.draft(name, source, files)
	w.Expect(w.approve(name)).To(Succeed())
}

// commit changes a branch with plain git, on top of another. The engine is not told.
func (w *world) commit(from, to, message string, files texts) {
	work := gittest.Clone(w.t, w.url)
	work.Git("checkout", "--quiet", "--detach", "origin/"+from)
	work.Commit(message, files)
	work.Push("HEAD:refs/heads/" + to)
}

func (w *world) sync() { w.Expect(w.repo.Refresh(w.t.Context())).To(Succeed()) }

func refusedAs(cause rulebook.Cause, phrases ...string) OmegaMatcher {
	matchers := make([]OmegaMatcher, 0, len(phrases)+1)
	matchers = append(matchers, HaveField("Cause", cause))
	for _, phrase := range phrases {
		matchers = append(matchers, MatchError(ContainSubstring(phrase)))
	}
	return And(matchers...)
}
