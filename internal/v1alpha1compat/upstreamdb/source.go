// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package upstreamdb imports what upstream Porch keeps only in PostgreSQL: drafts, proposals, proposals to delete,
// and the metadata of every revision.
package upstreamdb

import (
	"context"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/v1alpha1compat/metastore"
)

// queryTimeout turns a database that hangs into one that is unavailable.
const queryTimeout = time.Minute

// Source is upstream's database. Every query runs in a read-only transaction.
type Source struct {
	Pool *pgxpool.Pool
}

// row is one revision. Its JSON is left as text, so that a damaged value fails only its own row.
type row struct {
	store.Key
	name    string
	number  int
	state   store.State
	updated time.Time

	meta, tasks, selfLock string
}

func query[T any](
	ctx context.Context, s Source, scan pgx.RowToFunc[T], sql string, args ...any,
) (found []T, err error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	err = pgx.BeginTxFunc(ctx, s.Pool, pgx.TxOptions{AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
		// The tables are not ours, and a cached statement would fail once upstream has changed a column's type.
		rows, _ := tx.Query(ctx, sql, append([]any{pgx.QueryExecModeDescribeExec}, args...)...)
		found, err = pgx.CollectRows(rows, scan)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%w: reading upstream Porch's database: %w", metastore.ErrUnavailable, err)
	}
	return found, nil
}

// Present reports whether the database has upstream's tables.
func (s Source) Present(ctx context.Context) (bool, error) {
	found, err := query(ctx, s, pgx.RowTo[bool], "SELECT to_regclass('package_revisions') IS NOT NULL")
	return err == nil && found[0], err
}

func (s Source) repositories(ctx context.Context) ([]metastore.Key, error) {
	return query(ctx, s, pgx.RowToStructByPos[metastore.Key],
		"SELECT DISTINCT k8s_name_space, repo_k8s_name FROM packages ORDER BY 1, 2")
}

// rows names only the columns that every version of the schema has.
func (s Source) rows(ctx context.Context, repository metastore.Key) ([]row, error) {
	scan := func(values pgx.CollectableRow) (r row, _ error) {
		var packageName, parents string
		err := values.Scan(&r.name, &packageName, &parents, &r.number, &r.state, &r.updated, &r.meta,
			&r.tasks, &r.selfLock)
		r.Package = strings.Trim(path.Join(parents, packageName[strings.LastIndex(packageName, ".")+1:]), "/")
		r.Workspace = strings.TrimPrefix(r.name, packageName+".")
		return r, err
	}
	return query(ctx, s, scan, `
		SELECT r.k8s_name, p.k8s_name, p.package_path, r.revision, r.lifecycle, r.updated, r.meta, r.tasks, r.ext_pr_id
		FROM package_revisions r JOIN packages p
			ON (p.k8s_name_space, p.k8s_name) = (r.k8s_name_space, r.package_k8s_name)
		WHERE p.k8s_name_space = $1 AND p.repo_k8s_name = $2 ORDER BY r.k8s_name`,
		repository.Namespace, repository.Name)
}

func (s Source) files(ctx context.Context, namespace, name string) (content.Files, error) {
	files := content.Files{}
	_, err := query(ctx, s, func(values pgx.CollectableRow) (string, error) {
		var key, text string
		err := values.Scan(&key, &text)
		files[key] = content.File{Data: []byte(text)}
		return key, err
	}, "SELECT resource_key, resource_value FROM resources WHERE k8s_name_space = $1 AND k8s_name = $2", namespace,
		name)
	return files, err
}
