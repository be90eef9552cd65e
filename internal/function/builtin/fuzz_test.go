// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package builtin

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/yamldoc"
)

// FuzzSetterPattern reads values back as a regular expression with greedy groups does.
func FuzzSetterPattern(f *testing.F) {
	f.Add("${image}:${tag}", "host:5000/web:1")
	f.Add("${a}${b}-x", "one-x-x")
	f.Add("${a}.${a}", "1.2")
	f.Add("ab${}ba", "aba")
	f.Add("(${a${b}}", "(\n}")
	f.Add("plain", "plain")
	f.Fuzz(func(t *testing.T, pattern, value string) {
		if !utf8.ValidString(pattern) || !utf8.ValidString(value) || len(pattern) > 200 {
			t.Skip("YAML is UTF-8, and the expression is slow")
		}
		literals := setterReference.Split(pattern, -1)
		for i, literal := range literals {
			literals[i] = regexp.QuoteMeta(literal)
		}
		match := regexp.MustCompile("(?s)^" + strings.Join(literals, "(.*)") + "$").FindStringSubmatch(value)
		want, fits := setters{}, match != nil
		for i, name := range setterNames(pattern) {
			if fits = fits && (!want.has(name) || want[name] == match[i+1]); fits {
				want[name] = match[i+1]
			}
		}
		if g := NewWithT(t); fits && len(want) > 0 {
			g.Expect(currentSetters(pattern, value)).To(Equal(want))
		} else {
			g.Expect(currentSetters(pattern, value)).To(BeEmpty())
		}
	})
}

// FuzzSetterValue checks that a value, once written and read again, is itself and has made no structure.
func FuzzSetterValue(f *testing.F) {
	for _, value := range []string{"web", "", "1", "null", "~", "<<", "a: b", "a\nevil: true", "[a]", "*a", " #",
		"!!binary x", "\n", "1e999", "0x_", "2001-01-01"} {
		f.Add(value, uint8(0))
		f.Add(value, uint8(len(value)))
	}
	fields := []string{"field: old # kpt-set: ${a}", `field: "old" # kpt-set: ${a}`, "field: 'old' # kpt-set: ${a}",
		"field: # kpt-set: ${a}"}
	f.Fuzz(func(t *testing.T, value string, style uint8) {
		if !utf8.ValidString(value) {
			t.Skip("YAML is UTF-8")
		}
		g := NewWithT(t)
		call := callOf("apply-setters", testCase{
			config: configMap("a: x"), items: widget(fields[int(style)%len(fields)], "next: same"),
		})
		yamldoc.SetString(yamldoc.Get(call.Config.YNode(), "data", "a"), value)
		output, err := New(Options{}).Run(t.Context(), call)
		g.Expect(output.ExitCode, err).To(BeZero(), output.Stderr)
		text, err := output.Items[0].String()
		g.Expect(err).NotTo(HaveOccurred())
		item, err := yaml.Parse(text)
		g.Expect(err).NotTo(HaveOccurred(), text)
		spec := yamldoc.Get(item.YNode(), "spec")
		g.Expect(spec.Content).To(HaveLen(4), text)
		g.Expect(yamldoc.Text(spec, "next")).To(Equal("same"), text)
		if yamldoc.TagOf(value) != yaml.NodeTagNull {
			g.Expect(yamldoc.Text(spec, "field")).To(Equal(value), text)
		}
	})
}
