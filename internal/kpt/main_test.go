// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package kpt_test

import (
	"context"
	"flag"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/function/builtin"
	"github.com/porch-operator/porch/internal/kpt"
)

var (
	renderer kpt.Renderer
	lockV1   = kpt.Lock{Repo: "https://git.example/blueprints", Directory: "/app", Ref: "app/v1", Commit: "aaaa"}
	lockV2   = kpt.Lock{Repo: "https://git.example/blueprints", Directory: "/app", Ref: "app/v2", Commit: "bbbb"}
)

func TestMain(m *testing.M) {
	builtin.ServeWorker()
	renderer = kpt.Renderer{Runtime: builtin.New(builtin.Options{}), Limits: content.DefaultLimits}
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

const bareKptfile = "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: app\n"

// texts is a package of regular files.
type texts map[string]string

func (t texts) files() content.Files {
	files := content.Files{}
	for name, text := range t {
		files[name] = content.File{Data: []byte(text)}
	}
	return files
}

func textOf(files content.Files, name string) string { return string(files[name].Data) }

// mutating returns a Kptfile whose mutators are the flow-style steps.
func mutating(steps ...string) string {
	return bareKptfile + "pipeline:\n  mutators:\n  - " + strings.Join(steps, "\n  - ") + "\n"
}

func configMap(name string, data ...string) string {
	text := "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\n"
	if len(data) > 0 {
		text += "data:\n  " + strings.Join(data, "\n  ") + "\n"
	}
	return text
}

func crlf(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

// runtimeFunc stands in for functions that misbehave in ways no builtin does.
type runtimeFunc func(call function.Call) (function.Output, error)

func (f runtimeFunc) Run(_ context.Context, call function.Call) (function.Output, error) {
	return f(call)
}

// editing returns a renderer whose every function edits each item that is not a Kptfile.
func editing(edit func(item *yaml.RNode) error) kpt.Renderer {
	return kpt.Renderer{Runtime: runtimeFunc(func(call function.Call) (function.Output, error) {
		for _, item := range call.Items {
			if item.GetKind() != kpt.KptfileName {
				if err := edit(item); err != nil {
					return function.Output{}, err
				}
			}
		}
		return function.Output{Items: call.Items}, nil
	})}
}

func render(g Gomega, r kpt.Renderer, files content.Files) kpt.Rendering {
	rendering, err := r.Render(context.Background(), files)
	g.ExpectWithOffset(1, err).NotTo(HaveOccurred())
	return rendering
}

func rendered(g Gomega, r kpt.Renderer, files content.Files) content.Files {
	rendering := render(g, r, files)
	g.ExpectWithOffset(1, rendering.Failure).NotTo(HaveOccurred())
	return rendering.Files
}

func cloned(g Gomega, blueprint content.Files, deployment bool) content.Files {
	files, err := kpt.Clone(blueprint, kpt.CloneOptions{Name: "edge", Upstream: lockV1, Deployment: deployment})
	g.ExpectWithOffset(1, err).NotTo(HaveOccurred())
	return files
}

// expectSame compares packages as text, so that a failure can be read.
func expectSame(g Gomega, got, want content.Files) {
	g.ExpectWithOffset(1, got.Paths()).To(Equal(want.Paths()))
	for name, file := range want {
		g.ExpectWithOffset(1, strings.Split(textOf(got, name), "\n")).To(Equal(strings.Split(string(file.Data), "\n")), name)
		g.ExpectWithOffset(1, got[name].Mode).To(Equal(file.Mode), name)
	}
}
