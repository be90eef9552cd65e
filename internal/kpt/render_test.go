// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package kpt_test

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
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/kpt"
)

const (
	setNamespace = "{image: 'set-namespace:v0.4.1', configMap: {namespace: prod}}"
	runScript    = "{image: starlark, configPath: script.yaml}"
	pathKey      = "internal.config.kubernetes.io/path"
	succeeded    = "status:\n  conditions:\n  - type: Rendered\n    status: \"True\"\n    reason: RenderSuccess\n"
)

func script(lines ...string) string {
	return "apiVersion: fn.kpt.dev/v1alpha1\nkind: StarlarkRun\nmetadata:\n  name: script\n  annotations:\n" +
		"    config.kubernetes.io/local-config: \"true\"\nsource: |\n  items = ctx.resource_list[\"items\"]\n  " + strings.Join(lines, "\n  ") + "\n"
}

func annotated(kptfile, annotation string) string {
	return strings.Replace(kptfile, "  name: app\n", "  name: app\n  annotations:\n    "+annotation+": \"true\"\n", 1)
}

// savedForms are ConfigMaps as people save them. A namespace belongs where the ^ is.
var savedForms = map[string]struct{ text, namespace string }{
	"crlf.yaml":   {crlf("# head\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a # why\n^\ndata:\n  k: |\n    x\n    y\n"), "  namespace: prod\r\n"},
	"bom.yaml":    {"\uFEFFapiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: b\n^", "  namespace: prod\n"},
	"four.yml":    {"apiVersion: v1\nkind: ConfigMap\nmetadata:\n    name: c\n^data:\n    a:   \"010\"\n    b: 010\n    c: on\n    d:\n", "    namespace: prod\n"},
	"flow.yaml":   {"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: d^}\ndata: { a: b }\n", ", namespace: prod"},
	"anchor.yaml": {"apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: e\n  labels: &l\n    a: b\n^data:\n  <<: *l\n  c: d\n", "  namespace: prod\n"},
	"braces.yaml": {"apiVersion: v1\nkind: ConfigMap\nmetadata:\n  annotations: {}\n  name: f\n^", "  namespace: prod\n"},
	"null.yaml":   {"apiVersion: v1\nkind: ConfigMap\nmetadata:\n  annotations:\n  name: g\n^", "  namespace: prod\n"},
	"many.yaml": {"# licence\n---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: h\n^--- # next\n# nothing\n---\n" +
		"apiVersion:   v1\nkind: ConfigMap\nmetadata: { name: i, namespace: prod }\n---\n", "  namespace: prod\n"},
	"list.yaml":          {"apiVersion: v1\nkind: List\nitems:\n# one\n- apiVersion: v1\n  kind: ConfigMap\n  metadata:\n    name: j\n^", "    namespace: prod\n"},
	"one.json":           {`{"kind":"ConfigMap","apiVersion":"v1","metadata":{"name":"k"^}}`, `,"namespace":"prod"`},
	"no-items.yaml":      {"apiVersion: v1\nkind: List\nitems: []\n", ""},
	"kustomization.yaml": {"apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources: [ a ]\n", ""},
	"empty.yaml":         {"", ""},
	"comment.yaml":       {"# later\n", ""},
	"logo.png":           {"\x89PNG\x00\xff", ""},
}

func savedPackage(kptfile string, withNamespace bool) content.Files {
	files := texts{"Kptfile": kptfile, "script.yaml": script("pass")}.files()
	for name, form := range savedForms {
		if !withNamespace {
			form.namespace = ""
		}
		files[name] = content.File{Data: []byte(strings.Replace(form.text, "^", form.namespace, 1)), Mode: content.Executable}
	}
	files["link.yaml"] = content.File{Data: []byte("bom.yaml"), Mode: content.Symlink}
	return files
}

func TestRenderKeepsTheBytesThatNoFunctionChanged(t *testing.T) {
	for name, c := range map[string]struct {
		kptfile string
		changes bool
	}{
		"no pipeline":                   {bareKptfile, false},
		"a script that changes nothing": {mutating(runScript), false},
		"a function that adds a field":  {mutating(setNamespace, runScript), true},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			input := savedPackage(c.kptfile, false)
			got := rendered(g, renderer, input)
			g.Expect(textOf(got, "Kptfile")).To(HavePrefix(c.kptfile + succeeded))
			expectSame(g, got, savedPackage(textOf(got, "Kptfile"), c.changes))
			expectSame(g, input, savedPackage(c.kptfile, false))
			g.Expect(kpt.SameButStatus(input, got)).To(Equal(!c.changes))
			g.Expect(kpt.SameButStatus(got, rendered(g, renderer, got))).To(BeTrue())
		})
	}
}

func TestRenderEditsTheKptfileInPlace(t *testing.T) {
	g := NewWithT(t)
	const head = "# Ours.\napiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n    name: app   # short\n"
	const body = "\npipeline:\n    mutators:\n        - image: set-annotations:v0.1.4\n          configMap: { a: b }\n        # - image: later\nstatus:\n    conditions:\n"
	const gate = "        # Set by hand.\n        - type: Reviewed\n          status: 'True'\n"
	got := rendered(g, renderer, texts{"Kptfile": crlf(head + body + "        - type: Rendered\n          status: \"False\"\n          message: old\n" + gate)}.files())
	g.Expect(textOf(got, "Kptfile")).To(HavePrefix(crlf(head + "    annotations:\n        a: b\n" + body + gate +
		"        - type: Rendered\n          status: \"True\"\n          reason: RenderSuccess\n    renderStatus:\n        mutationSteps:\n")))
	expectSame(g, rendered(g, renderer, got), got)
}

func TestRenderFailures(t *testing.T) {
	for name, c := range map[string]struct {
		files texts
		want  string
	}{
		"broken YAML":           {texts{"a/b.yaml": configMap("a") + "---\nx: y: z\n"}, "a/b.yaml: yaml: line 6"},
		"not a resource":        {texts{"values.yaml": "# c\nreplicas: 1\n"}, "values.yaml: line 2: input resource list must contain only KRM resources"},
		"unknown Kptfile field": {texts{"Kptfile": "---\n" + bareKptfile + "pipelin: {}\n"}, `Kptfile: line 6: unknown field "pipelin"`},
		"wrong type in Kptfile": {texts{"Kptfile": bareKptfile + "pipeline: [a]\n"}, "Kptfile: line 5: !!seq is the wrong type"},
		"old Kptfile version":   {texts{"db/Kptfile": strings.Replace(bareKptfile, "v1", "v1alpha1", 1)}, "db/Kptfile: apiVersion and kind must be"},
		"exec":                  {texts{"Kptfile": mutating("{exec: ./run}")}, "must run with `--allow-exec` option"},
		"no image":              {texts{"Kptfile": mutating("{name: a}")}, "pipeline.mutators[0]: must specify `image`"},
		"unknown image":         {texts{"Kptfile": mutating("{image: example.com/nope}")}, "(example.com/nope:latest): "},
		"missing config":        {texts{"Kptfile": mutating(runScript)}, "has no file script.yaml"},
		"config outside":        {texts{"Kptfile": mutating("{image: no-op, configPath: a/../../b}")}, "must not be outside the package"},
		"config in a subpackage": {
			texts{"Kptfile": mutating("{image: no-op, configPath: db/c.yaml}"), "db/Kptfile": bareKptfile, "db/c.yaml": configMap("c")}, "not in subpackage db"},
		"two configs in a file": {
			texts{"Kptfile": mutating(runScript), "script.yaml": script("pass") + "---\n" + configMap("c")}, "must hold one resource, not 2"},
		"a failing function": {
			texts{"Kptfile": mutating(setNamespace, runScript), "script.yaml": script(`fail("fill me in")`), "a.yaml": configMap("a")}, "fill me in"},
		"when is not CEL":    {texts{"Kptfile": mutating("{image: no-op, when: 'a +'}")}, "pipeline.mutators[0]: when: "},
		"when is not a bool": {texts{"Kptfile": mutating("{image: no-op, when: 'resources[0].kind'}")}, "must give a bool, not string"},
		"when costs too much": {
			texts{"Kptfile": mutating("{image: no-op, when: 'lists.range(2000).all(a, lists.range(2000).all(b, b >= 0))'}")}, "cost limit"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			files := texts{"Kptfile": bareKptfile}.files()
			maps.Copy(files, c.files.files())
			got := render(g, renderer, files)
			g.Expect(got.Failure).To(MatchError(ContainSubstring(c.want)))
			g.Expect(kpt.SameButStatus(files, got.Files)).To(BeTrue())
			summary, err := kpt.Summarize(got.Files["Kptfile"].Data)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(summary.Conditions).To(ConsistOf(kpt.Condition{Type: "Rendered", Status: "False", Reason: "RenderFailed", Message: got.Failure.Error()}))
			g.Expect(summary.Steps).To(BeComparableTo(got.Steps))
		})
	}
}

func TestRenderWithoutAUsableKptfileReturnsTheInput(t *testing.T) {
	for _, files := range []content.Files{nil, texts{"Kptfile": "a: b: c"}.files(), texts{"Kptfile": ""}.files(), {"Kptfile": {Mode: content.Symlink}}} {
		g := NewWithT(t)
		got := render(g, renderer, files)
		g.Expect(got.Failure).To(MatchError(ContainSubstring("Kptfile")))
		g.Expect(got.Files).To(Equal(files))
	}
}

func TestRenderRefusesBadOutput(t *testing.T) {
	moveTo := func(name string) func(*yaml.RNode) error {
		return func(item *yaml.RNode) error { return item.PipeE(yaml.SetAnnotation(pathKey, name)) }
	}
	for name, c := range map[string]struct {
		edit func(*yaml.RNode) error
		want string
	}{
		"outside the package":   {moveTo("../x.yaml"), "must not write outside its package"},
		"into .git":             {moveTo(".git/x.yaml"), `".git" segment`},
		"over a symlink":        {moveTo("link.yaml"), "link.yaml: a function's output must not replace a symlink"},
		"through a symlink":     {moveTo("link.yaml/x.yaml"), "is a file, not a directory"},
		"over another file":     {moveTo("README.md"), "README.md: a function's output must not replace a file"},
		"no name":               {func(item *yaml.RNode) error { return item.SetName("") }, "metadata.name is missing"},
		"past the size limit":   {func(item *yaml.RNode) error { return item.SetName(strings.Repeat("x", 5000)) }, "package is too large"},
		"same path and index":   {func(item *yaml.RNode) error { return item.PipeE(yaml.SetAnnotation("config.kubernetes.io/index", "7")) }, "and index 7"},
		"two resources in JSON": {moveTo("x.json"), "x.json: a JSON file holds one resource"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			files := texts{"Kptfile": mutating("{image: f}"), "a.yaml": configMap("a") + "---\n" + configMap("b"), "README.md": "Hello.\n"}.files()
			files["link.yaml"] = content.File{Data: []byte("a.yaml"), Mode: content.Symlink}
			r := editing(c.edit)
			r.Limits = content.Limits{Bytes: 4000, Files: 10}
			got := render(g, r, files)
			g.Expect(got.Failure).To(MatchError(ContainSubstring(c.want)))
			g.Expect(kpt.SameButStatus(files, got.Files)).To(BeTrue())
		})
	}
}

func TestRenderPlacesResources(t *testing.T) {
	const add = `items.append({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "new", "namespace": "n1"}})`
	const set = `items[1]["metadata"]["annotations"]["%s"] = "%s"`
	for name, c := range map[string]struct {
		script string
		want   texts
	}{
		"a new resource goes beside the config": {add, texts{"a.yaml": "# A.\n" + configMap("a"), "fn/n1/configmap_new.yaml": configMap("new") + "  namespace: n1\n"}},
		"a move takes the text along":           {fmt.Sprintf(set, pathKey, "/b/c.yaml"), texts{"b/c.yaml": "# A.\n" + configMap("a")}},
		"the legacy annotation moves too":       {fmt.Sprintf(set, "config.kubernetes.io/path", "b.yaml"), texts{"b.yaml": "# A.\n" + configMap("a")}},
		"an emptied file goes":                  {"items.pop(1)", texts{}},
		"the root Kptfile stays":                {"items.pop(0)", texts{"a.yaml": "# A.\n" + configMap("a")}},
		"made again, a resource keeps its text": {
			`items[1] = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a", "annotations": {"` + pathKey + `": "a.yaml"}}}`,
			texts{"a.yaml": "# A.\n" + configMap("a")}},
		"a changed Config Connector resource is credited": {`items[1]["apiVersion"] = "sql.cnrm.example/v1"`, texts{
			"a.yaml": "# A.\napiVersion: sql.cnrm.example/v1\nkind: ConfigMap\nmetadata:\n  name: a\n  annotations:\n    cnrm.cloud.google.com/blueprint: krm-fn\n"}},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			got := rendered(g, renderer, texts{
				"Kptfile": mutating("{image: starlark, configPath: fn/s.yaml}"), "fn/s.yaml": script(c.script), "a.yaml": "# A.\n" + configMap("a"),
			}.files())
			c.want["Kptfile"], c.want["fn/s.yaml"] = textOf(got, "Kptfile"), script(c.script)
			expectSame(g, got, c.want.files())
		})
	}
}

// calls renders with functions that do nothing, and returns what each was given.
func calls(g Gomega, files texts) []string {
	var seen []string
	rendered(g, kpt.Renderer{Runtime: runtimeFunc(func(call function.Call) (function.Output, error) {
		line := []string{call.Image + ":"}
		for _, item := range call.Items {
			if item.GetKind() != kpt.KptfileName {
				line = append(line, item.GetName()+"@"+item.GetAnnotations()[pathKey])
			}
		}
		seen = append(seen, strings.Join(line, " "))
		return function.Output{Items: call.Items}, nil
	})}, files.files())
	return seen
}

func TestRenderOrder(t *testing.T) {
	g := NewWithT(t)
	files := texts{
		"Kptfile": mutating("{image: root}") + "  validators:\n  - image: check\n", "z.yaml": configMap("z"),
		"a/Kptfile": mutating("{image: a}"), "a/x/a.yaml": configMap("a"),
		"a/deep/Kptfile": mutating("{image: deep}"), "a/deep/d.yaml": configMap("d"),
		"b/Kptfile": mutating("{image: b}"),
	}
	const all = " z@z.yaml a@x/a.yaml d@d.yaml"
	g.Expect(calls(g, files)).To(Equal([]string{"deep: d@d.yaml", "a: a@x/a.yaml d@d.yaml", "b:", "root:" + all, "check:" + all}))
	files["Kptfile"] = annotated(files["Kptfile"], "kpt.dev/bfs-rendering")
	g.Expect(calls(g, files)).To(Equal([]string{"root:" + all, "check:" + all, "a: a@x/a.yaml d@d.yaml", "b:", "deep: d@d.yaml"}))
}

func TestRenderSelects(t *testing.T) {
	g := NewWithT(t)
	g.Expect(calls(g, texts{
		"Kptfile": mutating(
			"{image: or, selectors: [{name: a}, {labels: {tier: db}}]}",
			"{image: and, selectors: [{name: a, namespace: other}]}",
			"{image: exclude, exclude: [{}, {kind: ConfigMap, name: b}]}",
			`{image: wanted, selectors: [{name: c}], when: 'resources.all(i, r, r.metadata.name.upperAscii() == "C" && r.?spec.orValue(1) == 1)'}`,
			`{image: skipped, when: 'resources.exists(r, r.kind == "Secret")'}`),
		"r.yaml": configMap("a") + "---\n" + configMap("b") + "  labels: {tier: db}\n---\n" + configMap("c"),
	})).To(Equal([]string{"or: a@r.yaml b@r.yaml", "and:", "exclude: a@r.yaml c@r.yaml", "wanted: c@r.yaml"}))
}

func TestRenderHonoursKrmignore(t *testing.T) {
	g := NewWithT(t)
	g.Expect(calls(g, texts{
		"Kptfile": mutating("{image: f, configPath: x/config.skip.yaml}"), ".krmignore": "\uFEFF" + crlf("chart/\n# c\n*.skip.yaml\n!keep.skip.yaml\n/top.yaml\ndocs/**/b.yaml\n"),
		"x/chart/t.yaml": "{{ broken", "x/config.skip.yaml": configMap("config"), "keep.skip.yaml": configMap("keep"),
		"top.yaml": "no", "x/top.yaml": configMap("top"), "docs/a/b.yaml": "no",
		"db/Kptfile": bareKptfile, "db/d.skip.yaml": configMap("d"),
	})).To(Equal([]string{"f: keep@keep.skip.yaml top@x/top.yaml d@d.skip.yaml"}))
}

func TestRenderRecordsSteps(t *testing.T) {
	g := NewWithT(t)
	finding := function.Result{
		Message: " bad:\n\tvalue", Severity: function.SeverityError, Tags: map[string]string{"a": "no"},
		ResourceRef: &function.ResourceRef{Kind: "ConfigMap", Name: "a"}, Field: &function.Field{Path: "data"}, File: &function.File{Path: "a.yaml", Index: 1},
	}
	r := kpt.Renderer{Runtime: runtimeFunc(func(call function.Call) (function.Output, error) {
		output := function.Output{Image: "registry/" + call.Image, Results: []function.Result{finding}, Stderr: "log\n"}
		if call.Image == "fails" {
			output.ExitCode = 3
		}
		return output, nil
	})}
	files := texts{"a.yaml": configMap("a"), "Kptfile": mutating("{image: skipped, tag: v1, when: 'false'}") +
		"  validators:\n  - image: passes\n  - {name: gate, image: fails}\n  - image: never\n"}.files()
	got := render(g, r, files)
	g.Expect(got.Failure).To(MatchError("Kptfile: pipeline.validators[1] (gate): exit code 3: a.yaml:  bad:\n\tvalue; log"))
	g.Expect(got.Steps).To(Equal([]kpt.Step{
		{Image: function.DefaultImagePrefix + "/skipped:v1", When: "false", Skipped: true},
		{Image: "registry/passes", Validator: true, Stderr: "log\n", Results: []function.Result{finding}},
		{Name: "gate", Image: "registry/fails", Validator: true, ExitCode: 3, Stderr: "log\n", Results: []function.Result{finding}},
	}))
	g.Expect(kpt.Summarize(got.Files["Kptfile"].Data)).To(HaveField("Steps", got.Steps))
	g.Expect(textOf(got.Files, "Kptfile")).To(And(ContainSubstring("errorResults:"), ContainSubstring("errorSummary: 'gate: exit code 3'")))
}

func TestRenderBoundsTheStatus(t *testing.T) {
	g := NewWithT(t)
	long := strings.Repeat("é\xff", 2000)
	results := make([]function.Result, 500)
	for i := range results {
		results[i] = function.Result{Message: long, Severity: function.SeverityInfo}
	}
	results[499] = function.Result{Message: "the cause", Severity: function.SeverityError}
	got := render(g, kpt.Renderer{Runtime: runtimeFunc(func(function.Call) (function.Output, error) {
		return function.Output{Results: results, Stderr: long + "last words", ExitCode: 1}, nil
	})}, texts{"Kptfile": mutating("{image: f}")}.files())
	g.Expect(got.Failure).To(MatchError(And(ContainSubstring("the cause"), HaveSuffix("last words"))))
	g.Expect(len(got.Files["Kptfile"].Data)).To(BeNumerically("<", 100<<10))
	g.Expect(textOf(got.Files, "Kptfile")).To(And(ContainSubstring("message: the cause"), ContainSubstring("more results are not shown")))
}

func TestRenderSavesPartialOutputOnRequest(t *testing.T) {
	g := NewWithT(t)
	got := render(g, renderer, texts{
		"Kptfile": annotated(mutating(setNamespace, runScript, "{image: example.com/nope}"), "kpt.dev/save-on-render-failure"),
		"a.yaml":  configMap("a"), "b.yaml": configMap("b"), "script.yaml": script("items.pop(2)"),
	}.files())
	g.Expect(got.Failure).To(MatchError(function.ErrUnknownImage))
	g.Expect(textOf(got.Files, "a.yaml")).To(Equal(configMap("a") + "  namespace: prod\n"))
	g.Expect(textOf(got.Files, "b.yaml")).To(Equal(configMap("b")))
}

func TestRenderPassesTheCurrentConfig(t *testing.T) {
	g := NewWithT(t)
	got := rendered(g, renderer, texts{
		"Kptfile": mutating("{image: apply-setters, configMap: {ns: 'late'}}", "{image: 'set-namespace:v0.4.1', configPath: ./ns.yaml}"),
		"ns.yaml": configMap("ns", "namespace: early # kpt-set: ${ns}"), "a.yaml": configMap("a"),
	}.files())
	g.Expect(textOf(got, "a.yaml")).To(ContainSubstring("namespace: late"))
	g.Expect(textOf(got, "ns.yaml")).To(ContainSubstring("namespace: late # kpt-set: ${ns}\n"))
}

func TestRenderEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	_, err := editing(func(*yaml.RNode) error {
		cancel()
		return ctx.Err()
	}).Render(ctx, texts{"Kptfile": mutating("{image: f}"), "a.yaml": configMap("a")}.files())
	NewWithT(t).Expect(err).To(MatchError(context.Canceled))
}

func TestSharedFilesRenderAndUpgradeAtOnce(t *testing.T) {
	g := NewWithT(t)
	base := texts{"Kptfile": mutating(setNamespace), "app.yaml": deployment}.files()
	local := edit(rendered(g, renderer, cloned(g, base, true)), "app.yaml", "web:1", "web:mine")
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			files, _ := upgraded(g, kpt.UpgradeOptions{Base: base, Local: local, Upstream: edit(base, "app.yaml", "proxy:1", "proxy:2"), Deployment: true})
			g.Expect(textOf(rendered(g, renderer, files), "app.yaml")).To(And(ContainSubstring("web:mine"), ContainSubstring("proxy:2")))
		})
	}
	group.Wait()
}
