// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package metastore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
)

// NewPool reads upstream Porch's DB_* variables. It makes no connection.
func NewPool(getenv func(string) string) (*pgxpool.Pool, error) {
	// A value that was read from a file usually ends in a line break.
	value := func(name, fallback string) string { return cmp.Or(strings.TrimRight(getenv(name), "\r\n"), fallback) }
	if driver := value("DB_DRIVER", "pgx"); driver != "pgx" {
		return nil, fmt.Errorf("DB_DRIVER is %q, and only pgx is supported", driver)
	}
	host, name, user := value("DB_HOST", ""), value("DB_NAME", ""), value("DB_USER", "")
	if host == "" || name == "" || user == "" {
		return nil, errors.New("the database needs the variables DB_HOST, DB_NAME and DB_USER")
	}
	connections, err := strconv.ParseInt(value("DB_MAX_CONNECTIONS", "10"), 10, 32)
	if err != nil || connections < 1 {
		return nil, errors.New("DB_MAX_CONNECTIONS must be a number above 0")
	}
	lifetime, err := time.ParseDuration(value("DB_MAX_CONN_LIFETIME", "3m"))
	if err != nil {
		return nil, fmt.Errorf("DB_MAX_CONN_LIFETIME: %w", err)
	}
	settings := url.Values{"connect_timeout": {"5"}, "application_name": {"porch-operator"}}
	if mode := value("DB_SSL_MODE", ""); mode != "" {
		settings.Set("sslmode", mode)
	}
	address := url.URL{
		Scheme: "postgres", User: url.User(user), Host: net.JoinHostPort(host, value("DB_PORT", "5432")),
		Path: "/" + name, RawQuery: settings.Encode(),
	}
	config, err := pgxpool.ParseConfig(address.String())
	if err != nil {
		return nil, fmt.Errorf("reading the DB_* variables: %w", err)
	}
	// The password stays out of the address, which errors quote.
	config.ConnConfig.Password = value("DB_PASSWORD", config.ConnConfig.Password)
	config.MaxConns, config.MaxConnLifetime = int32(connections), lifetime
	return pgxpool.NewWithConfig(context.Background(), config)
}
