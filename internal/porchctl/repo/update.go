// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package repo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/session"
	"github.com/porch-operator/porch/internal/store"
)

// connectionKeys are the parts of a Secret that no flag sets, so a new login keeps them.
var connectionKeys = []string{"ca.crt", corev1.TLSCertKey, corev1.TLSPrivateKeyKey, "proxy"}

type update struct {
	*session.Session
	credentials credentials
	flags       *pflag.FlagSet

	url, apiURL   string
	abandonDrafts bool
}

func newUpdate(s *session.Session) *cobra.Command {
	u := &update{Session: s}
	cmd := &cobra.Command{
		Use:   "update NAME [URL]",
		Short: "Change a repository's URL or credentials",
		Long: `Changes a Repository, and waits for its sync. A new URL is accepted only if its remote has every
revision, so copy the repository there first. Objects, labels and variants stay.

New credentials go into a new Secret, which also gets the CA, client certificate and proxy of the old one. Once they
work, the old Secret is deleted, if porchctl made it and no Repository uses it. --secret-ref "" means no credentials.`,
		Example: `  porchctl repo update blueprints --url https://git.example.net/platform/blueprints.git
  porchctl repo update blueprints --repo-basic-username porch --repo-token-file token.txt`,
		Args:              u.check,
		ValidArgsFunction: session.Positions(s.Repositories()),
		RunE:              s.Run(u.run),
	}
	u.flags = cmd.Flags()
	u.flags.StringVar(&u.url, "url", "", "The new `URL`. It may also be the second argument.")
	u.flags.StringVar(&u.apiURL, "api-url", "", "`URL` of the host's API. An empty one is derived from the Git URL.")
	u.flags.BoolVar(&u.abandonDrafts, "abandon-drafts", false,
		"Move even if the new remote lacks drafts or proposals, whose objects are then deleted.")
	u.credentials.addFlags(u.flags)
	return cmd
}

func (u *update) check(cmd *cobra.Command, args []string) error {
	switch {
	case len(args) == 0:
		return errors.New("NAME is a required positional argument")
	case len(args) == 2 && u.url != "":
		return errors.New("give the URL as an argument or with --url, not both")
	case len(args) == 2:
		u.url = args[1]
	}
	if u.url == "" && !u.abandonDrafts && u.credentials == (credentials{}) && !u.flags.Changed("secret-ref") &&
		!u.flags.Changed("api-url") {
		return errors.New("nothing to update; give --url, or new credentials")
	}
	if _, err := store.ParseGitURL(u.url); err != nil && u.url != "" {
		return err
	}
	return cmp.Or(cobra.MaximumNArgs(2)(cmd, args), u.credentials.check())
}

func (u *update) run(ctx context.Context, c *cluster.Client, args []string) error {
	before := &configv1alpha1.Repository{}
	if err := c.Kube.Get(ctx, c.Key(args[0]), before); err != nil {
		return err
	}
	repository, err := u.changed(before)
	if err != nil {
		return err
	}
	// The Secret is a new one, so that the old host never sees the new login, and a wrong one loses nothing.
	secret, err := u.createSecret(ctx, c, before)
	if err != nil {
		return err
	} else if secret != nil {
		repository.Spec.Git.SecretRef.Name = secret.Name
	}
	if equality.Semantic.DeepEqual(before.Spec, repository.Spec) {
		requestSync(repository)
	}
	if err := c.Kube.Patch(ctx, repository, client.MergeFrom(before)); err != nil {
		if secret != nil && cluster.IsRefusal(err) {
			err = errors.Join(err, c.Kube.Delete(ctx, secret))
		}
		return err
	}
	if old := secretOf(before); c.Wait {
		replaced := old != "" && old != secretOf(repository)
		if err := c.AwaitSync(ctx, repository); err != nil {
			if replaced {
				u.Hintf("The Secret %q stays. To go back to it, use --secret-ref %[1]s.", old)
			}
			return err
		}
		if replaced {
			if err := deleteSecret(ctx, u.Session, c, old, ""); err != nil {
				u.Notef("Warning: %v", err)
			}
		}
	}
	u.Printf("%s updated", repository.Name)
	return nil
}

func (u *update) changed(before *configv1alpha1.Repository) (*configv1alpha1.Repository, error) {
	repository := before.DeepCopy()
	git := repository.Spec.Git
	if git == nil {
		return nil, fmt.Errorf("repository %q is not a Git repository", repository.Name)
	}
	git.Repo = cmp.Or(u.url, git.Repo)
	if u.flags.Changed("api-url") {
		git.APIURL = u.apiURL
	} else if git.APIURL != "" && store.PlaceOf(git.Repo).Host != store.PlaceOf(before.Spec.Git.Repo).Host {
		return nil, fmt.Errorf("the repository's API is at %s; say where it is on the new host with --api-url",
			git.APIURL)
	}
	if u.flags.Changed("secret-ref") {
		git.SecretRef.Name = u.credentials.existing
	}
	delete(repository.Annotations, configv1alpha1.AbandonDraftsAnnotation)
	if u.abandonDrafts && store.RedactURL(git.Repo) != repository.Status.GitRepo {
		metav1.SetMetaDataAnnotation(&repository.ObjectMeta, configv1alpha1.AbandonDraftsAnnotation, git.Repo)
	}
	return repository, nil
}

// requestSync changes the generation, so that the status of an earlier try is not taken for the answer.
func requestSync(repository *configv1alpha1.Repository) {
	schedule := cmp.Or(repository.Spec.Sync, &configv1alpha1.RepositorySync{})
	at := time.Now().Add(-clockSkew)
	if last := schedule.RunOnceAt; last != nil && last.Time.Before(at) {
		at = last.Add(-time.Second)
	}
	schedule.RunOnceAt, repository.Spec.Sync = new(metav1.NewTime(at)), schedule
}

// createSecret returns nil if the flags ask for none.
func (u *update) createSecret(
	ctx context.Context, c *cluster.Client, repository *configv1alpha1.Repository,
) (*corev1.Secret, error) {
	secret, err := u.credentials.secret(u.In, metav1.ObjectMeta{
		Namespace: repository.Namespace, GenerateName: repository.Name + "-auth-",
		Labels: map[string]string{managedByLabel: managedBy},
	})
	if err != nil || secret == nil {
		return nil, err
	}
	old := &corev1.Secret{}
	if name := secretOf(repository); name != "" {
		if err := c.Kube.Get(ctx, c.Key(name), old); apierrors.IsForbidden(err) {
			u.Notef("Warning: you may not read the Secret %q, so any CA or proxy in it is left behind", name)
		} else if client.IgnoreNotFound(err) != nil {
			return nil, err
		}
	}
	secret.Data = map[string][]byte{}
	for _, key := range connectionKeys {
		if value, ok := old.Data[key]; ok {
			secret.Data[key] = value
		}
	}
	return secret, c.Kube.Create(ctx, secret)
}
