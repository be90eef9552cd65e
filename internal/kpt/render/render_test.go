// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package render_test

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/kpt/merge"
	"github.com/porch-operator/porch/internal/kpt/render"
	. "github.com/porch-operator/porch/test/harness/kpttest"
)

func TestRenderKeepsTheBytesThatNoFunctionChanged(t *testing.T) {
	for name, c := range map[string]struct {
		kptfile string
		changes bool
	}{
		"no pipeline":                   {BareKptfile, false},
		"a script that changes nothing": {Mutating(RunScript), false},
		"a function that adds a field":  {Mutating(SetNamespace, RunScript), true},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			input := SavedPackage(c.kptfile, false)
			got := Rendered(g, Renderer, input)
			g.Expect(TextOf(got, "Kptfile")).To(HavePrefix(c.kptfile + Succeeded))
			ExpectSame(g, got, SavedPackage(TextOf(got, "Kptfile"), c.changes))
			ExpectSame(g, input, SavedPackage(c.kptfile, false))
			g.Expect(kptfile.SameButStatus(input, got)).To(Equal(!c.changes))
			g.Expect(kptfile.SameButStatus(got, Rendered(g, Renderer, got))).To(BeTrue())
		})
	}
}

func TestRenderEditsTheKptfileInPlace(t *testing.T) {
	g := NewWithT(t)
	const head = "# Ours.\napiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n    name: app   # short\n"
	const body = "\npipeline:\n    mutators:\n        - image: set-annotations:v0.1.4\n" +
		"          configMap: { a: b }\n        # - image: later\nstatus:\n    conditions:\n"
	const gate = "        # Set by hand.\n        - type: Reviewed\n          status: 'True'\n"
	got := Rendered(g, Renderer, Texts{"Kptfile": CRLF(head + body +
		"        - type: Rendered\n          status: \"False\"\n          message: old\n" + gate)}.Files())
	g.Expect(TextOf(got, "Kptfile")).To(HavePrefix(CRLF(head + "    annotations:\n        a: b\n" + body + gate +
		"        - type: Rendered\n          status: \"True\"\n          reason: RenderSuccess\n    renderStatus:\n" +
		"        mutationSteps:\n")))
	ExpectSame(g, Rendered(g, Renderer, got), got)
}

func TestRenderFailures(t *testing.T) {
	for name, c := range map[string]struct {
		files Texts
		want  string
	}{
		"broken YAML": {Texts{"a/b.yaml": ConfigMap("a") + "---\nx: y: z\n"}, "a/b.yaml: yaml: line 6"},
		"not a resource": {Texts{"values.yaml": "# c\nreplicas: 1\n"},
			"values.yaml: line 2: input resource list must contain only KRM resources"},
		"unknown Kptfile field": {
			Texts{"Kptfile": "---\n" + BareKptfile + "pipelin: {}\n"}, `Kptfile: line 6: unknown field "pipelin"`,
		},
		"wrong type in Kptfile": {
			Texts{"Kptfile": BareKptfile + "pipeline: [a]\n"}, "Kptfile: line 5: !!seq is the wrong type",
		},
		"old Kptfile version": {Texts{"db/Kptfile": strings.Replace(BareKptfile, "v1", "v1alpha1", 1)},
			"db/Kptfile: apiVersion and kind must be"},
		"exec": {Texts{"Kptfile": Mutating("{exec: ./run}")}, "must run with `--allow-exec` option"},
		"no image": {
			Texts{"Kptfile": Mutating("{name: a}")}, "pipeline.mutators[0]: must specify `image`",
		},
		"unknown image": {
			Texts{"Kptfile": Mutating("{image: example.com/nope}")}, "(example.com/nope:latest): ",
		},
		"missing config": {Texts{"Kptfile": Mutating(RunScript)}, "has no file script.yaml"},
		"config outside": {
			Texts{"Kptfile": Mutating("{image: no-op, configPath: a/../../b}")}, "must not be outside the package",
		},
		"config in a subpackage": {
			Texts{"Kptfile": Mutating("{image: no-op, configPath: db/c.yaml}"), "db/Kptfile": BareKptfile,
				"db/c.yaml": ConfigMap("c")}, "not in subpackage db"},
		"two configs in a file": {
			Texts{"Kptfile": Mutating(RunScript), "script.yaml": Script("pass") + "---\n" + ConfigMap("c")},
			"must hold one resource, not 2"},
		"a failing function": {
			Texts{"Kptfile": Mutating(SetNamespace, RunScript), "script.yaml": Script(`fail("fill me in")`),
				"a.yaml": ConfigMap("a")}, "fill me in"},
		"when is not CEL": {
			Texts{"Kptfile": Mutating("{image: no-op, when: 'a +'}")}, "pipeline.mutators[0]: when: ",
		},
		"when is not a bool": {
			Texts{"Kptfile": Mutating("{image: no-op, when: 'resources[0].kind'}")}, "must give a bool, not string",
		},
		"when costs too much": {
			Texts{"Kptfile": Mutating("{image: no-op, when: 'lists.range(2000).all(a, lists.range(2000).all(b, b >= " +
				"0))'}")}, "cost limit"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			files := Texts{"Kptfile": BareKptfile}.Files()
			maps.Copy(files, c.files.Files())
			got := Render(g, Renderer, files)
			g.Expect(got.Failure).To(MatchError(ContainSubstring(c.want)))
			g.Expect(kptfile.SameButStatus(files, got.Files)).To(BeTrue())
			summary, err := kptfile.Summarize(got.Files["Kptfile"].Data)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(summary.Conditions).To(ConsistOf(kptfile.Condition{
				Type: "Rendered", Status: "False", Reason: "RenderFailed", Message: got.Failure.Error(),
			}))
			g.Expect(summary.Steps).To(BeComparableTo(got.Steps))
		})
	}
}

func TestRenderWithoutAUsableKptfileReturnsTheInput(t *testing.T) {
	for _, files := range []content.Files{
		nil, Texts{"Kptfile": "a: b: c"}.Files(), Texts{"Kptfile": ""}.Files(), {"Kptfile": {Mode: content.Symlink}},
	} {
		g := NewWithT(t)
		got := Render(g, Renderer, files)
		g.Expect(got.Failure).To(MatchError(ContainSubstring("Kptfile")))
		g.Expect(got.Files).To(Equal(files))
	}
}

func TestRenderRefusesBadOutput(t *testing.T) {
	moveTo := func(name string) func(*yaml.RNode) error {
		return func(item *yaml.RNode) error { return item.PipeE(yaml.SetAnnotation(PathKey, name)) }
	}
	for name, c := range map[string]struct {
		edit func(*yaml.RNode) error
		want string
	}{
		"outside the package": {moveTo("../x.yaml"), "must not write outside its package"},
		"into .git":           {moveTo(".git/x.yaml"), `".git" segment`},
		"over a symlink":      {moveTo("link.yaml"), "link.yaml: a function's output must not replace a symlink"},
		"through a symlink":   {moveTo("link.yaml/x.yaml"), "is a file, not a directory"},
		"over another file":   {moveTo("README.md"), "README.md: a function's output must not replace a file"},
		"no name":             {func(item *yaml.RNode) error { return item.SetName("") }, "metadata.name is missing"},
		"past the size limit": {
			func(item *yaml.RNode) error { return item.SetName(strings.Repeat("x", 5000)) }, "package is too large",
		},
		"same path and index": {func(item *yaml.RNode) error {
			return item.PipeE(yaml.SetAnnotation("config.kubernetes.io/index", "7"))
		}, "and index 7"},
		"two resources in JSON": {moveTo("x.json"), "x.json: a JSON file holds one resource"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			files := Texts{"Kptfile": Mutating("{image: f}"), "a.yaml": ConfigMap("a") + "---\n" + ConfigMap("b"),
				"README.md": "Hello.\n"}.Files()
			files["link.yaml"] = content.File{Data: []byte("a.yaml"), Mode: content.Symlink}
			r := editing(c.edit)
			r.Limits = content.Limits{Bytes: 4000, Files: 10}
			got := Render(g, r, files)
			g.Expect(got.Failure).To(MatchError(ContainSubstring(c.want)))
			g.Expect(kptfile.SameButStatus(files, got.Files)).To(BeTrue())
		})
	}
}

func TestRenderPlacesResources(t *testing.T) {
	const add = `items.append({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "new", "namespace": ` +
		`"n1"}})`
	const set = `items[1]["metadata"]["annotations"]["%s"] = "%s"`
	for name, c := range map[string]struct {
		script string
		want   Texts
	}{
		"a new resource goes beside the config": {add, Texts{
			"a.yaml": "# A.\n" + ConfigMap("a"), "fn/n1/configmap_new.yaml": ConfigMap("new") + "  namespace: n1\n",
		}},
		"a move takes the text along": {
			fmt.Sprintf(set, PathKey, "/b/c.yaml"), Texts{"b/c.yaml": "# A.\n" + ConfigMap("a")},
		},
		"the legacy annotation moves too": {
			fmt.Sprintf(set, "config.kubernetes.io/path", "b.yaml"), Texts{"b.yaml": "# A.\n" + ConfigMap("a")},
		},
		"an emptied file goes":   {"items.pop(1)", Texts{}},
		"the root Kptfile stays": {"items.pop(0)", Texts{"a.yaml": "# A.\n" + ConfigMap("a")}},
		"made again, a resource keeps its text": {
			`items[1] = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a", "annotations": {"` +
				PathKey + `": "a.yaml"}}}`,
			Texts{"a.yaml": "# A.\n" + ConfigMap("a")}},
		"a changed Config Connector resource is credited": {`items[1]["apiVersion"] = "sql.cnrm.example/v1"`, Texts{
			"a.yaml": "# A.\napiVersion: sql.cnrm.example/v1\nkind: ConfigMap\nmetadata:\n  name: a\n  annotations:\n" +
				"    cnrm.cloud.google.com/blueprint: krm-fn\n"}},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			got := Rendered(g, Renderer, Texts{
				"Kptfile": Mutating("{image: starlark, configPath: fn/s.yaml}"), "fn/s.yaml": Script(c.script),
				"a.yaml": "# A.\n" + ConfigMap("a"),
			}.Files())
			c.want["Kptfile"], c.want["fn/s.yaml"] = TextOf(got, "Kptfile"), Script(c.script)
			ExpectSame(g, got, c.want.Files())
		})
	}
}

// calls renders with functions that do nothing, and returns what each was given.
func calls(g Gomega, files Texts) []string {
	var seen []string
	Rendered(g, render.Renderer{Runtime: runtimeFunc(func(call function.Call) (function.Output, error) {
		line := []string{call.Image + ":"}
		for _, item := range call.Items {
			if item.GetKind() != krm.KptfileName {
				line = append(line, item.GetName()+"@"+item.GetAnnotations()[PathKey])
			}
		}
		seen = append(seen, strings.Join(line, " "))
		return function.Output{Items: call.Items}, nil
	})}, files.Files())
	return seen
}

func TestRenderOrder(t *testing.T) {
	g := NewWithT(t)
	files := Texts{
		"Kptfile": Mutating("{image: root}") + "  validators:\n  - image: check\n", "z.yaml": ConfigMap("z"),
		"a/Kptfile": Mutating("{image: a}"), "a/x/a.yaml": ConfigMap("a"),
		"a/deep/Kptfile": Mutating("{image: deep}"), "a/deep/d.yaml": ConfigMap("d"),
		"b/Kptfile": Mutating("{image: b}"),
	}
	const all = " z@z.yaml a@x/a.yaml d@d.yaml"
	g.Expect(calls(g, files)).
		To(Equal([]string{"deep: d@d.yaml", "a: a@x/a.yaml d@d.yaml", "b:", "root:" + all, "check:" + all}))
	files["Kptfile"] = Annotated(files["Kptfile"], "kpt.dev/bfs-rendering")
	g.Expect(calls(g, files)).
		To(Equal([]string{"root:" + all, "check:" + all, "a: a@x/a.yaml d@d.yaml", "b:", "deep: d@d.yaml"}))
}

func TestRenderSelects(t *testing.T) {
	g := NewWithT(t)
	g.Expect(calls(g, Texts{
		"Kptfile": Mutating(
			"{image: or, selectors: [{name: a}, {labels: {tier: db}}]}",
			"{image: and, selectors: [{name: a, namespace: other}]}",
			"{image: exclude, exclude: [{}, {kind: ConfigMap, name: b}]}",
			`{image: wanted, selectors: [{name: c}], when: 'resources.all(i, r, r.metadata.name.upperAscii() == "C" `+
				`&& r.?spec.orValue(1) == 1)'}`,
			`{image: skipped, when: 'resources.exists(r, r.kind == "Secret")'}`),
		"r.yaml": ConfigMap("a") + "---\n" + ConfigMap("b") + "  labels: {tier: db}\n---\n" + ConfigMap("c"),
	})).To(Equal([]string{"or: a@r.yaml b@r.yaml", "and:", "exclude: a@r.yaml c@r.yaml", "wanted: c@r.yaml"}))
}

func TestRenderRecordsSteps(t *testing.T) {
	g := NewWithT(t)
	finding := function.Result{
		Message: " bad:\n\tvalue", Severity: function.SeverityError, Tags: map[string]string{"a": "no"},
		ResourceRef: &function.ResourceRef{Kind: "ConfigMap", Name: "a"}, Field: &function.Field{Path: "data"},
		File: &function.File{Path: "a.yaml", Index: 1},
	}
	r := render.Renderer{Runtime: runtimeFunc(func(call function.Call) (function.Output, error) {
		output := function.Output{Image: "registry/" + call.Image, Results: []function.Result{finding}, Stderr: "log\n"}
		if call.Image == "fails" {
			output.ExitCode = 3
		}
		return output, nil
	})}
	files := Texts{"a.yaml": ConfigMap("a"), "Kptfile": Mutating("{image: skipped, tag: v1, when: 'false'}") +
		"  validators:\n  - image: passes\n  - {name: gate, image: fails}\n  - image: never\n"}.Files()
	got := Render(g, r, files)
	g.Expect(got.Failure).To(MatchError("Kptfile: pipeline.validators[1] (gate): exit code 3: a.yaml:  bad:\n" +
		"\tvalue; log"))
	g.Expect(got.Steps).To(Equal([]kptfile.Step{
		{Image: function.DefaultImagePrefix + "/skipped:v1", When: "false", Skipped: true},
		{Image: "registry/passes", Validator: true, Stderr: "log\n", Results: []function.Result{finding}},
		{Name: "gate", Image: "registry/fails", Validator: true, ExitCode: 3, Stderr: "log\n",
			Results: []function.Result{finding}},
	}))
	g.Expect(kptfile.Summarize(got.Files["Kptfile"].Data)).To(HaveField("Steps", got.Steps))
	g.Expect(TextOf(got.Files, "Kptfile")).
		To(And(ContainSubstring("errorResults:"), ContainSubstring("errorSummary: 'gate: exit code 3'")))
}

func TestRenderBoundsTheStatus(t *testing.T) {
	g := NewWithT(t)
	long := strings.Repeat("é\xff", 2000)
	results := make([]function.Result, 500)
	for i := range results {
		results[i] = function.Result{Message: long, Severity: function.SeverityInfo}
	}
	results[499] = function.Result{Message: "the cause", Severity: function.SeverityError}
	got := Render(g, render.Renderer{Runtime: runtimeFunc(func(function.Call) (function.Output, error) {
		return function.Output{Results: results, Stderr: long + "last words", ExitCode: 1}, nil
	})}, Texts{"Kptfile": Mutating("{image: f}")}.Files())
	g.Expect(got.Failure).To(MatchError(And(ContainSubstring("the cause"), HaveSuffix("last words"))))
	g.Expect(len(got.Files["Kptfile"].Data)).To(BeNumerically("<", 100<<10))
	g.Expect(TextOf(got.Files, "Kptfile")).
		To(And(ContainSubstring("message: the cause"), ContainSubstring("more results are not shown")))
}

func TestRenderSavesPartialOutputOnRequest(t *testing.T) {
	g := NewWithT(t)
	got := Render(g, Renderer, Texts{
		"Kptfile": Annotated(Mutating(SetNamespace, RunScript, "{image: example.com/nope}"),
			"kpt.dev/save-on-render-failure"),
		"a.yaml": ConfigMap("a"), "b.yaml": ConfigMap("b"), "script.yaml": Script("items.pop(2)"),
	}.Files())
	g.Expect(got.Failure).To(MatchError(function.ErrUnknownImage))
	g.Expect(TextOf(got.Files, "a.yaml")).To(Equal(ConfigMap("a") + "  namespace: prod\n"))
	g.Expect(TextOf(got.Files, "b.yaml")).To(Equal(ConfigMap("b")))
}

func TestRenderPassesTheCurrentConfig(t *testing.T) {
	g := NewWithT(t)
	got := Rendered(g, Renderer, Texts{
		"Kptfile": Mutating("{image: apply-setters, configMap: {ns: 'late'}}",
			"{image: 'set-namespace:v0.4.1', configPath: ./ns.yaml}"),
		"ns.yaml": ConfigMap("ns", "namespace: early # kpt-set: ${ns}"), "a.yaml": ConfigMap("a"),
	}.Files())
	g.Expect(TextOf(got, "a.yaml")).To(ContainSubstring("namespace: late"))
	g.Expect(TextOf(got, "ns.yaml")).To(ContainSubstring("namespace: late # kpt-set: ${ns}\n"))
}

func TestRenderEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	_, err := editing(func(*yaml.RNode) error {
		cancel()
		return ctx.Err()
	}).Render(ctx, Texts{"Kptfile": Mutating("{image: f}"), "a.yaml": ConfigMap("a")}.Files())
	NewWithT(t).Expect(err).To(MatchError(context.Canceled))
}

func TestSharedFilesRenderAndUpgradeAtOnce(t *testing.T) {
	g := NewWithT(t)
	base := Texts{"Kptfile": Mutating(SetNamespace), "app.yaml": Deployment}.Files()
	local := Edit(Rendered(g, Renderer, Cloned(g, base, true)), "app.yaml", "web:1", "web:mine")
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			files, _ := Upgraded(g, merge.Options{
				Base: base, Local: local, Upstream: Edit(base, "app.yaml", "proxy:1", "proxy:2"), Deployment: true,
			})
			g.Expect(TextOf(Rendered(g, Renderer, files), "app.yaml")).
				To(And(ContainSubstring("web:mine"), ContainSubstring("proxy:2")))
		})
	}
	group.Wait()
}
