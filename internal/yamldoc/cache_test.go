// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package yamldoc

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/onsi/gomega"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

func FuzzARememberedDocumentIsTheParsedOne(f *testing.F) {
	for _, text := range []string{
		"# head\na: 1 # line\n# foot\n\nb: [x, {y: 'z'}, []]\n", "a: &x {b: 1}\nc: *x\n", "a: !!binary |\n  aGk=\n",
		"a: >-\r\n  folded\r\n  é\r\n", "a: [", strings.Repeat("- "+strings.Repeat("x", 200)+"\n", 200), "null",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		g, cache := gomega.NewWithT(t), newParseCache(1<<20)
		want, wantErr := decodeYAML(text)
		for range 3 {
			got, err := cache.decode(text)
			g.Expect(fmt.Sprint(err)).To(gomega.Equal(fmt.Sprint(wantErr)))
			if err == nil {
				g.Expect(got).To(gomega.Equal(want))
				// No later caller may see this.
				*got.Content[0] = yaml.Node{}
			}
		}
	})
}

func TestTheCacheKeepsWhatIsUsedAgainWithinItsSize(t *testing.T) {
	g, cache := gomega.NewWithT(t), newParseCache(8<<10)
	shared, err := cache.decode("kind: Blueprint")
	g.Expect(err).NotTo(gomega.HaveOccurred())
	id := sha256.Sum256([]byte("kind: Blueprint"))
	for site := range 1000 {
		g.Expect(cache.decode(fmt.Sprint("site: ", site))).NotTo(gomega.BeNil())
		flat, known := cache.get(id)
		g.Expect(known).To(gomega.BeTrue())
		g.Expect(flat.inflate()).To(gomega.Equal(shared))
		g.Expect(len(cache.recent) + len(cache.older)).To(gomega.BeNumerically("<=", 2*cache.half/entryBytes))
	}
}
