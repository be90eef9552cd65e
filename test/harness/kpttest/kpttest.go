// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package kpttest has the packages and helpers that the tests of internal/kpt share. They import it with a dot.
package kpttest

import (
	"context"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/function/builtin"
	"github.com/porch-operator/porch/internal/kpt"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/kpt/render"
)

var (
	Renderer render.Renderer
	LockV1   = kptfile.Lock{Repo: "https://git.example/blueprints", Directory: "/app", Ref: "app/v1", Commit: "aaaa"}
	LockV2   = kptfile.Lock{Repo: "https://git.example/blueprints", Directory: "/app", Ref: "app/v2", Commit: "bbbb"}
)

const BareKptfile = "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: app\n"

// Texts is a package of regular files.
type Texts map[string]string

func (t Texts) Files() content.Files {
	files := content.Files{}
	for name, text := range t {
		files[name] = content.File{Data: []byte(text)}
	}
	return files
}

func TextOf(files content.Files, name string) string { return string(files[name].Data) }

// Mutating returns a Kptfile whose mutators are the flow-style steps.
func Mutating(steps ...string) string {
	return BareKptfile + "pipeline:\n  mutators:\n  - " + strings.Join(steps, "\n  - ") + "\n"
}

func ConfigMap(name string, data ...string) string {
	text := "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\n"
	if len(data) > 0 {
		text += "data:\n  " + strings.Join(data, "\n  ") + "\n"
	}
	return text
}

func CRLF(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

func Render(g Gomega, r render.Renderer, files content.Files) render.Rendering {
	rendering, err := r.Render(context.Background(), files)
	g.ExpectWithOffset(1, err).NotTo(HaveOccurred())
	return rendering
}

func Rendered(g Gomega, r render.Renderer, files content.Files) content.Files {
	rendering := Render(g, r, files)
	g.ExpectWithOffset(1, rendering.Failure).NotTo(HaveOccurred())
	return rendering.Files
}

func Cloned(g Gomega, blueprint content.Files, deployment bool) content.Files {
	files, err := kpt.Clone(blueprint, kpt.CloneOptions{Name: "edge", Upstream: LockV1, Deployment: deployment})
	g.ExpectWithOffset(1, err).NotTo(HaveOccurred())
	return files
}

// ExpectSame compares packages as text, so that a failure can be read.
func ExpectSame(g Gomega, got, want content.Files) {
	g.ExpectWithOffset(1, got.Paths()).To(Equal(want.Paths()))
	for name, file := range want {
		g.ExpectWithOffset(1, strings.Split(TextOf(got, name), "\n")).
			To(Equal(strings.Split(string(file.Data), "\n")), name)
		g.ExpectWithOffset(1, got[name].Mode).To(Equal(file.Mode), name)
	}
}

// Main is the TestMain of a package that renders.
func Main(m *testing.M) {
	builtin.ServeWorker()
	Renderer = render.Renderer{Runtime: builtin.New(builtin.Options{}), Limits: content.DefaultLimits}
	m.Run()
}
