// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package helm_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/generator/helm"
	"github.com/porch-operator/porch/internal/kpt/merge"
	"github.com/porch-operator/porch/test/harness/helmtest"
)

// pulling is the smallest package.
func pulling(repo, version string) content.Files {
	return with(nil, texts{"Kptfile": mutating(
		fmt.Sprintf("{image: pull-helm-chart, configMap: {repo: '%s', name: app, version: '%s'}}", repo, version),
		"{image: render-helm-chart, configMap: {name: app, releaseName: app}}",
	)})
}

func TestPullFetchesOnlyWhenThePinChanges(t *testing.T) {
	server := helmtest.NewServer(t)
	digest := server.Add("app", "1.0.0", helmtest.Archive(t, "app", with(appChart("1.0.0"), texts{"old.txt": "x"})))
	server.Add("app", "2.0.0", helmtest.Archive(t, "app", appChart("2.0.0")))
	for _, repo := range []string{server.Repository, server.Registry} {
		g := NewWithT(t)
		files, _ := rendered(g, pulling(repo, "^1"))
		g.Expect(textOf(files, deploymentFile)).To(ContainSubstring("version: 1.0.0"))
		g.Expect(textOf(files, "Kptfile")).To(ContainSubstring(`"version":"1.0.0","digest":"` + digest))
		g.Expect(textOf(files, ".krmignore")).To(Equal("/charts/app/\n"))

		requests := server.Requests()
		again, _ := rendered(g, files)
		expectSame(g, again, files)
		site := settled(g, clone(g, files))
		g.Expect(server.Requests()).To(Equal(requests))

		next := settled(g, replaced(g, files, "Kptfile", "version: '^1'", "version: '2.0.0'"))
		expectSame(g, next.Sub("charts/app"), appChart("2.0.0"))

		requests = server.Requests()
		upgraded, conflicts := upgrade(g, merge.Options{Base: files, Upstream: next, Local: site})
		g.Expect(conflicts).To(BeEmpty())
		g.Expect(textOf(settled(g, upgraded), deploymentFile)).To(ContainSubstring("version: 2.0.0"))
		g.Expect(server.Requests()).To(Equal(requests))

		_, warnings := rendered(g, with(replaced(g, files, "Kptfile", "version: '^1'", "version: '2.0.0'"),
			texts{"charts/app/old.txt": "mine"}))
		g.Expect(warnings).To(ConsistOf(ContainSubstring("charts/app had changes of its own")))
	}
}

func TestPullWithASharedConfig(t *testing.T) {
	g := NewWithT(t)
	server := helmtest.NewServer(t)
	server.RequireLogin()
	// Each version shows every value, so only the lock can tell that one is gone.
	dump := texts{"templates/all.yaml": configMap("all", "all: {{ toJson .Values | squote }}")}
	server.Add("app", "1.0.0", helmtest.Archive(t, "app", with(with(appChart("1.0.0"), dump), texts{
		"values.yaml": textOf(appChart(""), "values.yaml") + "legacy: {color: red}\n",
	})))
	for _, version := range []string{"2.0.0", "3.0.0"} {
		server.Add("app", version, helmtest.Archive(t, "app", with(appChart(version), dump)))
	}
	files := settled(g, with(nil, texts{
		"Kptfile": mutating("{image: pull-helm-chart, configPath: helm.yaml}", helmStep),
		"helm.yaml": config("{chartArgs: {name: app, version: 1.0.0, repo: '" + server.Registry +
			"', auth: {kind: Secret, name: login}}, " +
			"templateOptions: {values: {valuesInline: {legacy: {color: blue}}}}}"),
		"login.yaml": "apiVersion: v1\nkind: Secret\nmetadata:\n  name: login\n" + localConfig +
			"stringData: {username: " + helmtest.Username + ", password: " + helmtest.Password + "}\n",
	}))
	var warnings []string
	for _, move := range [][2]string{{"1.0.0", "2.0.0"}, {"2.0.0", "3.0.0"}} {
		files, warnings = rendered(g, replaced(g, files, "helm.yaml", move[0], move[1]))
		g.Expect(warnings).To(ConsistOf("chart app " + move[1] +
			": this version no longer has the value legacy.color, which the package sets"))
	}
}

func TestPullKeepsOffThePackagesResources(t *testing.T) {
	g := NewWithT(t)
	server := helmtest.NewServer(t)
	server.Add("app", "1.0.0", helmtest.Archive(t, "app", appChart("1.0.0")))
	files := with(pulling(server.Repository, ""), texts{"charts/app/mine.yaml": configMap("mine", "a: b")})
	g.Expect(attempt(g, renderer, files).Failure).
		To(MatchError(ContainSubstring("has resources there, such as charts/app/mine.yaml")))
}

func TestReplaceChart(t *testing.T) {
	// It has no charts, so a render fails if a pin stays behind.
	repo := helmtest.NewServer(t).Repository
	pulled := func(version string) helm.Pulled {
		files := appChart(version)
		return helm.Pulled{Files: files, Lock: helm.Lock{Repo: repo, Version: version, Checksum: helm.Checksum(files)}}
	}
	imported, err := helm.ImportChart("app", pulled("1.0.0"), function.DefaultImagePrefix)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	byHand := with(nil, texts{
		"Kptfile": mutating("{image: render-helm-chart, configMap: {name: app, releaseName: app, " +
			"version: 1.0.0, repo: '" + repo + "'}}"),
		"charts/app-1.0.0.tgz": string(helmtest.Archive(t, "app", appChart("1.0.0"))),
	})
	for name, c := range map[string]struct {
		files     content.Files
		conflicts int
	}{
		"imported":       {files: imported},
		"edited":         {with(imported, texts{"charts/app/mine.txt": "x"}), 1},
		"packed by hand": {files: byHand},
		"pulled":         {files: pulling(repo, "~1.0")},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			old, err := helm.FindChart(c.files, "")
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(old.Lock.Repo).To(Equal(repo))
			files, conflicts, err := helm.ReplaceChart(c.files, old, pulled("2.0.0"))
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(conflicts).To(HaveLen(c.conflicts))
			expectSame(g, files.Sub("charts"), withFolder(nil, "app", appChart("2.0.0")))
			g.Expect(textOf(settled(g, files), deploymentFile)).To(ContainSubstring("version: 2.0.0"))
		})
	}
}

func TestFindChartSaysWhatIsMissing(t *testing.T) {
	g := NewWithT(t)
	two := with(appPackage(), texts{"helm.yaml": config(appEntry(""), "{chartArgs: {name: db}}")})
	g.Expect(helm.FindChart(two, "")).Error().To(MatchError(ContainSubstring("several charts (charts/app, charts/db)")))
	g.Expect(helm.FindChart(two, "web")).Error().To(MatchError(ContainSubstring(`no chart "web", only app, db`)))
	g.Expect(helm.FindChart(two, "app")).Error().To(MatchError(ContainSubstring("give its repo")))
	g.Expect(helm.FindChart(with(nil, texts{"Kptfile": mutating(namespaceStep)}), "")).Error().
		To(MatchError(ContainSubstring("no render-helm-chart step")))
}
