// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package console

import (
	"net/url"
	"strconv"

	"github.com/porch-operator/porch/internal/porchctl/cluster"
)

const (
	pathParam    = "path"
	fromParam    = "from"
	treeParam    = "tree"
	secretsParam = "secrets"
)

// link is an address within the console.
type link string

func revisionAt(namespace, name string) link {
	return link("/revisions/" + url.PathEscape(namespace) + "/" + url.PathEscape(name))
}

func revisionLink(rev *cluster.Revision) link { return revisionAt(rev.Namespace, rev.Name) }

func packageLink(rev *cluster.Revision) link {
	return link((&url.URL{Path: "/packages/" + packageKeyOf(rev)}).EscapedPath())
}

func fileLink(revision link, name string) link { return (revision + "/files").With(pathParam, name) }

// With sets a parameter, or removes it if the value is empty.
func (l link) With(key, value string) link {
	address, err := url.Parse(string(l))
	if err != nil {
		return l
	}
	query := address.Query()
	if query.Del(key); value != "" {
		query.Set(key, value)
	}
	address.RawQuery = query.Encode()
	return link(address.String())
}

// pager is the part of a long list that a page shows.
type pager struct {
	// From and To count from 1.
	From, To, Total int
	Previous, Next  link
}

// paged returns the items of the page that a parameter of the address names.
func paged[T any](v *visit, param string, items []T, size int) ([]T, pager) {
	from := min(v.count(param), max(len(items)-1, 0)) / size * size
	to := min(from+size, len(items))
	p := pager{From: from + 1, To: to, Total: len(items)}
	if from > 0 {
		p.Previous = v.Here.With(param, strconv.Itoa(from-size))
	}
	if to < len(items) {
		p.Next = v.Here.With(param, strconv.Itoa(to))
	}
	return items[from:to], p
}
