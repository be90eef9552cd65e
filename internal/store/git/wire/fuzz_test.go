// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package wire

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	. "github.com/onsi/gomega"
)

// FuzzListing checks that a list of refs which is cut short never reads as a shorter list.
func FuzzListing(f *testing.F) {
	line := func(text string) string { return fmt.Sprintf("%04x%s\n", len(text)+5, text) }
	id := strings.Repeat("1", 40)
	listing := line("# service=git-upload-pack") + "0000" + line(id+" HEAD\x00atomic") +
		line(id+" refs/heads/main") + line(id+" refs/tags/a/v1") + line(id+" refs/tags/a/v1^{}") + "0000"
	for _, cut := range []uint{0, 34, 91, 152, uint(len(listing) - 1)} {
		f.Add(listing, cut)
	}
	f.Fuzz(func(t *testing.T, text string, cut uint) {
		whole, part := &Session{Refs: map[string]plumbing.Hash{}}, &Session{Refs: map[string]plumbing.Hash{}}
		err := whole.readRefs(strings.NewReader(text))
		if part.readRefs(strings.NewReader(text[:min(cut, uint(len(text)))])) == nil {
			NewWithT(t).Expect(err).NotTo(HaveOccurred())
			NewWithT(t).Expect(part.Refs).To(Equal(whole.Refs))
		}
	})
}
