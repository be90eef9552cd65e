// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package limits_test holds the product to docs/reference/limits.md.
package limits_test

import (
	"fmt"
	"strings"
)

// files are those of a package.
type files = map[string]string

const setNamespace = "  - image: set-namespace:v0.4.1\n    configMap: {namespace: shop}\n"

// kptfile has the given entries of pipeline.mutators.
func kptfile(mutators string) string {
	return "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: app\npipeline:\n  mutators:\n" + mutators
}

// resource takes the value of its spec.
func resource(number int, spec string) string {
	return fmt.Sprintf("apiVersion: example.com/v1\nkind: Widget\nmetadata:\n  name: w%d\n  namespace: old\nspec: %s\n",
		number, spec)
}

// rendered gives some files a pipeline that changes each resource.
func rendered(pkg files) files {
	pkg["Kptfile"] = kptfile(setNamespace)
	return pkg
}

func withSpec(spec string) files {
	return rendered(files{"widget.yaml": resource(0, spec)})
}

// widgets has that many files beside its Kptfile.
func widgets(count int, spec string) files {
	pkg := files{}
	for i := range count {
		pkg[fmt.Sprintf("%d/widget-%d.yaml", i/100, i)] = resource(i, spec)
	}
	return rendered(pkg)
}

func list(length int, item string) string {
	return "[" + strings.Repeat(item+",", length-1) + item + "]"
}

// nested has lists that reach that many levels below the resource.
func nested(levels int) string {
	return strings.Repeat("[", levels) + strings.Repeat("]", levels)
}

// aliases repeats an anchor of 100 bytes.
func aliases(count int) string {
	return fmt.Sprintf("{anchor: &a %s, copies: %s}", strings.Repeat("x", 99), list(count, "*a"))
}

// laughs grows tenfold with each level.
func laughs(levels int) string {
	spec := []byte("\n  l0: &l0 lol")
	for i := range levels {
		spec = fmt.Appendf(spec, "\n  l%d: &l%[1]d %s", i+1, list(10, fmt.Sprint("*l", i)))
	}
	return string(spec)
}

// subpackages has one inside the other.
func subpackages(depth int) files {
	pkg := files{}
	for i := range depth {
		dir := strings.Repeat("sub/", i+1)
		pkg[dir+"Kptfile"], pkg[dir+"widget.yaml"] = kptfile(""), resource(i, "{}")
	}
	return rendered(pkg)
}

// configured runs one builtin on a resource.
func configured(image, config, spec string) files {
	return files{
		"Kptfile":     kptfile("  - image: " + image + "\n    configPath: config.yaml\n"),
		"config.yaml": "metadata: {name: config}\n" + config + "\n",
		"widget.yaml": resource(0, spec),
	}
}

// generating has a script make resources, each with the value of an expression as its spec.
func generating(count int, spec string) files {
	source := fmt.Sprintf(`ctx.resource_list["items"] += [{"apiVersion": "example.com/v1", "kind": "Widget", `+
		`"metadata": {"name": "made" + str(i)}, "spec": spec} for spec in [%s] for i in range(%d)]`, spec, count)
	return configured("starlark:v0.5.0", "apiVersion: fn.kpt.dev/v1alpha1\nkind: StarlarkRun\nsource: |\n  "+source,
		"{}")
}

// setting runs apply-setters with one setter, named a.
func setting(value, spec string) files {
	return configured("apply-setters:v0.2.0", fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\ndata: {a: %q}", value),
		spec)
}

// pattern is a field whose comment has that many setters, of which only one is supplied.
func pattern(count int) files {
	return setting("new", strings.Repeat("x-", count)+"old # kpt-set: "+strings.Repeat("${b}-", count)+"${a}")
}
