// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package metastore

import (
	"fmt"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The values of --cache-type.
const (
	typeCR = "CR"
	typeDB = "DB"
)

// Open returns the store that --cache-type names. It makes no connection.
func Open(cacheType string, live client.WithWatch, getenv func(string) string) (Store, error) {
	switch strings.ToUpper(cacheType) {
	case typeCR:
		return CR{Client: live}, nil
	case typeDB:
		pool, err := NewPool(getenv)
		if err != nil {
			return nil, fmt.Errorf("opening the DB store: %w", err)
		}
		return NewDB(pool), nil
	}
	return nil, fmt.Errorf("--cache-type is %q, and must be CR or DB", cacheType)
}
