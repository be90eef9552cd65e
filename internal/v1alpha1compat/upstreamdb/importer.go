// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package upstreamdb

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/revision/lookup"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/v1alpha1compat/catalog"
	"github.com/porch-operator/porch/internal/v1alpha1compat/metastore"
)

// workers lets the drafts of a Repository share pushes.
const workers = 16

// Importer brings upstream's rows into Git and into the metadata store.
type Importer struct {
	Source  Source
	Catalog *catalog.Catalog
	DryRun  bool
	// Again looks at the rows that an earlier import has dealt with too.
	Again bool
}

// Automatic returns the import from the database of the catalog's own store, or nil if the store has none.
func Automatic(c *catalog.Catalog) *Importer {
	if database, ok := c.Store.(*metastore.DB); ok {
		return &Importer{Source: Source{Pool: database.Pool()}, Catalog: c}
	}
	return nil
}

// Pending reports whether a Repository has rows, and has never been imported.
func (i Importer) Pending(ctx context.Context, repository metastore.Key) (bool, error) {
	if present, err := i.Source.Present(ctx); !present {
		return false, err
	}
	if earlier, err := i.Catalog.Store.Imported(ctx, repository); earlier != nil || err != nil {
		return false, err
	}
	rows, err := i.Source.rows(ctx, repository)
	return len(rows) > 0, err
}

// Result is what became of one row.
type Result struct {
	// Name is the row's own. Done of the Repository's Total rows have a result by now.
	Name        string
	Done, Total int
	// Left is empty if the row needs no more attention.
	Left metastore.Leftover
	// Earlier says that an earlier import dealt with the row.
	Earlier bool
	Note    string
}

// Import deals with the rows that are new, that have changed, or that an earlier import left.
func (i Importer) Import(ctx context.Context, repo catalog.Repository, report func(Result)) error {
	earlier, err := i.Catalog.Store.Imported(ctx, repo.Key())
	if err != nil {
		return err
	}
	if earlier == nil || i.Again {
		earlier = &metastore.Import{}
	}
	return i.run(ctx, repo, *earlier, report, func(r row) bool {
		return r.updated.After(earlier.Through) || earlier.Left[r.name] != ""
	})
}

// ImportOnce is for every sync. After the first, it only takes up the rows that failed or that wait for a rename,
// so it never brings back what a user has deleted since.
func (i Importer) ImportOnce(ctx context.Context, repo catalog.Repository, report func(Result)) error {
	if present, err := i.Source.Present(ctx); !present {
		return err
	}
	earlier, err := i.Catalog.Store.Imported(ctx, repo.Key())
	if err != nil {
		return err
	}
	if earlier == nil {
		return i.run(ctx, repo, metastore.Import{}, report, func(row) bool { return true })
	}
	open := func(left metastore.Leftover) bool { return left == metastore.Failed || left == metastore.Unnamed }
	if !slices.ContainsFunc(slices.Collect(maps.Values(earlier.Left)), open) {
		return nil
	}
	return i.run(ctx, repo, *earlier, report, func(r row) bool { return open(earlier.Left[r.name]) })
}

// run returns the first error that another try may cure.
func (i Importer) run(
	ctx context.Context, repo catalog.Repository, earlier metastore.Import, report func(Result), due func(row) bool,
) error {
	rows, err := i.Source.rows(ctx, repo.Key())
	if err != nil || len(rows) == 0 {
		return err
	}
	if err := repo.Refresh(ctx); err != nil {
		return err
	}
	j := job{Importer: i, repo: repo, earlier: earlier}
	j.renames, _ = lookup.Renames(repo.Object) // its controller reports the entries that are not sound
	if j.elsewhere, err = elsewhere(ctx, repo, rows, due); err != nil {
		return err
	}

	progress, done := metastore.Import{Through: earlier.Through, Left: map[string]metastore.Leftover{}}, 0
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(workers)
	for _, r := range rows {
		group.Go(func() (err error) {
			result := Result{Earlier: true, Left: earlier.Left[r.name], Note: "unchanged since the last import"}
			if due(r) {
				result, err = resultOf(j.importRow(ctx, r))
			}
			mu.Lock()
			defer mu.Unlock()
			if result.Left != "" {
				progress.Left[r.name] = result.Left
			}
			if due(r) {
				progress.Through = slices.MaxFunc([]time.Time{progress.Through, r.updated}, time.Time.Compare)
			}
			done++
			result.Name, result.Done, result.Total = r.name, done, len(rows)
			report(result)
			return err
		})
	}
	err = group.Wait()
	if i.DryRun || (progress.Through.Equal(earlier.Through) && maps.Equal(progress.Left, earlier.Left)) {
		return err
	}
	return errors.Join(err, i.Catalog.Store.SetImported(ctx, repo.Key(), progress))
}

func resultOf(note string, err error) (Result, error) {
	switch {
	case err == nil:
		return Result{Note: note}, nil
	case errors.Is(err, errUnnamed):
		return Result{Left: metastore.Unnamed, Note: err.Error()}, nil
	case engine.AsRefusal(err) != nil, errors.Is(err, store.ErrRefused), errors.Is(err, metastore.ErrInvalid):
		return Result{Left: metastore.Skipped, Note: err.Error()}, nil
	}
	return Result{Left: metastore.Failed, Note: err.Error()}, err
}

// elsewhere reports whether the rows are of another remote than the Repository's: they have tags, and Git has none of
// them.
func elsewhere(ctx context.Context, repo catalog.Repository, rows []row, due func(row) bool) (bool, error) {
	tagged := false
	for _, r := range rows {
		if r.number <= 0 {
			continue
		}
		if rev, err := repo.Find(ctx, r.Key); rev != nil || err != nil || !due(r) {
			return false, err
		}
		tagged = true
	}
	return tagged, nil
}
