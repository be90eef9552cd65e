// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine

import (
	"context"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/kpt/render"
	"github.com/porch-operator/porch/internal/store"
)

// render gives the content a verdict, and commits the pipeline's output.
func (w *work) render(ctx context.Context) error {
	known := w.knownVerdict()
	w.outcome.Verdict = known
	if !w.mustRender(known) {
		return nil
	}
	files, err := w.files(ctx)
	if err != nil {
		return err
	}
	rendering, err := w.engine.runPipeline(ctx, files)
	if err != nil {
		return err
	}
	if function.IsUnavailable(rendering.Failure) {
		return rendering.Failure
	}
	w.outcome.Rendered, w.outcome.Steps = true, rendering.Steps
	passed := rendering.Failure == nil
	w.reshaped = passed && !kptfile.SameButStatus(files, rendering.Files)

	if w.storesOutput(rendering, known) {
		err = w.commit(store.Commit{
			Files:   rendering.Files,
			Subject: "Render " + w.req.Package,
			Note:    store.Note{Task: store.TaskRender},
		})
		if refusal := AsRefusal(err); refusal != nil {
			passed, rendering.Failure = false, refusal
		} else if err != nil {
			return err
		}
	}
	if len(w.commits) > 0 {
		w.commits[len(w.commits)-1].Note.Rendered = passed
	}
	w.outcome.Verdict = Verdict{Tree: w.tree, Failure: rendering.Failure}
	return nil
}

func (w *work) knownVerdict() Verdict {
	current := w.req.Current
	switch {
	case w.req.Checked.Tree == w.tree:
		return w.req.Checked
	case current != nil && current.Rendered && current.Tree == w.tree:
		return Verdict{Tree: w.tree}
	}
	return Verdict{}
}

func (w *work) mustRender(known Verdict) bool {
	switch {
	case w.req.Render == RenderAlways:
		return true
	case known.Tree == "":
		return w.req.Render >= RenderIfNew || len(w.commits) > 0 || rank(w.req.To) > rank(w.state())
	}
	return known.Failure != nil && w.req.Render == RenderUnlessPassed
}

// storesOutput is false where a commit would only reword the Kptfile's status, on content that should stay as it
// is: content that has passed before, a copy, an upgrade with nothing new, or a proposal under review.
func (w *work) storesOutput(rendering render.Rendering, known Verdict) bool {
	if rendering.Failure != nil {
		return w.req.StoreFailedRender && w.state() == store.Draft
	}
	passedBefore := known.Tree != "" && known.Failure == nil
	copied := w.req.Current == nil && (w.req.Source.Copy != nil && w.req.Source.NewChart == nil || w.relocked) && len(w.commits) == 1 && saysRendered(w.loaded)
	reviewed := w.state() == store.Proposed && w.req.To != store.Draft && len(w.commits) == 0
	return w.reshaped || (!passedBefore && !copied && !reviewed)
}

func saysRendered(files content.Files) bool {
	summary, err := kptfile.Summarize(files[krm.KptfileName].Data)
	return err == nil && len(UnmetGates([]string{"Rendered"}, summary.Conditions)) == 0
}

func (e *Engine) runPipeline(ctx context.Context, files content.Files) (render.Rendering, error) {
	ctx, release, err := e.renders.Acquire(ctx, files.Size())
	if err != nil {
		return render.Rendering{}, err
	}
	defer release()
	return e.options.Renderer.Render(ctx, files)
}
