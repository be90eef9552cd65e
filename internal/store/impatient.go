// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package store

import "context"

type impatientKey struct{}

// Impatient marks the context of a read that a person waits for. It fails within seconds if the server is silent.
func Impatient(ctx context.Context) context.Context {
	return context.WithValue(ctx, impatientKey{}, true)
}

// IsImpatient reports whether Impatient has marked a context.
func IsImpatient(ctx context.Context) bool {
	return ctx.Value(impatientKey{}) != nil
}
