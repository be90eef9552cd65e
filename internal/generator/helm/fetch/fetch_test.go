// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package fetch_test

import (
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/generator/helm"
	"github.com/porch-operator/porch/internal/generator/helm/chart"
	"github.com/porch-operator/porch/internal/generator/helm/fetch"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/egress"
	"github.com/porch-operator/porch/internal/subprocess"
	"github.com/porch-operator/porch/test/harness/helmtest"
)

const maxBytes = 10_000

var login = store.Credentials{Username: helmtest.Username, Password: helmtest.Password}

func TestMain(m *testing.M) {
	subprocess.Main(chart.Jobs())
	m.Run()
}

// archive packs a chart, with more files given as name and text.
func archive(t *testing.T, version string, more ...string) []byte {
	files := content.Files{helm.ChartFile: {Data: []byte("apiVersion: v2\nname: app\nversion: " + version + "\n")}}
	for i := 0; i < len(more); i += 2 {
		files[more[i]] = content.File{Data: []byte(more[i+1])}
	}
	return helmtest.Archive(t, "app", files)
}

func pull(t *testing.T, request fetch.Request, allowed ...string) (helm.Pulled, error) {
	var hosts egress.Hosts
	NewWithT(t).Expect(hosts.Set(strings.Join(allowed, ","))).To(Succeed())
	return fetch.New(hosts, subprocess.NewPool(subprocess.Options{}),
		content.Limits{Bytes: maxBytes, Files: 10}).Pull(t.Context(), request)
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func serveText(t *testing.T, text string) string {
	return serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, text) })
}

func hostOf(repo string) string {
	parsed, _ := url.Parse(repo)
	return parsed.Host
}

func failWith(kind error, phrase string) OmegaMatcher {
	return And(MatchError(kind), MatchError(ContainSubstring(phrase)))
}

func TestPullResolvesVersions(t *testing.T) {
	g, server, digests := NewWithT(t), helmtest.NewServer(t), map[string]string{}
	for _, version := range []string{"1.2.0", "1.10.0", "1.9.0+build.1", "2.0.0", "3.0.0-rc.1"} {
		digests[version] = server.Add("app", version, archive(t, version))
	}
	for _, repo := range []string{server.Repository + "/", server.Registry} {
		for wanted, version := range map[string]string{
			"": "2.0.0", "1.2.0": "1.2.0", "^1": "1.10.0", ">=1.2 <1.10": "1.9.0+build.1",
			"1.9.0+build.1": "1.9.0+build.1", ">0.0.0-0": "3.0.0-rc.1",
		} {
			g.Expect(pull(t, fetch.Request{Repo: repo, Name: "app", Version: wanted})).
				To(And(HaveField("Lock.Version", version), HaveField("Lock.Digest", digests[version])), "%s from %s",
					wanted, repo)
		}
		g.Expect(pull(t, fetch.Request{Repo: repo, Name: "app", Version: "4.0.0"})).Error().
			To(failWith(store.ErrNotFound, "the newest are 3.0.0-rc.1, 2.0.0, 1.10.0"))
		g.Expect(pull(t, fetch.Request{Repo: repo, Name: "other"})).Error().
			To(failWith(store.ErrNotFound, "chart other"))
	}
}

func TestPullRefusesBadArchives(t *testing.T) {
	g, server := NewWithT(t), helmtest.NewServer(t)
	for i, c := range []struct {
		data []byte
		want string
	}{
		{make([]byte, maxBytes+1), "the archive is too large"},
		{archive(t, "1.0.0", "zeros", strings.Repeat("0", maxBytes)), "--max-package-bytes"},
		{archive(t, "1.0.0", "../../x", ""), "outside the chart's folder"},
		{archive(t, "1.0.0", ".git/config", ""), ".git"},
		{archive(t, "one"), "not a chart"},
	} {
		version := fmt.Sprintf("%d.0.0", i)
		server.Add("app", version, c.data)
		for _, repo := range []string{server.Repository, server.Registry} {
			g.Expect(pull(t, fetch.Request{Repo: repo, Name: "app", Version: version})).Error().
				To(failWith(store.ErrInvalid, c.want))
		}
	}
}

func TestPullLeavesOutWhatWouldChangeThePackage(t *testing.T) {
	g, server := NewWithT(t), helmtest.NewServer(t)
	server.Add("app", "1.0.0", archive(t, "1.0.0", "Kptfile", "", ".helmignore", "*.txt\n", "page.txt", "hello"))
	pulled, err := pull(t, fetch.Request{Repo: server.Repository, Name: "app"})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(pulled.Files.Paths()).To(ConsistOf(helm.ChartFile, "page.txt"))
}

func TestPullReadsAnIndex(t *testing.T) {
	g, server := NewWithT(t), helmtest.NewServer(t)
	server.Add("app", "1.0.0", archive(t, "1.0.0"))
	location := server.Repository + "/app-1.0.0.tgz"
	usual := "apiVersion: v1\nentries:\n  a:\n  - version: 9.0.0\n  app:\n  - description: |\n      entries:\n\n" +
		"      app:\n    urls:\n    - " +
		location + "\n    version: 1.0.0\n  z:\n  - version: 9.0.0\ngenerated: today\n"
	from := func(index string) (helm.Pulled, error) {
		return pull(t, fetch.Request{Repo: serveText(t, index), Name: "app"})
	}
	for _, index := range []string{
		usual,
		"\uFEFF" + strings.ReplaceAll(usual, "\n", "\r\n"),
		"entries:\n    app:\n        - {version: 1.0.0, urls: ['" + location + "']}\n",
		`{"entries": {"app": [{"version": "1.0.0", "urls": ["` + location + `"]}]}}`,
		strings.Replace(usual, location, server.Registry+"/app:1.0.0", 1),
	} {
		g.Expect(from(index)).To(HaveField("Lock.Version", "1.0.0"), index)
	}
	g.Expect(from("<html>")).Error().To(failWith(store.ErrInvalid, "not a chart repository's index"))
	g.Expect(from(strings.Replace(usual, "    urls:", "    digest: abc\n    urls:", 1))).Error().
		To(failWith(store.ErrInvalid, "index.yaml says sha256:abc"))
	g.Expect(pull(t, fetch.Request{Repo: "file://" + t.TempDir(), Name: "app"})).Error().
		To(failWith(store.ErrInvalid, "http, https or oci"))
}

func TestPullTakesTheUsersWordOverTheIndex(t *testing.T) {
	g, server := NewWithT(t), helmtest.NewServer(t)
	digest, other := server.Add("app", "1.0.0", archive(t, "1.0.0")), "sha256:"+strings.Repeat("0", 64)
	stale := serveText(t, "entries: {app: [{version: 1.0.0, digest: '"+other+"', urls: ['"+server.Repository+
		"/app-1.0.0.tgz']}]}")
	g.Expect(pull(t, fetch.Request{Repo: stale, Name: "app"})).Error().
		To(And(failWith(store.ErrInvalid, digest), failWith(store.ErrInvalid, "--digest")))
	for _, repo := range []string{stale, server.Repository, server.Registry} {
		g.Expect(pull(t, fetch.Request{Repo: repo, Name: "app", Digest: digest})).To(HaveField("Lock.Digest", digest))
		g.Expect(pull(t, fetch.Request{Repo: repo, Name: "app", Digest: other})).Error().
			To(failWith(store.ErrInvalid, "that was asked for"))
	}
}

func TestPullLogsIn(t *testing.T) {
	g, server := NewWithT(t), helmtest.NewServer(t)
	server.Add("app", "1.0.0", archive(t, "1.0.0"))
	server.RequireLogin()
	for _, repo := range []string{server.Repository, server.Registry} {
		g.Expect(pull(t, fetch.Request{Repo: repo, Name: "app"})).Error().
			To(failWith(store.ErrAuth, "check the credentials"))
		g.Expect(pull(t, fetch.Request{Repo: repo, Name: "app", Credentials: login})).To(HaveField("Lock.Repo", repo))
		inURL := strings.Replace(repo, "://", "://"+login.Username+":"+login.Password+"@", 1)
		g.Expect(pull(t, fetch.Request{Repo: inURL, Name: "app"})).To(HaveField("Lock.Repo", repo))
		g.Expect(pull(t, fetch.Request{Repo: inURL, Name: "other"})).Error().
			To(MatchError(Not(ContainSubstring(login.Password))))
	}

	// The login would be good at the second server, were it handed on.
	for _, repo := range []string{
		serve(t, func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, server.Repository+r.URL.Path, http.StatusFound)
		}),
		serveText(t, "entries: {app: [{version: 1.0.0, urls: ['"+server.Repository+"/app-1.0.0.tgz']}]}"),
		serveText(t, "entries: {app: [{version: 1.0.0, urls: ['"+server.Registry+"/app']}]}"),
	} {
		g.Expect(pull(t, fetch.Request{Repo: repo, Name: "app", Credentials: login})).Error().
			To(MatchError(store.ErrAuth))
	}
}

func TestPullTrustsTheSecretsCA(t *testing.T) {
	g, server := NewWithT(t), helmtest.NewServer(t)
	server.Add("app", "1.0.0", archive(t, "1.0.0"))
	secure := httptest.NewTLSServer(server)
	defer secure.Close()
	request := fetch.Request{Repo: secure.URL + "/charts", Name: "app"}
	g.Expect(pull(t, request)).Error().To(MatchError(ContainSubstring("certificate")))
	request.Credentials.CA = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw})
	g.Expect(pull(t, request)).To(HaveField("Lock.Version", "1.0.0"))
}

func TestPullKeepsToTheAllowedHosts(t *testing.T) {
	g, server := NewWithT(t), helmtest.NewServer(t)
	server.Add("app", "1.0.0", archive(t, "1.0.0"))
	refused := failWith(store.ErrInvalid, "--helm-allowed-hosts")
	redirect := serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, server.Repository+r.URL.Path, http.StatusFound)
	})
	proxy := serve(t, server.ServeHTTP)

	before := server.Requests()
	for _, repo := range []string{server.Repository, server.Registry, redirect} {
		g.Expect(pull(t, fetch.Request{Repo: repo, Name: "app"}, hostOf(redirect))).Error().To(refused)
	}
	proxied := fetch.Request{Repo: server.Repository, Name: "app", Credentials: store.Credentials{Proxy: proxy}}
	g.Expect(pull(t, proxied, hostOf(proxy))).Error().To(refused)
	g.Expect(pull(t, proxied, hostOf(server.Repository))).Error().To(refused)
	g.Expect(server.Requests()).To(Equal(before))

	for _, repo := range []string{server.Repository, server.Registry, redirect} {
		g.Expect(pull(t, fetch.Request{Repo: repo, Name: "app"}, hostOf(redirect), hostOf(server.Repository))).
			To(HaveField("Lock.Version", "1.0.0"))
	}
	g.Expect(pull(t, proxied, "127.0.0.0/8")).To(HaveField("Lock.Version", "1.0.0"))
}
