// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rules

import (
	"context"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/function"
)

const prefix = "example.com/fn"

func TestPlan(t *testing.T) {
	source := Source(func(context.Context) ([]Rule, error) {
		return []Rule{
			{Names: []string{prefix + "/a"}, PodTags: []string{AnyTag}},
			{Names: []string{prefix + "/a", prefix + "/b"}, BuiltinTags: []string{"v1.0.0"}, BinaryTags: []string{
				"v2.0.0", "v2.1.0",
			}, PodTags: []string{"v3"}},
		}, nil
	})
	for name, c := range map[string]struct {
		image, tag string
		start      Runtime
		runs       string
	}{
		"no rule":                         {image: "c", start: AtStart, runs: "c:latest"},
		"a tag that is not listed":        {image: "b:v4", start: AtStart, runs: "b:v4"},
		"a listed tag beats any tag":      {image: "a:v1.0.0", start: AtBuiltin, runs: "a:v1.0.0"},
		"any tag":                         {image: "a:v4", start: AtPod, runs: "a:v4"},
		"a forced pod":                    {image: "b:v3", start: AtPod, runs: "b:v3"},
		"a constraint":                    {image: "b:v3", tag: "^2", start: AtBinary, runs: "b:v2.1.0"},
		"a digest asks for its own bytes": {image: "b:v2.0.0@sha256:00", start: AtStart, runs: "b:v2.0.0@sha256:00"},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(source.Plan(t.Context(), function.StepImage(c.image, c.tag, prefix))).
				To(And(HaveField("Start", c.start), HaveField("Image.String()", prefix+"/"+c.runs)))
		})
	}
}

func TestAllowList(t *testing.T) {
	g := NewWithT(t)
	list, err := ParseAllowList("team.example:5000/one/*, team.example/all/**\r\ntagged:v1.*,pinned@sha256:aa", prefix)
	g.Expect(err).NotTo(HaveOccurred())
	for image, allowed := range map[string]bool{
		"team.example:5000/one/a:v1":    true,
		"team.example:5000/one/a/b":     false,
		"team.example/all/a/b@sha256:0": true,
		"team.example/all/../a":         false,
		"team.example.org/all/a":        false,
		"tagged:v1.2":                   true,
		"tagged:v2.0":                   false,
		"tagged:v1.2@sha256:bb":         false,
		"pinned:v9@sha256:aa":           true,
		"pinned:v9":                     false,
	} {
		g.Expect(list.Check(function.StepImage(image, "", prefix)) == nil).To(Equal(allowed), image)
	}
	g.Expect(list.Check(function.StepImage("tagged", "v1.0 || v2", prefix))).NotTo(Succeed())
	g.Expect(AllowList(nil).Check(function.ParseImage("any/image"))).To(Succeed())
}
