// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"fmt"
	"strings"
	"testing"

	"github.com/porch-operator/porch/internal/store"
)

// withTags has ten published revisions of each package.
func withTags(b *testing.B, tags int) *fixture {
	f := newEmptyFixture(b)
	var script strings.Builder
	for i := range tags {
		pkg, number := fmt.Sprint("p", i/10), i%10+1
		fmt.Fprintf(&script, `commit refs/heads/main
mark :1
committer A <a@example.com> %[1]d +0000
data <<END
Approve

kpt:{"package":"%[2]s","workspaceName":"w%[3]d","revision":"%[3]d"}
END
M 644 inline %[2]s/Kptfile
data <<END
name: %[1]d
END
reset refs/tags/%[2]s/v%[3]d
from :1

`, i, pkg, number)
	}
	f.bare.Pipe(script.String(), "fast-import")
	f.bare.Git("gc")
	return f
}

func BenchmarkRepository(b *testing.B) {
	for _, tags := range []int{100, 10_000} {
		f := withTags(b, tags)
		f.cache.Subscribe(func(store.ID, []store.Key) {})
		f.list()
		published := 0
		for _, c := range []struct {
			name string
			run  func()
		}{
			{"first load", func() { f.withCache(Options{}).list() }},
			{"idle refresh", f.refresh},
			{"revisions of a package", func() { f.get("p7", "w1") }},
			{"publish", func() {
				published++
				f.create("p7", fmt.Sprint("new", published), store.Published)
			}},
		} {
			b.Run(fmt.Sprintf("%s/%d tags", c.name, tags), func(b *testing.B) {
				for b.Loop() {
					c.run()
				}
			})
		}
	}
}
