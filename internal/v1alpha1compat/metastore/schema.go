// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package metastore

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// migrations take the schema from one version to the next. Add to the end, and never change one that was released.
var migrations = []string{`
	CREATE TABLE porch_operator.revisions (
		namespace  text COLLATE "C" NOT NULL,
		name       text COLLATE "C" NOT NULL,
		repository text NOT NULL,
		version    bigint NOT NULL,
		metadata   json NOT NULL,
		details    json NOT NULL,
		PRIMARY KEY (namespace, name)
	);
	CREATE INDEX ON porch_operator.revisions (namespace, repository);

	CREATE TABLE porch_operator.changes (LIKE porch_operator.revisions, removed boolean NOT NULL,
		PRIMARY KEY (version));

	-- Starting from the time, a new database never repeats a version that clients had from an earlier one.
	CREATE TABLE porch_operator.clock (version bigint NOT NULL);
	INSERT INTO porch_operator.clock VALUES (extract(epoch FROM now()) * 1000000);

	CREATE TABLE porch_operator.imports (
		namespace  text NOT NULL,
		repository text NOT NULL,
		progress   json NOT NULL,
		PRIMARY KEY (namespace, repository)
	)`,
}

// migrate runs the migrations that the database lacks. The lock keeps replicas from doing so at once.
func migrate(ctx context.Context, tx pgx.Tx) error {
	if _, err := tx.Exec(ctx, "SELECT pg_advisory_xact_lock(hashtext('porch_operator'))"); err != nil {
		return err
	}
	// IF NOT EXISTS would need the right to create schemas, even where an administrator has made this one.
	var exists bool
	err := tx.QueryRow(ctx, "SELECT to_regnamespace('porch_operator') IS NOT NULL").Scan(&exists)
	if err == nil && !exists {
		_, err = tx.Exec(ctx, "CREATE SCHEMA porch_operator")
	}
	if err == nil {
		_, err = tx.Exec(ctx, "CREATE TABLE IF NOT EXISTS porch_operator.migrations (version integer PRIMARY KEY)")
	}
	var version int
	if err == nil {
		err = tx.QueryRow(ctx, "SELECT coalesce(max(version), 0) FROM porch_operator.migrations").Scan(&version)
	}
	if err != nil {
		return fmt.Errorf("preparing the schema porch_operator: %w", err)
	}
	if version > len(migrations) {
		return fmt.Errorf("the schema porch_operator is at version %d, and this release knows only %d",
			version, len(migrations))
	}
	for ; version < len(migrations); version++ {
		if _, err := tx.Exec(ctx, fmt.Sprintf("%s; INSERT INTO porch_operator.migrations VALUES (%d)",
			migrations[version], version+1)); err != nil {
			return fmt.Errorf("migrating the schema porch_operator to version %d: %w", version+1, err)
		}
	}
	return nil
}
