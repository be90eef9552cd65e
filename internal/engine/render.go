// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine

import (
	"context"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/engine/rulebook"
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
	rendering, err := w.renderFor(ctx, w.repo, files)
	if err != nil {
		return err
	}
	if rendering.Findings, err = w.withoutUnpublished(ctx, rendering.Findings); err != nil {
		return err
	}
	w.renderInput = files
	w.outcome.Rendered, w.outcome.Steps = true, rendering.Steps
	w.reshaped = rendering.Failure == nil && !kptfile.SameButStatus(files, rendering.Files)

	if w.storesOutput(rendering, known) {
		err = w.commit(ctx, store.Commit{
			Files:   rendering.Files,
			Subject: "Render " + w.req.Package,
			Note:    store.Note{Task: store.TaskRender},
		})
		if refusal := AsRefusal(err); refusal != nil {
			rendering.Failure = refusal
		} else if err != nil {
			return err
		} else if rendering.Failure != nil {
			w.outcome.Verdict = Verdict{Tree: w.tree, Failure: rendering.Failure}
			return w.recordLosses(ctx, rendering.Findings)
		}
	}
	w.outcome.Verdict = Verdict{Tree: w.tree, Failure: rendering.Failure}
	if rendering.Failure != nil {
		return nil
	}
	changed, err := w.recordRender(ctx, rendering.Findings)
	if err == nil && changed && len(w.commits) == 0 {
		return w.annotate(ctx, "Record the findings of "+w.req.Package, "")
	}
	return err
}

// renderFor renders files as the repository that holds them would. A function that is out of reach is an error, and
// no verdict.
func (w *work) renderFor(ctx context.Context, repo Repository, files content.Files) (render.Rendering, error) {
	rendering, err := w.engine.runPipeline(ctx, files, repo.Deployment)
	if err == nil && function.IsUnavailable(rendering.Failure) {
		err = rendering.Failure
	}
	rendering.Findings = append(rendering.Findings, rendering.Files.CaseCollisions()...)
	return rendering, err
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
		return w.req.Render >= RenderIfNew || len(w.commits) > 0 || rulebook.Rank(w.req.To) > rulebook.Rank(w.state())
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
	copied := w.req.Current == nil && (w.req.Source.Copy != nil && w.req.Source.NewChart == nil || w.relocked) &&
		len(w.commits) == 1 && saysRendered(w.loaded)
	underReview := w.from == store.Proposed && w.req.To != store.Draft && w.tree == w.req.Current.Tree
	reviewed := underReview || w.tree == w.req.Approval.Tree
	return w.reshaped || (!passedBefore && !copied && !reviewed)
}

func saysRendered(files content.Files) bool {
	summary, err := kptfile.Summarize(files[krm.KptfileName].Data)
	return err == nil && len(UnmetGates([]string{"Rendered"}, summary.Conditions)) == 0
}

func (e *Engine) runPipeline(ctx context.Context, files content.Files, deployment bool) (render.Rendering, error) {
	ctx, release, err := e.rendering(ctx, files)
	if err != nil {
		return render.Rendering{}, err
	}
	defer release()
	return e.renderer(deployment).Render(ctx, files)
}

// renderer is the renderer for a deployment repository, or for one of blueprints.
func (e *Engine) renderer(deployment bool) render.Renderer {
	renderer := e.options.Renderer
	renderer.Deployment = deployment
	return renderer
}
