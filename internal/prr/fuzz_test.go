// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package prr

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// FuzzName checks that the options of any name can be written again, and then mean the same.
func FuzzName(f *testing.F) {
	for _, name := range []string{
		"r.a.ws", "r.a.ws?", "r.a.ws?partial", "r.a.ws?partial=No&path-only=1", "r.a.ws?partial&partial=false",
		"r.a.ws?partial=ture",
		`r.a.ws?file=a:b+c.yaml&&file=d\:e\\=?`, `r.a.ws?file=a\`, "r.a.ws?file", "?x",
	} {
		f.Add(name)
	}
	escape := strings.NewReplacer(`\`, `\\`, ":", `\:`, "/", ":")
	f.Fuzz(func(t *testing.T, full string) {
		g := NewWithT(t)
		name, options, err := parseName(full, optionFile, optionPathOnly, optionPartial)
		if err != nil {
			return
		}
		g.Expect(full).To(HavePrefix(name))
		g.Expect(options.files).NotTo(ContainElement(""))
		files := make([]string, len(options.files))
		for i, path := range options.files {
			files[i] = "&file=" + escape.Replace(path)
		}
		again := name + "?" + strings.Join(files, "")
		if options.pathOnly {
			again += "&path-only"
		}
		if options.partial {
			again += "&partial"
		}
		sameName, sameOptions, err := parseName(again, optionFile, optionPathOnly, optionPartial)
		g.Expect(sameName, err).To(Equal(name))
		g.Expect(sameOptions).To(Equal(options))
		if options.files != nil || options.pathOnly {
			_, _, err := parseName(full, optionPartial)
			g.Expect(err).To(HaveOccurred(), "a write must refuse the options of a read")
		}
	})
}
