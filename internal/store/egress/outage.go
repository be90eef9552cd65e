// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package egress

import (
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
)

// Outage is a download that failed because its server was out of reach or overloaded.
type Outage struct{ Err error }

func (o Outage) Error() string { return o.Err.Error() }
func (o Outage) Unwrap() error { return o.Err }

// Overloaded reports whether an HTTP status says that the same request may pass later.
func Overloaded(status int) bool {
	return status >= http.StatusInternalServerError || status == http.StatusTooManyRequests ||
		status == http.StatusRequestTimeout
}

// Unreachable reports whether a connection failed or broke, and not because it was refused here or was not trusted.
func Unreachable(err error) bool {
	_, network := errors.AsType[net.Error](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, refused := errors.AsType[Refusal](err)
	return (network || errors.Is(err, io.ErrUnexpectedEOF)) && !untrusted && !refused
}
