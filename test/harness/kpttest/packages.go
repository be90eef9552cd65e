// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package kpttest

import (
	"context"
	"maps"
	"strings"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/kpt/merge"
)

const LockedV1 = `upstream:
  type: git
  git:
    repo: https://git.example/blueprints.git
    directory: app
    ref: app/v1
upstreamLock:
  type: git
  git:
    repo: https://git.example/blueprints.git
    directory: app
    ref: app/v1
    commit: aaaa
`

const (
	SetNamespace = "{image: 'set-namespace:v0.4.1', configMap: {namespace: prod}}"
	RunScript    = "{image: starlark, configPath: script.yaml}"
	PathKey      = "internal.config.kubernetes.io/path"
	Succeeded    = "status:\n  conditions:\n  - type: Rendered\n    status: \"True\"\n    reason: RenderSuccess\n"
)

func Script(lines ...string) string {
	return "apiVersion: fn.kpt.dev/v1alpha1\nkind: StarlarkRun\nmetadata:\n  name: script\n  annotations:\n" +
		"    config.kubernetes.io/local-config: \"true\"\nsource: |\n  items = ctx.resource_list[\"items\"]\n  " +
		strings.Join(lines, "\n  ") + "\n"
}

func Annotated(kptfile, annotation string) string {
	return strings.Replace(kptfile, "  name: app\n", "  name: app\n  annotations:\n    "+annotation+": \"true\"\n", 1)
}

const namespaceLine = "  namespace: prod\n"

// SavedForms are ConfigMaps as people save them. A namespace belongs where the ^ is.
var SavedForms = map[string]struct{ text, namespace string }{
	"crlf.yaml": {CRLF("# head\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a # why\n^\ndata:\n  k: |\n" +
		"    x\n    y\n"), "  namespace: prod\r\n"},
	"bom.yaml": {"\uFEFFapiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: b\n^", namespaceLine},
	"four.yml": {"apiVersion: v1\nkind: ConfigMap\nmetadata:\n    name: c\n^data:\n    a:   \"010\"\n    b: 010\n" +
		"    c: on\n    d:\n", "    namespace: prod\n"},
	"flow.yaml": {"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: d^}\ndata: { a: b }\n", ", namespace: prod"},
	"anchor.yaml": {"apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: e\n  labels: &l\n    a: b\n^data:\n" +
		"  <<: *l\n  c: d\n", namespaceLine},
	"braces.yaml": {
		"apiVersion: v1\nkind: ConfigMap\nmetadata:\n  annotations: {}\n  name: f\n^", namespaceLine,
	},
	"null.yaml": {"apiVersion: v1\nkind: ConfigMap\nmetadata:\n  annotations:\n  name: g\n^", namespaceLine},
	"many.yaml": {"# licence\n---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: h\n^--- # next\n# nothing\n" +
		"---\n" +
		"apiVersion:   v1\nkind: ConfigMap\nmetadata: { name: i, namespace: prod }\n---\n", namespaceLine},
	"list.yaml": {"apiVersion: v1\nkind: List\nitems:\n# one\n- apiVersion: v1\n  kind: ConfigMap\n" +
		"  metadata:\n    name: j\n^", "    namespace: prod\n"},
	"one.json":           {`{"kind":"ConfigMap","apiVersion":"v1","metadata":{"name":"k"^}}`, `,"namespace":"prod"`},
	"no-items.yaml":      {"apiVersion: v1\nkind: List\nitems: []\n", ""},
	"kustomization.yaml": {"apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources: [ a ]\n", ""},
	"empty.yaml":         {"", ""},
	"comment.yaml":       {"# later\n", ""},
	"logo.png":           {"\x89PNG\x00\xff", ""},
}

func SavedPackage(kptfile string, withNamespace bool) content.Files {
	files := Texts{"Kptfile": kptfile, "script.yaml": Script("pass")}.Files()
	for name, form := range SavedForms {
		if !withNamespace {
			form.namespace = ""
		}
		files[name] = content.File{
			Data: []byte(strings.Replace(form.text, "^", form.namespace, 1)), Mode: content.Executable,
		}
	}
	files["link.yaml"] = content.File{Data: []byte("bom.yaml"), Mode: content.Symlink}
	return files
}

const Deployment = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: example
  creationTimestamp: null
spec:
  # Sized for tests.
  replicas: 1
  template:
    spec:
      containers:
      - name: web
        image: web:1
        args: [a]
      - name: proxy
        image: proxy:1
`

// Edit returns files with text replaced in one of them, given as old and new in turn.
func Edit(files content.Files, name string, changes ...string) content.Files {
	text := TextOf(files, name)
	for i := 0; i < len(changes); i += 2 {
		if !strings.Contains(text, changes[i]) {
			panic(name + " does not contain " + changes[i])
		}
		text = strings.Replace(text, changes[i], changes[i+1], 1)
	}
	return With(files, name, content.File{Data: []byte(text), Mode: files[name].Mode})
}

func With(files content.Files, name string, file content.File) content.Files {
	files = maps.Clone(files)
	files[name] = file
	return files
}

type Change func(content.Files) content.Files

func Upgraded(g Gomega, o merge.Options) (content.Files, []merge.Conflict) {
	o.Lock = LockV2
	files, conflicts, err := merge.Upgrade(context.Background(), Renderer, o)
	g.ExpectWithOffset(1, err).NotTo(HaveOccurred())
	return files, conflicts
}
