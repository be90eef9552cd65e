// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package helm_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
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
		g.Expect(warnings).To(ConsistOf(HavePrefix("LostEdit: charts/app: the chart had edits of its own")))
	}
}

func TestAPullIsWorthRetryingOnlyAfterAnOutage(t *testing.T) {
	for status, retried := range map[int]bool{
		0: true, http.StatusTooManyRequests: true, http.StatusNotImplemented: true,
		http.StatusNotFound: false, http.StatusForbidden: false,
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
		}))
		if t.Cleanup(server.Close); status == 0 {
			server.Close()
		}
		for _, repo := range []string{server.URL, "oci://" + server.Listener.Addr().String()} {
			t.Run(fmt.Sprint(status, " ", repo[:3]), func(t *testing.T) {
				t.Parallel()
				g := NewWithT(t)
				failure := attempt(g, renderer, pulling(repo, "1.0.0")).Failure
				g.Expect(failure).To(MatchError(ContainSubstring("pulling chart app")))
				g.Expect(function.IsUnavailable(failure)).To(Equal(retried), failure.Error())
			})
		}
	}
}

func TestPullWithASharedConfig(t *testing.T) {
	g := NewWithT(t)
	server := helmtest.NewServer(t)
	server.RequireLogin()
	server.Add("app", "1.0.0", helmtest.Archive(t, "app", with(appChart("1.0.0"), texts{
		"templates/color.yaml": configMap("color", "color: {{ .Values.legacy.color }}"),
		"values.yaml":          textOf(appChart(""), "values.yaml") + "legacy: {color: red}\n",
	})))
	for _, version := range []string{"2.0.0", "3.0.0"} {
		server.Add("app", version, helmtest.Archive(t, "app", appChart(version)))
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
		g.Expect(warnings).To(ConsistOf(HavePrefix("DroppedValue: helm.yaml: legacy: chart app " + move[1] +
			" no longer has the value legacy.color, which the package sets")))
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
	imported, err := helm.ImportChart("app", pulled("1.0.0"),
		helm.ImportOptions{ImagePrefix: function.DefaultImagePrefix})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	byHand := with(nil, texts{
		"Kptfile": mutating("{image: render-helm-chart, configMap: {name: app, releaseName: app, " +
			"version: 1.0.0, repo: '" + repo + "'}}"),
		"charts/app-1.0.0.tgz": string(helmtest.Archive(t, "app", appChart("1.0.0"))),
	})
	for name, c := range map[string]struct {
		files    content.Files
		findings int
	}{
		"imported": {files: imported},
		"edited":   {with(imported, texts{"charts/app/mine.txt": "x"}), 1},
		"unpacked by hand": {
			withFolder(with(byHand, texts{"charts/app-1.0.0.tgz": "", ".krmignore": "charts/\n"}), "charts/app",
				appChart("1.0.0")), 1,
		},
		"packed by hand": {files: byHand},
		"pulled":         {files: pulling(repo, "~1.0")},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			old, err := helm.FindChart(c.files, "")
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(old.Lock.Repo).To(Equal(repo))
			files, findings, err := helm.ReplaceChart(c.files, old, pulled("2.0.0"))
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(findings).To(HaveLen(c.findings))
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

func TestADroppedValueIsAFindingOnlyIfItHasNoEffect(t *testing.T) {
	g, server := NewWithT(t), helmtest.NewServer(t)
	version := func(number, config, more string) {
		server.Add("app", number, helmtest.Archive(t, "app", with(appChart(number), texts{
			"values.yaml":           textOf(appChart(""), "values.yaml") + "config: {" + config + "}\n",
			"templates/config.yaml": configMap("config", "all: {{ toJson .Values.config | squote }}"+more),
		})))
	}
	version("1.0.0", "level: info, color: red", "\nundeclared: x{{ .Values.undeclared }}")
	version("2.0.0", "level: info", "")
	base := settled(g, replaced(g, with(pulling(server.Repository, "1.0.0"), texts{
		".krmignore": "values.yaml\n", "values.yaml": "config: {color: blue}\n",
	}), "Kptfile", "releaseName: app", "releaseName: app, valuesFile: values.yaml"))
	next := settled(g, replaced(g, base, "Kptfile", "version: '1.0.0'", "version: '2.0.0'"))

	site := settled(g, with(clone(g, base), texts{"values.yaml": "config: {color: blue}\nundeclared: 1\n"}))
	site, _ = upgrade(g, merge.Options{Base: base, Upstream: next, Local: site})
	site, findings := rendered(g, site)
	g.Expect(findings).To(ConsistOf(HavePrefix("DroppedValue: values.yaml: undeclared: ")))
	settled(g, replaced(g, site, "values.yaml", "undeclared: 1\n", ""))
}

func TestPullTakesTheDigestThatIsTrusted(t *testing.T) {
	g, server := NewWithT(t), helmtest.NewServer(t)
	digest := server.Add("app", "1.0.0", helmtest.Archive(t, "app", appChart("1.0.0")))
	files := settled(g, replaced(g, pulling(server.Repository, "1.0.0"), "Kptfile", "version:",
		"digest: '"+digest+"', version:"))
	other := replaced(g, files, "Kptfile", "digest: '"+digest, "digest: 'sha256:"+strings.Repeat("0", 64))
	g.Expect(attempt(g, renderer, other).Failure).To(MatchError(ContainSubstring("digest is " + digest)))

	old, err := helm.FindChart(files, "")
	g.Expect(err).NotTo(HaveOccurred())
	lock := helm.Lock{Repo: server.Repository, Version: "2.0.0", Digest: "sha256:" + strings.Repeat("2", 64)}
	files, _, err = helm.ReplaceChart(files, old, helm.Pulled{Lock: lock, Files: appChart("2.0.0")})
	g.Expect(textOf(settled(g, files), deploymentFile), err).To(ContainSubstring("version: 2.0.0"))
}
