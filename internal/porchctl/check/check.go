// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package check looks for faults in an install of Porch, and says which version that is.
package check

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/porch-operator/porch/internal/porchctl/session"
	"github.com/porch-operator/porch/internal/review"
)

// usualSystem is where the operator is looked for by a user who may not read the APIService, which says.
const usualSystem = "porch-system"

type checker struct {
	*server
	report
	// system is the operator's namespace, and namespace the user's. scope is that too, or empty for all.
	system, namespace, scope string

	// bundles are the certificates that kube-apiserver trusts, by what holds them.
	bundles  map[string][]byte
	pods     []corev1.Pod
	statuses []status
}

// NewCommand returns "porchctl check".
func NewCommand(s *session.Session) *cobra.Command {
	var bundle string
	var everywhere bool
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Look for faults in the install, and for what is stuck",
		Long: `Goes through the server's version, the APIService, the webhooks, the pods, the leader, the certificate,
each Repository, and the revisions, variants and sets. It gives a cure for each fault, says what you may not see, and
changes nothing. The exit code is 1 if there is a fault.

It covers the namespace that you or your context name. With none but "default" in the context, it covers all.`,
		Example: `  porchctl check
  porchctl check -A --bundle porch-check.tar.gz`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	s.Connects(cmd)
	cmd.Flags().BoolVarP(&everywhere, "all-namespaces", "A", false, "Cover all namespaces.")
	cmd.Flags().StringVar(&bundle, "bundle", "",
		"Also save the result, statuses and logs in this `FILE`, a gzipped tar. It has no Secret or package content.")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		config, namespace, err := s.Connection()
		if err != nil {
			return err
		}
		c := &checker{system: usualSystem, namespace: namespace, bundles: map[string][]byte{}}
		if !everywhere && (s.HasNamespace() || namespace != metav1.NamespaceDefault) {
			c.scope = namespace
		}
		if c.server, err = connect(config); err != nil {
			return err
		}
		if c.run(cmd.Context()); bundle != "" {
			err = c.bundle(cmd.Context(), bundle)
		}
		if err := s.Print(c.text(false)); err != nil {
			return err
		}
		if err != nil {
			return fmt.Errorf("cannot save the bundle: %w", err)
		} else if bundle != "" {
			s.Notef("Saved %s.", bundle)
		}
		if n := c.count(fault); n > 0 {
			return fmt.Errorf("found %s", review.Count(n, "fault"))
		}
		return nil
	}
	return cmd
}

// run goes from causes to their effects.
func (c *checker) run(ctx context.Context) {
	if !c.cluster(ctx) {
		return
	}
	answers := c.api(ctx)
	c.webhooks(ctx)
	c.certificate()
	c.managers(ctx, answers)
	registered, err := c.load(ctx, repositories)
	c.leaders(ctx, registered, answers)
	c.judgeAll(repositories, registered, err)
	for _, k := range []kind{revisions, variants, sets} {
		objects, err := c.load(ctx, k)
		if c.judgeAll(k, objects, err); k.part == revisions.part && answers {
			c.olderRevisions(ctx)
		}
	}
}
