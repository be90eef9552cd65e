// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package metastore

import (
	"fmt"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Open returns the store that --cache-type names. It makes no connection.
func Open(cacheType string, live client.WithWatch, getenv func(string) string) (Store, error) {
	switch strings.ToUpper(cacheType) {
	case "CR":
		return CR{Client: live}, nil
	case "DB":
		pool, err := NewPool(getenv)
		if err != nil {
			return nil, fmt.Errorf("--cache-type=%s: %w", cacheType, err)
		}
		return NewDB(pool), nil
	}
	return nil, fmt.Errorf("--cache-type is %q, and must be CR or DB", cacheType)
}
