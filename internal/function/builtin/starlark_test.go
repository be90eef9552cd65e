// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package builtin

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/subprocess"
)

// starlarkRun is a config whose script starts with two lines that name the items, and the first one's spec.
func starlarkRun(lines ...string) string {
	const preamble = "items = ctx.resource_list['items']\nspec = items[0]['spec'] if items else None\n"
	return typed("StarlarkRun", "params: {size: 2}", "source: "+strconv.Quote(preamble+strings.Join(lines, "\n")))
}

func TestStarlark(t *testing.T) {
	spellings := []string{
		"z: 0644 # octal", "hex: 0x1F", "big: 18446744073709551615", "f: 1.50", "whole: 2.0", "e: 1e3",
		"inf: -.inf", "nan: .nan",
		"s: '010'", "bare: yes", `quoted: "no"`, "date: 2026-01-02", "at: 2026-01-02T03:04:05Z", "none: ~",
		"empty:", "80: port",
		"text: |", "  two", "  lines", "bin: !!binary aGk=", "list: [0644, on, {a: off}]",
	}
	runCases(t, "starlark", map[string]testCase{
		"values that it leaves alone keep their spelling and order": {
			config: starlarkRun("spec['new'] = 1"), items: widget(spellings...),
			want: docs(widget(spellings...)[0] + "  new: 1"),
		},
		"also when they move": {
			config: starlarkRun("spec['l'].insert(0, 1)"), items: widget("l: [on, {mode: 0644}]"),
			want: widget("l: [1, on, {mode: 0644}]"),
		},
		"it sees their types": {
			config: starlarkRun("spec['types'] = ' '.join([type(v) for v in spec['l']])",
				"spec['next'] = spec['l'][0] + 1"),
			items: widget("l: [010, 2.0, '3', true, null, 2026-01-02]"),
			want: widget("l: [010, 2.0, '3', true, null, 2026-01-02]",
				"types: int float string bool NoneType string", "next: 9"),
		},
		"new values keep their types": {
			config: starlarkRun("spec['a'] = ('010', 'no', '1e3', '', 4 / 2, 1e21, None, False, set([1]))",
				"spec['b'] = 5"),
			items: widget("a: 1", "b: 'x' # stays"),
			want:  widget(`a: ["010", "no", "1e3", "", 2.0, 1.0e+21, null, false, [1]]`, "b: 5 # stays"),
		},
		"params, loops, recursion and reassignment": {
			config: starlarkRun("def f(n): return n * f(n - 1) if n else 1",
				"n = ctx.resource_list['functionConfig']['params']['size']",
				"while n < 4: n += 1", "spec['a'] = f(n)"),
			items: widget("a: 0"), want: widget("a: 24"),
		},
		"replacing the items": {
			config: configMap(`source: "ctx.resource_list['items'] = [{'kind': 'A'}]"`), items: widget(),
			want: docs("kind: A"),
		},
		"the environment is empty": {
			config: starlarkRun("spec['a'] = ctx.environment"), items: widget("a: 1"), want: widget("a: {}"),
		},
		"the schema": {
			config: starlarkRun("spec['a'] = ctx.open_api['definitions']['io.k8s.api.core.v1.Pod']['type']"),
			items:  widget("a: 1"), want: widget("a: object"),
		},
		"a failure has its line and callers": {
			config:  starlarkRun("def f():", "  fail('no', 1)", "f()"),
			failure: "config:4:7: fail: no 1\n  called from config:5:2",
		},
		"a syntax error has its line": {config: starlarkRun("if"), failure: "config:3:"},
		"a module that is not offered": {
			config: starlarkRun("load('http.star', 'http')"), failure: `"http.star" is not available`,
		},
		"an item that is not a dict": {
			config: starlarkRun("items.append(1)"), failure: "[0]: a resource must be a dict",
		},
		"items that are not a list": {
			config: starlarkRun("ctx.resource_list['items'] = 1"), failure: "must be a list",
		},
		"no items at all": {config: starlarkRun("ctx.resource_list.clear()"), failure: "is gone"},
		"a function in a resource": {
			config: starlarkRun("items.append({'a': len})"), failure: "of type builtin_function",
		},
		"a resource that holds itself": {config: starlarkRun("items.append({'a': items})"), failure: "contains itself"},
		"one dict listed endlessly": {
			config: starlarkRun("items.extend([{'a': [0] * 1000}] * 1000000)"), failure: "--function-memory-bytes",
		},
		"no source": {config: typed("StarlarkRun", "source: ''"), failure: "must give the script"},
		"no config": {failure: "no config"},
	})
}

func TestStarlarkPrints(t *testing.T) {
	g := NewWithT(t)
	output, err := New(Options{}).
		Run(t.Context(), callOf("starlark", testCase{config: starlarkRun("print('a', 1)", "fail('b')")}))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(output.Stderr).To(Equal("a 1\nconfig:4:5: fail: b\n"))
}

func TestRunawayScripts(t *testing.T) {
	small := subprocess.Options{MemoryBytes: 64 << 20, Timeout: time.Minute}
	for name, c := range map[string]struct {
		limits subprocess.Options
		source string
		want   error
	}{
		"a loop": {
			subprocess.Options{Timeout: 500 * time.Millisecond}, "while True: pass", subprocess.ErrTimeout,
		},
		"a growing list": {small, "l = []\nwhile True: l.append('x' * 100000)", subprocess.ErrMemory},
		"one huge value": {small, "s = 'x' * 1000000000", subprocess.ErrMemory},
		"recursion":      {small, "def f(): f()\nf()", subprocess.ErrMemory},
		"huge output":    {small, "items.extend([{'a': 'x' * 1000000}] * 1000)", subprocess.ErrOutput},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			call := callOf("starlark", testCase{config: starlarkRun(c.source)})
			output, err := New(Options{Pool: subprocess.NewPool(c.limits)}).Run(t.Context(), call)
			g.Expect(err).To(MatchError(c.want))
			g.Expect(output.Image).To(HaveSuffix("starlark:latest"))
		})
	}
}

// deployments returns small resources that come to at least size bytes, which is the costliest shape of package.
func deployments(size int) []*yaml.RNode {
	const text = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: app-%d
  labels:
    app: web
spec:
  replicas: 3
  template:
    spec:
      containers:
      - name: web
        image: nginx:1.2.3
        env:
        - name: A
          value: b
        ports:
        - containerPort: 80
`
	items := make([]*yaml.RNode, size/len(text)+1)
	for i := range items {
		items[i] = yaml.MustParse(fmt.Sprintf(text, i))
		for _, key := range []string{"path", "index", "id", "seqindent"} {
			_ = items[i].PipeE(yaml.SetAnnotation("internal.config.kubernetes.io/"+key, "0"))
			_ = items[i].PipeE(yaml.SetAnnotation("config.kubernetes.io/"+key, "0"))
		}
	}
	return items
}

var scaleAll = starlarkRun("for r in items: r['spec']['replicas'] = 4")

func TestAnEightMegabytePackageFitsTheDefaultCap(t *testing.T) {
	g := NewWithT(t)
	call := function.Call{Image: "starlark", Config: yaml.MustParse(scaleAll), Items: deployments(8 << 20)}
	output, err := New(Options{Pool: subprocess.NewPool(subprocess.Options{Timeout: 10 * time.Minute})}).
		Run(t.Context(), call)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(output.Stderr).To(BeEmpty())
	g.Expect(output.Items).To(HaveLen(len(call.Items)))
	g.Expect(output.Items[len(output.Items)-1].MustString()).To(ContainSubstring("replicas: 4"))
}

func BenchmarkBuiltins(b *testing.B) {
	for _, c := range []struct{ image, config string }{{"set-labels", configMap("a: b")}, {"starlark", scaleAll}} {
		for _, size := range []int{1 << 10, 8 << 20} {
			b.Run(fmt.Sprintf("%s/%dKiB", c.image, size>>10), func(b *testing.B) {
				shared := New(Options{})
				call := function.Call{Image: c.image, Config: yaml.MustParse(c.config), Items: deployments(size)}
				for b.Loop() {
					if output, err := shared.Run(b.Context(), call); err != nil || output.ExitCode != 0 {
						b.Fatal(err, output.Stderr)
					}
				}
			})
		}
	}
}
