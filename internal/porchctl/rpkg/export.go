// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rpkg

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/generator/applied"
	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/session"
	"github.com/porch-operator/porch/internal/subprocess"
	"github.com/porch-operator/porch/internal/yamldoc"
)

func newExport(s *session.Session) *cobra.Command {
	return &cobra.Command{
		Use:   "export REVISION",
		Short: "Print the resources that a site applies",
		Long: `Prints what a GitOps agent applies of a revision and its subpackages, as YAML for kubectl.
That leaves out Kptfiles, local config, the functions' configuration, and the input of charts and kustomizations. If the
package has a kustomization of your own, it is built.

Namespaces and CRDs come first, and webhooks last. Secrets are printed with their values.`,
		Example:           "  porchctl rpkg export deployments.shop.v1 | kubectl apply -f -",
		Args:              needsRevision(1),
		ValidArgsFunction: session.Positions(s.Revisions()),
		RunE: s.Run(func(ctx context.Context, c *cluster.Client, args []string) error {
			// A user who may read only the files gets them as they are.
			switch rev, err := c.GetSettled(ctx, args[0]); {
			case err == nil && rev.RenderFailed():
				return fmt.Errorf("%s is not rendered, so its resources are not what it stands for: %w", rev.Name,
					rev.Failure)
			case err != nil && !apierrors.IsForbidden(err) && !apierrors.IsNotFound(err):
				return err
			}
			stored, err := c.Read(ctx, args[0])
			if err != nil {
				return err
			}
			resources, err := applied.Export(ctx, subprocess.NewPool(subprocess.Options{}), stored.Files)
			if err != nil {
				return err
			}
			var stream strings.Builder
			for _, n := range resources {
				text, err := yamldoc.Encode(n)
				if err != nil {
					return err
				}
				// Also before the first, or kubectl takes a stream that starts with a brace for JSON.
				stream.WriteString("---\n" + text)
			}
			if len(resources) == 0 {
				s.Notef("%s has nothing to apply", args[0])
			} else if kind := definedAndUsed(resources); kind != "" {
				s.Notef("The package both defines and uses the kind %s. kubectl looks kinds up before it applies "+
					"anything, so a cluster without that CRD needs a second apply.", kind)
			}
			return s.Print(stream.String())
		}),
	}
}

func definedAndUsed(resources []*yaml.Node) string {
	for _, crd := range resources {
		group, kind := yamldoc.Text(crd, "spec", "group"), yamldoc.Text(crd, "spec", "names", krm.KeyKind)
		isOfKind := func(n *yaml.Node) bool { id := krm.IDOf(n); return id.Group == group && id.Kind == kind }
		if krm.IDOf(crd).Kind == applied.CRDKind && slices.ContainsFunc(resources, isOfKind) {
			return kind
		}
	}
	return ""
}
