// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package console

import (
	"embed"
	"fmt"
	"html/template"
	"io"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/porchctl/changes"
	"github.com/porch-operator/porch/internal/review"
	"github.com/porch-operator/porch/internal/store"
)

var (
	//go:embed assets
	assetFiles embed.FS
	//go:embed templates
	templateFiles embed.FS
)

// frame is what every page has around its body.
type frame struct {
	Title string
	// Section is the tab of a page that lists, and else empty.
	Section       string
	User, Cluster string
	Here          link
	Scope         scope
	// Known are the namespaces to offer. Partial are those that "all" has come to, for a user who may list only some.
	Known, Partial []string
	// Several says that names need their namespace.
	Several bool
	Notes   []string
	// News is the last change that the page has seen. Stamp changes with what the page shows, if that is cheap to say.
	News  uint64
	Stamp string
	// Still keeps a page from following changes.
	Still bool
	Body  any
}

func assets() http.Handler { return http.FileServerFS(assetFiles) }

// pages are parsed when the first is needed, which spares every other command that time.
var pages = sync.OnceValue(func() map[string]*template.Template {
	shared := template.Must(template.New("").Funcs(template.FuncMap{
		"revision": revisionLink, "revisionAt": revisionAt, "package": packageLink, "file": fileLink,
		"count": review.Count, "finding": changes.FindingText, "join": strings.Join, "sentence": sentence,
		"ago": ago, "short": short, "tone": toneOf, "words": words, "base": path.Base, "address": store.RedactURL,
	}).ParseFS(templateFiles, "templates/*.html"))
	names, _ := fs.Glob(templateFiles, "templates/pages/*.html")
	all := map[string]*template.Template{}
	for _, name := range names {
		page := template.Must(template.Must(shared.Clone()).ParseFS(templateFiles, name))
		all[strings.TrimSuffix(path.Base(name), ".html")] = page
	}
	return all
})

func write(w http.ResponseWriter, status int, page string, data frame) {
	var html strings.Builder
	if err := pages()[page].ExecuteTemplate(&html, "layout", data); err != nil {
		http.Error(w, "The console cannot draw this page: "+err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	// Done here, it covers every text on the page with which an author could reorder what a reviewer reads.
	_, _ = io.WriteString(w, content.Visible(html.String()))
}

func sentence(text string) string {
	if text == "" || text[0] < 'a' || text[0] > 'z' {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

func ago(when metav1.Time) string {
	if time.Since(when.Time) < time.Minute {
		return "just now"
	}
	return duration.ShortHumanDuration(time.Since(when.Time)) + " ago"
}

func short(id string) string { return id[:min(len(id), 10)] }

// words spells a reason such as NotSynced for people.
func words(reason any) string {
	var out strings.Builder
	for i, r := range fmt.Sprint(reason) {
		if i > 0 && r >= 'A' && r <= 'Z' {
			out.WriteByte(' ')
			r += 'a' - 'A'
		}
		out.WriteRune(r)
	}
	return out.String()
}

// toneOf picks the colour for a lifecycle, a phase, a reason, an action or a severity.
func toneOf(word any) string {
	switch strings.ToLower(fmt.Sprint(word)) {
	case "published", "healthy", "completed", "ready", "added":
		return "good"
	case "proposed", "progressing", "soaking", "synced", "image", "replicas":
		return informs
	case "failed", "blocked", "deletionproposed", "removed", "rejected", "error", "deletion":
		return "bad"
	case "draft", "pending", "notsynced", "created", "edited", "info", "":
		return "plain"
	}
	return "warn"
}

// informs is the tone of what is under way.
const informs = "info"
