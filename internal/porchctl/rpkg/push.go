// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rpkg

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/spf13/cobra"
	"k8s.io/client-go/util/retry"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/kpt/stream"
	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/folder"
	"github.com/porch-operator/porch/internal/porchctl/session"
)

const (
	storedUnrendered = "Package is updated, but failed to render the package."
	storedInvalid    = "Package is updated, but the Repository's validators refuse it."
)

type push struct {
	*session.Session
	limits content.Limits

	client *cluster.Client
	name   string
	// dir is empty for a stream.
	dir      string
	metadata folder.Metadata
	stream   stream.Stream
	files    content.Files
}

func newPush(s *session.Session) *cobra.Command {
	p := &push{Session: s}
	cmd := &cobra.Command{
		Use:     "push REVISION DIR|-",
		Aliases: []string{"sink", "write"},
		Short:   "Replace a draft's files, and render it",
		Long: `Replaces a draft's files with those of a directory or a stream that pull made, and waits for the render.
It refuses if someone else has changed the draft since the pull.

A .git is left out. Of DIR, only .KptRevisionMetadata changes, so that you can push again. A stream replaces only the
files that a stream can carry.`,
		Example: `  porchctl rpkg push deployments.shop.v1 shop
  porchctl rpkg push deployments.shop.v1 - <resources.yaml`,
		Args:              needsRevision(2),
		ValidArgsFunction: session.Positions(s.Revisions(draft), session.Directories),
		RunE:              s.Run(p.run),
	}
	addLimits(cmd, &p.limits)
	return cmd
}

func (p *push) run(ctx context.Context, c *cluster.Client, args []string) error {
	p.client, p.name = c, args[0]
	if len(args) == 1 {
		p.Notef("Warning: reading stdin without - as the second argument is deprecated")
	} else if args[1] != standardStream {
		p.dir = args[1]
	}
	if err := p.read(); err != nil {
		return err
	}
	var written *cluster.Content
	err := retry.RetryOnConflict(cluster.ConflictBackoff, func() (err error) {
		written, err = p.write(ctx)
		return err
	})
	if err != nil {
		return err
	}
	if err := p.record(written); err != nil {
		return err
	}
	showRenderStatus(p.Session, written.Steps)
	if written.RenderError != "" {
		// v1alpha1 stores files with an error only if they rendered, and a validator then refused them.
		p.showStoredFindings(ctx)
		p.EndLine()
		p.Notef(storedInvalid)
		return errors.New(written.RenderError)
	}
	if c.Wait {
		if err := p.awaitRender(ctx, written); err != nil {
			return err
		}
	}
	p.Printf("%s pushed", p.name)
	return nil
}

func (p *push) read() (err error) {
	if p.dir == "" {
		p.metadata, p.stream, err = folder.ReadStream(p.In, p.limits)
	} else if p.files, err = folder.Read(p.dir, p.limits); err != nil {
		return err
	} else {
		p.metadata, err = folder.ReadMetadata(p.dir)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%q not found in PackageRevisionResources '%s/%s': what you push was never pulled. "+
			"Run `porchctl rpkg pull %[3]s DIR` with a new directory, and copy your changes there",
			folder.MetadataName, p.client.Namespace, p.name)
	}
	return err
}

// write goes by the files as well as the resourceVersion, which also moves when only a label or the state changes.
func (p *push) write(ctx context.Context) (*cluster.Content, error) {
	current, err := p.client.ReadSettled(ctx, p.name)
	if err != nil {
		return nil, err
	}
	if current.ResourceVersion != p.metadata.Object.ResourceVersion && !p.metadata.StartsFrom(current.Files) {
		return nil, p.stale()
	}
	if p.dir == "" {
		if p.files, err = p.stream.Apply(current.Files); err != nil {
			return nil, err
		}
	}
	written, err := p.client.Write(ctx, p.name, current.ResourceVersion, p.files, folder.HasModes)
	if err == nil {
		return written, nil
	}
	// The files may be stored all the same: the reply was lost, or v1alpha1 was told to keep a failed render.
	if after, readErr := p.client.Read(ctx, p.name); readErr == nil && kptfile.SameButStatus(after.Files, p.files) {
		err = errors.Join(err, p.record(after))
	}
	return nil, err
}

func (p *push) stale() error {
	// Scripts look for the API server's phrase.
	const modified = "the object has been modified; please apply your changes to the latest version and try again"
	cause := "has changed since it was pulled"
	if from := p.metadata.Object.Name; from != "" && from != p.name {
		cause = fmt.Sprintf("differs from %s, which was pulled", from)
	}
	cure := "Pull it again, and repeat your changes."
	if p.dir != "" {
		cure = fmt.Sprintf("Compare with `porchctl rpkg diff %s %s`, pull into a new directory, and repeat your "+
			"changes there.", p.name, p.dir)
	}
	return fmt.Errorf("%s %s, so nothing was pushed: %s. %s", p.name, cause, modified, cure)
}

// record notes that the directory's next push may replace this content.
func (p *push) record(stored *cluster.Content) error {
	if p.dir == "" {
		return nil
	}
	if err := folder.NewMetadata(stored.ObjectMeta, stored.Files, p.files).Write(p.dir); err != nil {
		return fmt.Errorf("the files are pushed, but the next push needs a new pull: %w", err)
	}
	return nil
}

func (p *push) awaitRender(ctx context.Context, written *cluster.Content) error {
	rendering, err := p.client.AwaitRender(ctx, written)
	if err != nil {
		return err
	} else if rendering == nil {
		p.showStoredFindings(ctx)
		return nil
	}
	if p.dir != "" && rendering.Commit != "" && rendering.Commit != written.ResourceVersion {
		rendered, err := p.client.Read(ctx, p.name)
		// Any other version holds someone else's change.
		if err == nil && rendered.ResourceVersion == rendering.Commit {
			if !kptfile.SameButStatus(rendered.Files, p.files) {
				p.Hintf("The render changed files. To get them: porchctl rpkg pull %s %s", p.name, p.dir)
			}
			err = p.record(rendered)
		}
		if err != nil {
			return err
		}
	}
	if rendering.ValidationFailed() {
		showSteps(p.Session, rendering.Steps)
		showFindings(p.Session, rendering.Revision)
		p.Notef(storedInvalid)
		return rendering.Failure
	}
	err = outcome(p.Session, rendering.Revision)
	if rendering.RenderFailed() {
		p.Notef(storedUnrendered)
	}
	return err
}

// showStoredFindings follows a render that ran inside the request. The push has worked even if they cannot be read.
func (p *push) showStoredFindings(ctx context.Context) {
	if rev, err := p.client.Get(ctx, p.name); err == nil && len(rev.Findings) > 0 {
		p.EndLine()
		showFindings(p.Session, rev)
	}
}
