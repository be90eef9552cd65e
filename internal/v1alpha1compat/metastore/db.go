// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package metastore

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/store"
)

const (
	// queryTimeout turns a database that hangs into one that is unavailable.
	queryTimeout = 10 * time.Second
	// keptChanges is how far a replica's watch may fall behind before it has to list again.
	keptChanges = 10_000

	recordColumns = "namespace, name, repository, version, metadata, details"
)

// DB keeps records in PostgreSQL, in the schema porch_operator. It connects when it is first used.
type DB struct {
	pool     *pgxpool.Pool
	migrated atomic.Bool
}

// NewDB returns a store on the pool.
func NewDB(pool *pgxpool.Pool) *DB {
	return &DB{pool: pool}
}

// Pool leads to the store's database, which may be upstream Porch's too.
func (s *DB) Pool() *pgxpool.Pool {
	return s.pool
}

// transact runs work in a transaction, on a schema that is up to date.
func (s *DB) transact(ctx context.Context, options pgx.TxOptions, work func(context.Context, pgx.Tx) error) error {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	var err error
	if !s.migrated.Load() {
		err = pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error { return migrate(ctx, tx) })
		s.migrated.Store(err == nil)
	}
	if err == nil {
		err = pgx.BeginTxFunc(ctx, s.pool, options, func(tx pgx.Tx) error { return work(ctx, tx) })
	}
	if err == nil || errors.Is(err, ErrConflict) || errors.Is(err, ErrExpired) {
		return err
	}
	// The database that comes back may be an empty one.
	s.migrated.Store(false)
	return fmt.Errorf("%w: %w", ErrUnavailable, err)
}

func (s *DB) read(ctx context.Context, work func(context.Context, pgx.Tx) error) error {
	return s.transact(ctx, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, work)
}

func scanRecord(row pgx.CollectableRow) (*Record, error) {
	r := &Record{}
	return r, row.Scan(r.columns()...)
}

func (r *Record) columns() []any {
	return []any{&r.Key.Namespace, &r.Key.Name, &r.Repository, (*uint64)(&r.Version), &r.Metadata, &r.Details}
}

func clock(ctx context.Context, tx pgx.Tx) (Version, error) {
	var now uint64
	err := tx.QueryRow(ctx, "SELECT version FROM porch_operator.clock").Scan(&now)
	return Version(now), err
}

// Get implements Store.
func (s *DB) Get(ctx context.Context, key Key) (record *Record, err error) {
	err = s.read(ctx, func(ctx context.Context, tx pgx.Tx) error {
		rows, _ := tx.Query(ctx, "SELECT "+recordColumns+
			" FROM porch_operator.revisions WHERE namespace = $1 AND name = $2", key.Namespace, key.Name)
		records, err := pgx.CollectRows(rows, scanRecord)
		if len(records) > 0 {
			record = records[0]
		}
		return err
	})
	return record, err
}

// cursor is what a continue token holds. Later pages may be newer than Version, and a watch from it makes up for that.
type cursor struct {
	Version Version `json:"version"`
	After   Key     `json:"after"`
}

// List implements Store.
func (s *DB) List(ctx context.Context, query Query) (Page, error) {
	var at cursor
	if query.Continue != "" {
		token, err := base64.RawURLEncoding.DecodeString(query.Continue)
		if err != nil || json.Unmarshal(token, &at) != nil || at.Version == 0 {
			return Page{}, fmt.Errorf("%w: the continue token is not valid", ErrInvalid)
		}
	}
	var limit *int64
	if query.Limit > 0 {
		limit = new(query.Limit + 1)
	}
	var prefix string
	if query.Repository != "" && query.Package != "" {
		prefix = revision.Name{Repository: query.Repository, Key: store.Key{Package: query.Package}}.String()
	}
	page := Page{Version: at.Version}
	err := s.read(ctx, func(ctx context.Context, tx pgx.Tx) (err error) {
		if page.Version == 0 {
			if page.Version, err = clock(ctx, tx); err != nil {
				return err
			}
		}
		rows, _ := tx.Query(ctx, "SELECT "+recordColumns+` FROM porch_operator.revisions
			WHERE ($1 = '' OR namespace = $1) AND ($2 = '' OR repository = $2) AND starts_with(name, $3)
				AND (namespace, name) > ($4, $5)
			ORDER BY namespace, name LIMIT $6`, query.Namespace, query.Repository, prefix, at.After.Namespace,
			at.After.Name, limit)
		page.Records, err = pgx.CollectRows(rows, scanRecord)
		return err
	})
	if err != nil || limit == nil || int64(len(page.Records)) < *limit {
		return page, err
	}
	page.Records = page.Records[:query.Limit]
	token, err := json.Marshal(cursor{page.Version, page.Records[query.Limit-1].Key})
	page.Continue = base64.RawURLEncoding.EncodeToString(token)
	return page, err
}

// Put implements Store.
func (s *DB) Put(ctx context.Context, record *Record) (*Record, error) {
	statement := `UPDATE porch_operator.revisions SET repository = @repository, version = @next, metadata = @metadata,
		details = @details
		WHERE namespace = @namespace AND name = @name AND version = @version`
	if record.Version == 0 {
		statement = `INSERT INTO porch_operator.revisions (` + recordColumns + `)
			VALUES (@namespace, @name, @repository, @next, @metadata, @details) ON CONFLICT DO NOTHING`
	}
	version, err := s.write(ctx, statement, record, false)
	if err != nil {
		return nil, err
	}
	stored := record.Clone()
	stored.Version = version
	return stored, nil
}

// Remove implements Store.
func (s *DB) Remove(ctx context.Context, record *Record) error {
	_, err := s.write(ctx, "DELETE FROM porch_operator.revisions WHERE namespace = @namespace AND name = @name AND "+
		"version = @version", record, true)
	if errors.Is(err, ErrConflict) {
		if current, getErr := s.Get(ctx, record.Key); current == nil {
			return getErr
		}
	}
	return err
}

// write holds the clock's row until it commits, so versions have no gaps and become visible in order.
func (s *DB) write(ctx context.Context, statement string, record *Record, removed bool) (Version, error) {
	var next uint64
	err := s.transact(ctx, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(ctx context.Context, tx pgx.Tx) error {
		if err := tx.QueryRow(ctx, "UPDATE porch_operator.clock SET version = version + 1 RETURNING version").
			Scan(&next); err != nil {
			return err
		}
		args := pgx.NamedArgs{
			"namespace": record.Key.Namespace, "name": record.Key.Name, "repository": record.Repository,
			"version": uint64(record.Version), "next": next, "metadata": record.Metadata, "details": record.Details,
			"removed": removed,
		}
		if result, err := tx.Exec(ctx, statement, args); err != nil {
			return err
		} else if result.RowsAffected() == 0 {
			return ErrConflict
		}
		batch := &pgx.Batch{}
		batch.Queue(`INSERT INTO porch_operator.changes (`+recordColumns+`, removed)
			VALUES (@namespace, @name, @repository, @next, @metadata, @details, @removed)`, args)
		batch.Queue("DELETE FROM porch_operator.changes WHERE version = $1", next-keptChanges)
		batch.Queue("NOTIFY porch_operator")
		return tx.SendBatch(ctx, batch).Close()
	})
	return Version(next), err
}

// Watch implements Store. It also looks without being notified, since a pooler may not pass notifications on.
func (s *DB) Watch(ctx context.Context, after Version, report func(Change)) error {
	const poll = 5 * time.Second
	listener, err := pgx.ConnectConfig(ctx, s.pool.Config().ConnConfig)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	defer func() { _ = listener.Close(ctx) }()
	_, err = listener.Exec(ctx, "LISTEN porch_operator")
	for ctx.Err() == nil && (err == nil || errors.Is(err, context.DeadlineExceeded)) {
		changes, readErr := s.changes(ctx, after)
		if readErr != nil {
			return readErr
		}
		for _, change := range changes {
			report(change)
			after = change.Version
		}
		report(Change{Version: after})
		waiting, cancel := context.WithTimeout(ctx, poll)
		_, err = listener.WaitForNotification(waiting)
		cancel()
	}
	return fmt.Errorf("%w: %w", ErrUnavailable, errors.Join(err, ctx.Err()))
}

func (s *DB) changes(ctx context.Context, after Version) (changes []Change, err error) {
	err = s.read(ctx, func(ctx context.Context, tx pgx.Tx) error {
		now, err := clock(ctx, tx)
		if err != nil || now == after {
			return err
		}
		rows, _ := tx.Query(ctx, "SELECT "+recordColumns+
			", removed FROM porch_operator.changes WHERE version > $1 ORDER BY version", uint64(after))
		changes, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (Change, error) {
			change := Change{Record: &Record{}}
			err := row.Scan(append(change.Record.columns(), &change.Removed)...)
			change.Version = change.Record.Version
			return change, err
		})
		if err == nil && after+Version(len(changes)) != now {
			return ErrExpired
		}
		return err
	})
	return changes, err
}

// Imported implements Store. It does not create the schema, since a dry run writes nothing.
func (s *DB) Imported(ctx context.Context, repository Key) (progress *Import, err error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	var created bool
	if err := s.pool.QueryRow(ctx, "SELECT to_regclass('porch_operator.imports') IS NOT NULL").
		Scan(&created); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	} else if !created {
		return nil, nil
	}
	err = s.read(ctx, func(ctx context.Context, tx pgx.Tx) error {
		return tx.QueryRow(ctx,
			"SELECT (SELECT progress FROM porch_operator.imports WHERE namespace = $1 AND repository = $2)",
			repository.Namespace, repository.Name).Scan(&progress)
	})
	return progress, err
}

// SetImported implements Store.
func (s *DB) SetImported(ctx context.Context, repository Key, progress Import) error {
	return s.transact(ctx, pgx.TxOptions{}, func(ctx context.Context, tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `INSERT INTO porch_operator.imports VALUES ($1, $2, $3)
			ON CONFLICT (namespace, repository) DO UPDATE SET progress = excluded.progress`, repository.Namespace,
			repository.Name, progress)
		return err
	})
}
