// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package repo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	_ "time/tzdata" // A schedule may name a time zone that this machine lacks.

	"github.com/robfig/cron/v3"
	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/session"
)

// This label marks the Secrets that reg makes, which are the only ones that unreg deletes.
const managedByLabel, managedBy = "app.kubernetes.io/managed-by", "porchctl"

type register struct {
	*session.Session
	credentials credentials

	name, schedule string
	migrated       bool
	spec           configv1alpha1.RepositorySpec
	git            configv1alpha1.GitRepository
	// askedToWait says that --wait was typed.
	askedToWait bool
}

func newRegister(s *session.Session) *cobra.Command {
	r := &register{Session: s}
	cmd := &cobra.Command{
		Use:     "reg URL",
		Aliases: []string{"register"},
		Short:   "Register a repository",
		Long: `Creates a Repository, and waits for its first sync. Credentials go into a Secret that has its name and
"-auth".

If the sync fails, the Repository stays and is retried. The command then fails with --v1alpha2 or an explicit --wait.`,
		Example: `  porchctl repo reg https://git.example.com/platform/blueprints.git --v1alpha2
  porchctl repo reg https://git.example.com/sites.git --v1alpha2 --deployment --repo-basic-username porch \
      --repo-token-file - <token.txt
  porchctl repo reg git@git.example.com:sites.git --v1alpha2 --repo-ssh-key-file id_ed25519 \
      --repo-known-hosts-file known_hosts`,
		Args:              r.check,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              s.Run(r.run),
	}
	flags := cmd.Flags()
	flags.StringVar(&r.name, "name", "", "Name of the Repository. The default is the URL's last segment, without .git.")
	flags.StringVar(&r.git.Branch, "branch", "main", "Branch that receives published packages.")
	flags.StringVar(&r.git.Directory, "directory", "/", "Directory that holds the packages.")
	flags.BoolVar(&r.git.CreateBranch, "create-branch", false, "Create the branch if it is missing.")
	flags.StringVar(&r.spec.Description, "description", "", "Free text.")
	flags.BoolVar(&r.spec.Deployment, "deployment", false, "Its packages are ready to apply.")
	flags.StringVar(&r.schedule, "sync-schedule", "", "Cron expression for full syncs.")
	flags.BoolVar(&r.migrated, "v1alpha2", false, "Serve its revisions through the v1alpha2 API.")
	r.credentials.addFlags(flags)
	return cmd
}

func (r *register) check(cmd *cobra.Command, args []string) error {
	r.askedToWait = cmd.Flags().Changed("wait")
	if len(args) == 0 {
		return errors.New("repository is required positional argument")
	}
	if err := checkSchedule(r.schedule); err != nil {
		return fmt.Errorf("invalid sync-schedule cron expression: %w", err)
	}
	return cmp.Or(cobra.MaximumNArgs(1)(cmd, args), r.credentials.check())
}

func checkSchedule(schedule string) error {
	if schedule == "" {
		return nil
	}
	if !strings.Contains(schedule, " ") && strings.Contains(schedule, "TZ=") {
		// The parser would panic.
		return errors.New("a time zone needs a schedule after it")
	}
	_, err := cron.ParseStandard(schedule)
	return err
}

func (r *register) run(ctx context.Context, c *cluster.Client, args []string) error {
	url := args[0]
	meta := metav1.ObjectMeta{Namespace: c.Namespace, Name: cmp.Or(r.name, nameFrom(url))}
	secret, err := r.credentials.secret(r.In, metav1.ObjectMeta{
		Namespace: meta.Namespace, Name: meta.Name + "-auth", Labels: map[string]string{managedByLabel: managedBy},
	})
	if err != nil {
		return err
	}
	secretName := r.credentials.existing
	if secret != nil {
		if err := c.Kube.Create(ctx, secret); apierrors.IsAlreadyExists(err) {
			return fmt.Errorf("%w; use it with --secret-ref %s, or choose another --name", err, secret.Name)
		} else if err != nil {
			return err
		}
		secretName = secret.Name
	}
	repository := r.repository(meta, url, configv1alpha1.SecretRef{Name: secretName})
	if err := c.Kube.Create(ctx, repository); err != nil {
		if secret != nil {
			// It would be in the way of the next try.
			err = errors.Join(err, c.Kube.Delete(ctx, secret))
		}
		return err
	}
	if !c.Wait {
		return nil
	}
	err = c.AwaitSync(ctx, repository)
	if err != nil && !r.migrated && !r.askedToWait {
		// Scripts for v1alpha1 register a repository before it can be reached.
		r.Notef("Warning: %v", err)
		return nil
	}
	return err
}

func nameFrom(url string) string {
	url = strings.TrimSuffix(strings.TrimRight(url, "/"), ".git")
	return url[strings.LastIndexAny(url, "/:")+1:]
}

func (r *register) repository(
	meta metav1.ObjectMeta, url string, secret configv1alpha1.SecretRef,
) *configv1alpha1.Repository {
	repository := &configv1alpha1.Repository{ObjectMeta: meta, Spec: r.spec}
	spec := &repository.Spec
	if registry, ok := strings.CutPrefix(url, "oci://"); ok {
		spec.Type, spec.Oci = configv1alpha1.RepositoryTypeOCI, &configv1alpha1.OciRepository{
			Registry: registry, SecretRef: secret,
		}
	} else {
		spec.Type, spec.Git = configv1alpha1.RepositoryTypeGit, new(r.git)
		spec.Git.Repo, spec.Git.SecretRef = url, secret
	}
	if r.schedule != "" {
		spec.Sync = &configv1alpha1.RepositorySync{Schedule: r.schedule}
	}
	if r.migrated {
		repository.Annotations = map[string]string{configv1alpha1.MigrationAnnotation: "true"}
	}
	return repository
}
