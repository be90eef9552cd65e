// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package builtin

import (
	"context"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/yamldoc"
)

const catalogPrefix = function.DefaultImagePrefix + "/"

func TestKnownImages(t *testing.T) {
	for name, c := range map[string]struct{ prefix, image, tag, want string }{
		"a short name with no tag": {image: "no-op", want: catalogPrefix + "no-op:latest"},
		"the old registry":         {image: "gcr.io/kpt-fn/no-op:unstable", want: "gcr.io/kpt-fn/no-op:unstable"},
		"a short version":          {image: "set-labels:v0.1", want: catalogPrefix + "set-labels:v0.1"},
		"a prefix of the operator's own": {
			prefix: "mirror:5000/fn/", image: "no-op", want: "mirror:5000/fn/no-op:latest",
		},
		"the catalog beside that prefix": {
			prefix: "mirror", image: catalogPrefix + "no-op", want: catalogPrefix + "no-op:latest",
		},
		"a tag over a tag and a digest": {
			image: "starlark:v9@sha256:00", tag: "v0.4.3", want: catalogPrefix + "starlark:v0.4.3",
		},
		"a constraint": {
			image: "starlark", tag: ">= 0.4.0 < 0.5.3", want: catalogPrefix + "starlark:v0.5.2",
		},
		"a tilde constraint": {image: "set-labels", tag: "~0.1", want: catalogPrefix + "set-labels:v0.1.5"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			output, err := New(Options{DefaultImagePrefix: c.prefix}).Run(t.Context(), function.Call{
				Image: c.image, Tag: c.tag,
			})
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(output.Image).To(Equal(c.want))
		})
	}
}

func TestUnknownImages(t *testing.T) {
	for name, c := range map[string]struct{ image, tag, want string }{
		"another function": {image: catalogPrefix + "kubeconform:v1", want: "not a builtin"},
		"another registry": {image: "example.com/set-labels:v0.1.5", want: "not a builtin"},
		"another version": {
			image: catalogPrefix + "set-labels:v0.3.0", want: "v0.1.5, v0.2.0, v0.2.1, v0.2.2, latest",
		},
		"a digest": {image: catalogPrefix + "set-labels:v0.1.5@sha256:00", want: "no digest"},
		"a constraint none fits": {
			image: catalogPrefix + "starlark", tag: ">1", want: `matching the version constraint ">1"`,
		},
		"a literal tag": {image: catalogPrefix + "starlark", tag: "nightly", want: "starlark:nightly"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			output, err := New(Options{}).Run(t.Context(), function.Call{Image: c.image, Tag: c.tag})
			g.Expect(err).To(MatchError(function.ErrUnknownImage))
			g.Expect(err).To(MatchError(And(ContainSubstring(c.image), ContainSubstring(c.want))))
			g.Expect(output.Image).To(HavePrefix(c.image))
		})
	}
}

func TestNoOp(t *testing.T) {
	runCases(t, "no-op", map[string]testCase{"nothing changes": {items: widget("a: 010 # kept")}})
}

func TestAPanicFailsOnlyItsCall(t *testing.T) {
	err := guarded(t.Context(), func(context.Context, *invocation) error { panic("boom") }, &invocation{})
	NewWithT(t).Expect(err).To(And(BeAssignableToTypeOf(interruptedError{}), MatchError(ContainSubstring("boom"))))
}

func TestConcurrentCalls(t *testing.T) {
	g := NewWithT(t)
	shared := New(Options{})
	var calls sync.WaitGroup
	for _, image := range []string{
		"set-labels", "set-labels:v0.1", "set-annotations", "ensure-name-substring", "apply-setters",
	} {
		for range 4 {
			calls.Go(func() {
				call := callOf(image, testCase{config: configMap("append: x"), items: docs(doc(typeDeployment, "a"))})
				g.Expect(shared.Run(t.Context(), call)).To(HaveField("ExitCode", 0))
			})
		}
	}
	calls.Wait()
}

func TestKubernetesReadsAnyLabelAsItsText(t *testing.T) {
	texts := rapid.OneOf(
		rapid.SampledFrom([]string{
			"010", "true", "no", "Y", "off", "1e3", "1_000", "0x1F", "~", "null", "", "2026-01-02", ".inf", "<<",
		}),
		rapid.StringMatching(`[a-c0-9:#&*!|>'"{}\[\],. \n-]{0,8}`),
	)
	rapid.Check(t, func(rt *rapid.T) {
		g := NewWithT(rt)
		text := texts.Draw(rt, "text")
		call := callOf("set-labels", testCase{
			config: configMap("k: v"), items: docs("kind: A\nmetadata:\n  labels:\n    k: old\n"),
		})
		yamldoc.SetString(yamldoc.Get(call.Config.YNode(), "data", "k"), text)
		output, err := New(Options{}).Run(t.Context(), call)
		g.Expect(err).NotTo(HaveOccurred())

		var read struct {
			Metadata struct{ Labels map[string]any }
		}
		g.Expect(sigsyaml.Unmarshal([]byte(output.Items[0].MustString()), &read)).To(Succeed())
		g.Expect(read.Metadata.Labels).To(Equal(map[string]any{"k": text}))
	})
}

func TestAConfigCannotMultiplyThePackage(t *testing.T) {
	doubling := "- {source: {kind: Widget, fieldPath: spec}, targets: [{select: {}, fieldPaths: [spec.a, spec.b]}]}\n"
	runCases(t, "apply-replacements", map[string]testCase{"a map is copied into itself": {
		config: typed("ApplyReplacements", "replacements:", strings.Repeat(doubling, 40)),
		items:  widget("a: 1", "b: "+strings.Repeat("x", 1<<16)), failure: "more than 128 MiB",
	}})
	runCases(t, "search-replace", map[string]testCase{"a capture is repeated": {
		config: configMap("by-value-regex: (x+), put-value: '" + strings.Repeat("${1}", 1<<12) + "'"),
		items:  widget("a: " + strings.Repeat("x", 1<<16)), failure: "more than 128 MiB",
	}})
}
