// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package wire

import (
	"fmt"
	"net"
	"net/url"
	"strings"

	"github.com/porch-operator/porch/internal/store"
)

func address(u *url.URL) string {
	return net.JoinHostPort(strings.ToLower(u.Hostname()), store.PortOf(u))
}

func parseProxy(raw string) (*url.URL, error) {
	u, err := url.Parse(raw)
	if err != nil || u.Host == "" {
		return nil, fmt.Errorf("%w: the proxy is not a URL such as http://host:port", store.ErrInvalid)
	}
	return u, nil
}
