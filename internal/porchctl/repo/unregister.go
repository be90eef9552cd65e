// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package repo

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/session"
)

func newUnregister(s *session.Session) *cobra.Command {
	var keepSecret bool
	cmd := &cobra.Command{
		Use:     "unreg NAME",
		Aliases: []string{"unregister"},
		Short:   "Unregister a repository",
		Long: `Deletes a Repository. Its Secret goes too, if "repo reg" made that and no other Repository uses it. Git
is left alone.`,
		Example: "  porchctl repo unreg blueprints",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("REPOSITORY is a required positional argument")
			}
			return cobra.MaximumNArgs(1)(cmd, args)
		},
		ValidArgsFunction: session.Positions(s.Repositories()),
		RunE: s.Run(func(ctx context.Context, c *cluster.Client, args []string) error {
			repository := &configv1alpha1.Repository{}
			err := c.Kube.Get(ctx, c.Key(args[0]), repository)
			if err == nil {
				err = c.Kube.Delete(ctx, repository)
			}
			if err == nil && !keepSecret && secretOf(repository) != "" {
				err = deleteSecret(ctx, s, c, secretOf(repository), repository.UID)
			}
			if err != nil || !c.Wait {
				return err
			}
			return c.AwaitRemoval(ctx, repository)
		}),
	}
	cmd.Flags().BoolVar(&keepSecret, "keep-auth-secret", false, "Leave the Secret in any case.")
	return cmd
}

// deleteSecret removes a Secret that porchctl made, unless a Repository other than the deleted one uses it.
func deleteSecret(ctx context.Context, s *session.Session, c *cluster.Client, name string, deleted types.UID) error {
	others := &configv1alpha1.RepositoryList{}
	secret := &corev1.Secret{}
	switch err := c.Kube.Get(ctx, c.Key(name), secret); {
	case apierrors.IsForbidden(err):
		s.Notef("Warning: the Secret %q stays, since you may not read it", name)
		return nil
	case err != nil:
		return client.IgnoreNotFound(err)
	case secret.Labels[managedByLabel] != managedBy:
		s.Hintf(`The Secret %q stays, since "repo reg" did not make it.`, name)
		return nil
	}
	if err := c.Kube.List(ctx, others, client.InNamespace(c.Namespace)); err != nil {
		return fmt.Errorf("the Secret %q stays, since another Repository may use it: %w", name, err)
	}
	for i := range others.Items {
		if other := &others.Items[i]; other.UID != deleted && other.DeletionTimestamp.IsZero() && uses(other, name) {
			s.Hintf("The Secret %q stays, since the Repository %q uses it.", name, other.Name)
			return nil
		}
	}
	return client.IgnoreNotFound(c.Kube.Delete(ctx, secret, client.Preconditions{UID: &secret.UID}))
}

func uses(repository *configv1alpha1.Repository, secret string) bool {
	git := repository.Spec.Git
	return secretOf(repository) == secret ||
		git != nil && (git.SigningSecretRef.Name == secret || git.WebhookSecretRef.Name == secret)
}

func secretOf(repository *configv1alpha1.Repository) string {
	switch spec := repository.Spec; {
	case spec.Git != nil:
		return spec.Git.SecretRef.Name
	case spec.Oci != nil:
		return spec.Oci.SecretRef.Name
	}
	return ""
}
