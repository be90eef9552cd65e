// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package prr

import (
	"context"
	"net/http"
	"strings"

	genericserver "k8s.io/apiserver/pkg/server"

	"github.com/porch-operator/porch/internal/version"
)

type metadataKey struct{}

// OnlyMetadata reports whether a request asks for an object's metadata alone, as the garbage collector does.
func OnlyMetadata(ctx context.Context) bool {
	return ctx.Value(metadataKey{}) != nil
}

// handlerChain notes what OnlyMetadata reports, since a storage never sees the headers.
func handlerChain(api http.Handler, config *genericserver.Config) http.Handler {
	release, commit := version.String(), version.Commit()
	return genericserver.DefaultBuildHandlerChain(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set(version.Header, release)
		w.Header().Set(version.CommitHeader, commit)
		if strings.Contains(r.Header.Get("Accept"), "as=PartialObjectMetadata") {
			r = r.WithContext(context.WithValue(r.Context(), metadataKey{}, true))
		}
		api.ServeHTTP(w, r)
	}), config)
}
