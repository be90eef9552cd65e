// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rpkg

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/finding"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/function/builtin"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/kpt/render"
	"github.com/porch-operator/porch/internal/porchctl/folder"
	"github.com/porch-operator/porch/internal/porchctl/session"
	"github.com/porch-operator/porch/internal/subprocess"
)

type localRender struct {
	*session.Session
	view *diffView

	limits                    content.Limits
	workers                   subprocess.Options
	imagePrefix               string
	dryRun, force, deployment bool
}

func newRender(s *session.Session) *cobra.Command {
	r := &localRender{Session: s}
	cmd := &cobra.Command{
		Use:   "render DIR",
		Short: "Run a package's pipeline on this machine",
		Long: `Runs the pipeline of the package in DIR as the server would, and writes the result back. It needs no
cluster.

It has the builtin functions, which include Starlark, Helm and kustomize. Any other image fails. A render that fails
changes no file, unless the Kptfile has the annotation kpt.dev/save-on-render-failure. Nor does one that would lose a
hand edit or change a stored secret, without --force.`,
		Example: `  porchctl rpkg render shop
  porchctl rpkg render shop --dry-run`,
		Args:              needs("DIR", 1),
		ValidArgsFunction: session.Positions(session.Directories),
		RunE:              func(cmd *cobra.Command, args []string) error { return r.run(cmd.Context(), args[0]) },
	}
	flags := cmd.Flags()
	flags.BoolVar(&r.dryRun, "dry-run", false, "Print what would change as a diff, and write nothing.")
	flags.BoolVar(&r.force, "force", false, "Write the result even if it loses a hand edit or changes a stored secret.")
	flags.BoolVar(&r.deployment, "deployment", false, "Check as a deployment repository does, for missing fields too.")
	flags.StringVar(&r.imagePrefix, "default-image-prefix", function.DefaultImagePrefix,
		"Prefix of a function image that has no slash.")
	flags.Int64Var(&r.workers.MemoryBytes, "function-memory-bytes", subprocess.Defaults.MemoryBytes,
		"Memory of one script or chart.")
	flags.DurationVar(&r.workers.Timeout, "function-timeout", subprocess.Defaults.Timeout,
		"Time of one script or chart.")
	addLimits(cmd, &r.limits)
	r.view = newDiffView(s, cmd)
	return cmd
}

func (r *localRender) run(ctx context.Context, dir string) error {
	files, err := folder.Read(dir, r.limits)
	if err != nil {
		return err
	}
	runtime := builtin.New(builtin.Options{DefaultImagePrefix: r.imagePrefix, Pool: subprocess.NewPool(r.workers)})
	r.Progress("Rendering " + dir)
	rendering, err := render.Renderer{Runtime: runtime, Limits: r.limits, Deployment: r.deployment}.Render(ctx, files)
	if err != nil {
		return err
	}
	showSteps(r.Session, rendering.Steps)
	loses := r.showFindings(rendering.Findings)
	failure := rendering.Failure
	if errors.Is(failure, function.ErrUnknownImage) {
		failure = fmt.Errorf(
			"%w; only builtin functions run on this machine, so push the package to a draft to render it", failure)
	}
	switch {
	case failure != nil && kptfile.SameButStatus(files, rendering.Files):
		return failure
	case r.dryRun:
		return errors.Join(failure, r.view.show(files, rendering.Files))
	case loses && !r.force:
		const refusal = "the render would lose what is listed above, so nothing was written; --force writes it anyway"
		return errors.Join(failure, errors.New(refusal))
	}
	if err := errors.Join(failure, folder.Update(dir, files, rendering.Files)); err != nil {
		return err
	}
	r.Printf("%s rendered", dir)
	return nil
}

// showFindings also reports whether one of them is a loss, which no later render would find again.
func (r *localRender) showFindings(findings []finding.Finding) (loses bool) {
	if len(findings) > 0 {
		r.Notef("The render has %d finding(s):", len(findings))
	}
	for _, found := range findings {
		r.Note(findingLine(string(found.Kind), found))
		loses = loses || !found.Kind.Recurs()
	}
	return loses
}
