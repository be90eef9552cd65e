// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package upstreamdb

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/kpt/render"
	"github.com/porch-operator/porch/internal/prr"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/revision/lookup"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/git"
	"github.com/porch-operator/porch/internal/v1alpha1compat/catalog"
	"github.com/porch-operator/porch/internal/v1alpha1compat/metastore"
)

// CommandName is the manager's first argument for an import.
const CommandName = "import-upstream-db"

// command is one run of the import by hand.
type command struct {
	Importer
	kubeconfig, cacheType string
	namespace, repository string
	useCABundle           bool
	limits                content.Limits

	out io.Writer
	// The counts of rows, and of Repositories that could not be finished.
	imported, unchanged, left, failed int
}

// Main imports every Repository that upstream's database has rows for. It fails if it leaves any row.
func Main(ctx context.Context, args []string, getenv func(string) string, out io.Writer) error {
	c := &command{out: out}
	if err := c.parseFlags(args, getenv); errors.Is(err, flag.ErrHelp) {
		return nil
	} else if err != nil {
		return err
	}
	pool, err := metastore.NewPool(func(name string) string { return cmp.Or(getenv("UPSTREAM_"+name), getenv(name)) })
	if err != nil {
		return err
	}
	defer pool.Close()
	c.Source = Source{Pool: pool}
	if present, err := c.Source.Present(ctx); !present {
		return cmp.Or(err,
			errors.New("the database has no table package_revisions, so it is not upstream Porch's; check DB_NAME"))
	}

	cache, err := git.NewCache(git.Options{Limits: c.limits})
	if err != nil {
		return err
	}
	defer cache.Shutdown()
	if err := c.connect(cache, getenv); err != nil {
		return err
	}
	return c.importAll(ctx)
}

func (c *command) parseFlags(args []string, getenv func(string) string) error {
	flags := flag.NewFlagSet(CommandName, flag.ContinueOnError)
	flags.SetOutput(c.out)
	flags.BoolVar(&c.DryRun, "dry-run", false, "Say what would be done, and write nothing.")
	flags.BoolVar(&c.Again, "again", false,
		"Import the rows that an earlier run dealt with too. That brings back drafts that were deleted since.")
	flags.StringVar(&c.namespace, "namespace", "", "Import only this namespace.")
	flags.StringVar(&c.repository, "repository", "", "Import only the Repositories of this name.")
	flags.StringVar(&c.kubeconfig, "kubeconfig", getenv("KUBECONFIG"),
		"Path of a kubeconfig. Without one, the pod's own cluster is used.")
	const likeManager = " As the manager's flag."
	flags.StringVar(&c.cacheType, "cache-type", cmp.Or(getenv("CACHE_TYPE"), "CR"),
		"Where the metadata goes: CR or DB."+likeManager)
	flags.BoolVar(&c.useCABundle, "repositories.use-user-defined-ca-bundle", false,
		"Trust the Secret <namespace>-ca-bundle."+likeManager)
	flags.Int64Var(&c.limits.Bytes, "max-package-bytes", content.DefaultLimits.Bytes,
		"Total size of a package's files."+likeManager)
	flags.IntVar(&c.limits.Files, "max-package-files", content.DefaultLimits.Files,
		"Number of files in a package."+likeManager)
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q", flags.Arg(0))
	}
	return nil
}

func (c *command) connect(cache store.Opener, getenv func(string) string) error {
	config, err := clientcmd.BuildConfigFromFlags("", c.kubeconfig)
	if err != nil {
		return fmt.Errorf("finding the cluster: %w", err)
	}
	config.QPS = -1
	scheme := runtime.NewScheme()
	if err := errors.Join(corev1.AddToScheme(scheme), configv1alpha1.AddToScheme(scheme)); err != nil {
		return err
	}
	live, err := client.NewWithWatch(config, client.Options{Scheme: scheme, FieldOwner: revision.FieldManager})
	if err != nil {
		return err
	}
	c.Catalog = &catalog.Catalog{
		Locator: &lookup.Locator{Cache: live, Live: live, Store: cache, UseCABundle: c.useCABundle},
		Engine:  engine.New(engine.Options{Renderer: render.Renderer{Limits: c.limits}}),
		Client:  live,
	}
	c.Catalog.Store, err = metastore.Open(c.cacheType, live, getenv)
	return err
}

func (c *command) importAll(ctx context.Context) error {
	repositories, err := c.Source.repositories(ctx)
	if err != nil {
		return err
	}
	if c.DryRun {
		c.printf("This is a dry run, which writes nothing.")
	}
	for _, key := range repositories {
		if key.Namespace != cmp.Or(c.namespace, key.Namespace) || key.Name != cmp.Or(c.repository, key.Name) {
			continue
		}
		c.printf("Repository %s", key)
		if err := c.importRepository(ctx, key); err != nil {
			c.printf("  Error: %v", err)
			c.failed++
		}
	}
	c.printf("%d imported, %d unchanged, %d skipped", c.imported, c.unchanged, c.left)
	switch {
	case c.left+c.failed > 0:
		return errors.New("the import is not complete; mend the causes above, and run it again")
	case c.imported+c.unchanged == 0 && c.namespace+c.repository != "":
		return errors.New("no revision in the database matches --namespace and --repository")
	}
	return nil
}

// importRepository reports each row, even if it cannot begin.
func (c *command) importRepository(ctx context.Context, key metastore.Key) error {
	began := false
	repo, cause := c.open(ctx, key)
	if cause == nil {
		defer c.Catalog.Locator.Store.Close(repo.ID)
		cause = c.Import(ctx, repo, func(result Result) {
			began = true
			c.report(result)
		})
	}
	if began || cause == nil {
		return cause
	}
	rows, err := c.Source.rows(ctx, key)
	for i, r := range rows {
		c.report(Result{Name: r.name, Done: i + 1, Total: len(rows), Left: metastore.Skipped,
			Note: "its Repository cannot be used"})
	}
	return errors.Join(cause, err)
}

func (c *command) open(ctx context.Context, key metastore.Key) (catalog.Repository, error) {
	object := &configv1alpha1.Repository{}
	if err := cmp.Or(c.Catalog.Client.Get(ctx, key, object), prr.CheckNotSuspended(object)); err != nil {
		return catalog.Repository{}, err
	}
	return c.Catalog.Open(object)
}

func (c *command) report(result Result) {
	switch {
	case result.Left != "":
		result.Note = "SKIPPED: " + result.Note
		c.left++
	case result.Earlier:
		c.unchanged++
	default:
		c.imported++
	}
	c.printf("  [%d/%d] %s: %s", result.Done, result.Total, result.Name, result.Note)
}

func (c *command) printf(format string, args ...any) {
	_, _ = fmt.Fprintf(c.out, format+"\n", args...)
}
