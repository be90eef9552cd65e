// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rpkg

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"k8s.io/client-go/util/retry"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/function/builtin"
	"github.com/porch-operator/porch/internal/generator/kustomize"
	"github.com/porch-operator/porch/internal/kpt/packaging"
	"github.com/porch-operator/porch/internal/kpt/render"
	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/folder"
	"github.com/porch-operator/porch/internal/porchctl/session"
)

type localImport struct {
	*session.Session
	repository, workspace, overlay, values string
	options                                packaging.Options
}

func newImport(s *session.Session) *cobra.Command {
	i := &localImport{Session: s}
	cmd := &cobra.Command{
		Use:   "import DIR PACKAGE",
		Short: "Start a package from a local chart, kustomization or manifests",
		Long: `Starts a package from a directory with a Chart.yaml, a kustomization.yaml, a Kptfile or plain manifests.
A chart or a kustomization gets a pipeline that renders it. Nothing is created unless that works.

With --overlay, DIR holds the overlay and its bases, and the package gets the files that the overlay's build reads.
DIR is not changed. A .git is left out, and no symlink is followed out of DIR.`,
		Example: `  porchctl rpkg import manifests web --repository blueprints
  porchctl rpkg import deploy shop --overlay overlays/prod --repository deployments
  porchctl rpkg import charts/redis cache --values redis.yaml --repository blueprints`,
		Args: cobra.MatchAll(func(_ *cobra.Command, args []string) error {
			if len(args) != 2 {
				return fmt.Errorf("DIR and PACKAGE are required positional arguments; %d provided", len(args))
			}
			return nil
		}, required(&i.repository, "--repository is required to specify target repository"),
			required(&i.workspace, workspaceMissing)),
		ValidArgsFunction: session.Positions(session.Directories),
		RunE:              s.Run(i.run),
	}
	flags := cmd.Flags()
	flags.StringVar(&i.repository, repositoryFlag, "", "Repository of the package. Required.")
	flags.StringVar(&i.workspace, workspaceFlag, "v1", "Workspace of the new draft.")
	flags.StringVar(&i.overlay, "overlay", "", "`PATH` of the kustomization to build, from DIR.")
	flags.StringVar(&i.values, "values", "", "`FILE` with values for a chart.")
	flags.BoolVar(&i.options.StoreSecrets, "store-generated-secrets", false,
		"Let the passwords and keys that a chart generates be stored in Git.")
	addLimits(cmd, &i.options.Limits)
	session.CompleteFlag(cmd, repositoryFlag, s.Repositories())
	return cmd
}

func (i *localImport) run(ctx context.Context, c *cluster.Client, args []string) error {
	dir := args[0]
	i.options.Name = args[1]
	files, err := i.read(ctx, dir)
	if err != nil {
		return fmt.Errorf("importing %s: %w", dir, err)
	}
	// Even with --wait=false, the draft must exist before it can be filled.
	wait := c.Wait
	c.Wait = true
	rev, err := c.Create(ctx, cluster.Draft{
		Name:   cluster.NewName(i.repository, i.options.Name, i.workspace),
		Source: porchv1alpha2.PackageSource{Init: &porchv1alpha2.PackageInitSpec{}},
	})
	if err != nil {
		return err
	}
	written, err := fill(ctx, c, rev.Name, files)
	if err != nil {
		// An empty draft would be in the way of the next try, also after an interrupt.
		if left := c.Delete(context.WithoutCancel(ctx), rev, false); left != nil {
			return fmt.Errorf("%w; the empty %s is left: %w", err, rev.Name, left)
		}
		return err
	}
	i.Printf("%s created", rev.Name)
	if !wait {
		return nil
	}
	if _, err := c.AwaitRender(ctx, written); err != nil {
		return err
	}
	if rev, err = c.Get(ctx, rev.Name); err != nil {
		return err
	}
	return outcome(i.Session, rev)
}

// fill replaces the files of a new draft.
func fill(ctx context.Context, c *cluster.Client, name string, files content.Files) (*cluster.Content, error) {
	var written *cluster.Content
	err := retry.RetryOnConflict(cluster.ConflictBackoff, func() error {
		empty, err := c.ReadSettled(ctx, name)
		if err == nil {
			written, err = c.Write(ctx, name, empty.ResourceVersion, files, folder.HasModes)
		}
		return err
	})
	return written, err
}

// read returns the package that a directory becomes.
func (i *localImport) read(ctx context.Context, dir string) (content.Files, error) {
	tree, err := folder.Open(dir, i.options.Limits)
	if err != nil {
		return nil, err
	}
	defer func() { _ = tree.Close() }()
	kind := packaging.Kustomization
	if i.overlay == "" {
		if kind, err = packaging.KindOf(tree, krm.Root); err != nil {
			return nil, err
		}
	}
	if kind != packaging.Chart && (i.values != "" || i.options.StoreSecrets) {
		return nil, fmt.Errorf("--values and --store-generated-secrets are for a Helm chart, and this is %s", kind)
	}
	var files content.Files
	switch kind {
	case packaging.Package:
		// Its pipeline may have functions that only the server can run.
		return packaging.FromPackage(tree, i.options)
	case packaging.Chart:
		files, err = i.chart(tree)
	case packaging.Kustomization:
		files, err = i.kustomization(tree, dir)
	case packaging.Manifests:
		files, err = i.manifests(tree)
	}
	if err != nil {
		return nil, err
	}
	return files, i.try(ctx, files, kind)
}

func (i *localImport) chart(tree *folder.Tree) (_ content.Files, err error) {
	if i.values != "" {
		if i.options.Values, err = os.ReadFile(i.values); err != nil {
			return nil, fmt.Errorf("--values: %w", err)
		}
	}
	return packaging.FromChart(tree, i.options)
}

func (i *localImport) kustomization(tree *folder.Tree, dir string) (content.Files, error) {
	overlay, err := overlayIn(dir, i.overlay)
	if err != nil {
		return nil, err
	}
	files, err := packaging.FromKustomization(tree, overlay, i.options)
	if errors.Is(err, kustomize.ErrOutside) {
		err = fmt.Errorf("%w; give as DIR a directory that holds the bases too, and name this one with --overlay", err)
	}
	return files, err
}

// overlayIn returns the overlay's path from dir. A shell completes it from the working directory, so that will do too.
func overlayIn(dir, given string) (string, error) {
	overlay := filepath.Clean(given)
	if _, err := os.Stat(filepath.Join(dir, overlay)); err != nil || !filepath.IsLocal(overlay) {
		top, topErr := filepath.Abs(dir)
		whole, wholeErr := filepath.Abs(given)
		if overlay, err = filepath.Rel(top, whole); errors.Join(topErr, wholeErr, err) != nil ||
			!filepath.IsLocal(overlay) {
			return "", fmt.Errorf("--overlay: there is no %q in it", given)
		}
	}
	if kustomize.IsKustomization(filepath.Base(overlay)) {
		overlay = filepath.Dir(overlay)
	}
	return filepath.ToSlash(overlay), nil
}

func (i *localImport) manifests(tree *folder.Tree) (content.Files, error) {
	files, hidden, err := packaging.FromManifests(tree, i.options)
	if choice, ok := errors.AsType[*packaging.Choice](err); ok && choice.Kind == packaging.Kustomization {
		return nil, fmt.Errorf("%w; name one of those with --overlay", err)
	} else if ok {
		return nil, fmt.Errorf("%w; give one of those as DIR", err)
	}
	for _, name := range hidden {
		i.Notef("%s is no manifest, so it is listed in %s", name, krm.IgnoreFile)
	}
	return files, err
}

// try renders the package here, so that a mistake in the directory leaves no draft behind.
func (i *localImport) try(ctx context.Context, files content.Files, kind packaging.Kind) error {
	renderer := render.Renderer{Runtime: builtin.New(builtin.Options{}), Limits: i.options.Limits}
	rendering, err := renderer.Render(ctx, files)
	if errors.Is(rendering.Failure, function.ErrUnknownImage) {
		return nil // A subpackage has a function that only the server can run.
	}
	if rendering.Failure != nil && kind == packaging.Chart {
		i.Hintf("An import takes values with --values, and consent to store passwords with --store-generated-secrets.")
	}
	return errors.Join(err, rendering.Failure)
}
