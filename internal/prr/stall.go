// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package prr

import (
	"net/http"
	"slices"
	"time"

	"k8s.io/apiserver/pkg/endpoints/responsewriter"

	"github.com/porch-operator/porch/internal/memory"
)

const (
	// A client must take partBytes within stallTime, which is less than others wait for the room that it holds.
	partBytes = 64 << 10
	stallTime = memory.RequestPatience * 2 / 3
)

// droppingStalled hangs up on a client who has stopped reading. It must come before the library's timeout, behind
// which a handler can outlive its connection.
func droppingStalled(api http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		api.ServeHTTP(responsewriter.WrapForHTTP1Or2(impatientWriter{w}), r)
	})
}

type impatientWriter struct{ http.ResponseWriter }

func (w impatientWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w impatientWriter) Write(data []byte) (written int, _ error) {
	// A connection that takes no deadline has closed, and the write says so.
	connection := http.NewResponseController(w.ResponseWriter)
	defer func() { _ = connection.SetWriteDeadline(time.Time{}) }()
	for part := range slices.Chunk(data, partBytes) {
		_ = connection.SetWriteDeadline(time.Now().Add(stallTime))
		n, err := w.ResponseWriter.Write(part)
		if written += n; err != nil {
			return written, err
		}
	}
	return written, nil
}
