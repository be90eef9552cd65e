// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package prr

import (
	"context"
	"net/http"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	genericserver "k8s.io/apiserver/pkg/server"

	"github.com/porch-operator/porch/internal/version"
)

type formKey struct{}

// form is how much of its objects a request wants back.
type form int

const (
	// whole is JSON or YAML.
	whole form = iota
	metadataOnly
	// table has each row's metadata at most, and wholeTable each row's object.
	table
	wholeTable
)

func formOf(r *http.Request) form {
	accepted := r.Header.Get("Accept")
	if strings.Contains(accepted, "as=PartialObjectMetadata") {
		return metadataOnly
	}
	switch first, _, _ := strings.Cut(accepted, ","); {
	case !strings.Contains(first, "as=Table"):
		return whole
	case r.URL.Query().Get("includeObject") == string(metav1.IncludeObject):
		return wholeTable
	}
	return table
}

func wantedForm(ctx context.Context) form {
	wanted, _ := ctx.Value(formKey{}).(form)
	return wanted
}

// OnlyMetadata reports whether a request asks for an object's metadata alone, as the garbage collector does.
func OnlyMetadata(ctx context.Context) bool {
	return wantedForm(ctx) == metadataOnly
}

// handlerChain notes the form, since a storage never sees the headers.
func handlerChain(api http.Handler, config *genericserver.Config) http.Handler {
	release, commit := version.String(), version.Commit()
	return genericserver.DefaultBuildHandlerChain(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set(version.Header, release)
		w.Header().Set(version.CommitHeader, commit)
		api.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), formKey{}, formOf(r))))
	}), config)
}
