// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package prr

import (
	"net/http"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/endpoints/handlers/responsewriters"
	"k8s.io/apiserver/pkg/endpoints/request"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	"github.com/porch-operator/porch/internal/memory"
)

// withinBudget holds a request's memory from before its body is read until its reply has been written.
func withinBudget(api http.Handler, budget *memory.Budget, codecs runtime.NegotiatedSerializer) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx := r.Context()
		var namespace string
		if info, known := request.RequestInfoFrom(ctx); known {
			namespace = info.Namespace
		}
		ctx, end := memory.BeginRequest(memory.With(ctx, budget), namespace)
		defer end()
		if err := memory.Load(ctx, r.ContentLength); err != nil {
			responsewriters.ErrorNegotiated(statusError("", err), codecs, porchv1alpha1.SchemeGroupVersion, w, r)
			return
		}
		api.ServeHTTP(w, r.WithContext(ctx))
	})
}
