// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package wire

import (
	"net"
	"net/url"
	"strings"

	"github.com/porch-operator/porch/internal/store"
)

func address(u *url.URL) string {
	return net.JoinHostPort(strings.ToLower(u.Hostname()), store.PortOf(u))
}
