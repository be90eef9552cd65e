// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package console

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/porchctl/cluster"
)

const (
	// pageTime bounds the reads for one page.
	pageTime = 2 * time.Minute
	// stampHeader is on the script's request for a page that it has already.
	stampHeader = "Porch-Stamp"
)

// errUnchanged answers the script, if the page that it has is current.
var errUnchanged = errors.New("unchanged")

type server struct {
	client  *cluster.Client
	news    *news
	access  *access
	sources *sources
	reviews *reviews
	// usual is the scope of an address that names none. chosen is the last that a list showed.
	usual  scope
	chosen atomic.Pointer[scope]
}

// newServer watches until ctx ends. named are namespaces that the user is likely to have rights in.
func newServer(ctx context.Context, client *cluster.Client, named scope) *server {
	s := &server{client: client, news: newNews(), access: newAccess(client)}
	s.sources = &sources{life: ctx, client: client, access: s.access, news: s.news, named: named}
	s.reviews = newReviews(ctx, client)
	return s
}

func (s *server) routes() http.Handler {
	const revision = "/revisions/{namespace}/{name}"
	mux := http.NewServeMux()
	mux.Handle("GET "+assetsPath, assets())
	mux.HandleFunc("GET /news", s.news.serve)
	for pattern, page := range map[string]func(*visit) error{
		"/{$}":     s.inbox,
		"/inbox":   s.inbox,
		"/fleet":   s.fleet,
		"/catalog": s.catalog,
		"/packages/{namespace}/{repository}/{package...}": s.packagePage,
		revision:            s.revision,
		revision + "/diff":  s.moreDiff,
		revision + "/files": s.files,
		revision + "/edit":  s.editor,
		"/":                 func(*visit) error { return notFound("The console has no such page.") },
	} {
		mux.HandleFunc("GET "+pattern, s.page(page))
	}
	mux.HandleFunc("GET "+revision+"/raw", s.raw)
	for pattern, act := range map[string]func(*visit) (outcome, error){
		"/decide":                      s.decide,
		revision + "/edit":             s.save,
		revision + "/accept":           s.accept,
		revision + "/rebase":           s.rebase,
		"/clone/{namespace}":           s.clone,
		revision + "/copy":             s.copy,
		"/rollouts/{namespace}/{name}": s.steer,
	} {
		mux.HandleFunc("POST "+pattern, s.action(act))
	}
	return mux
}

// visit is one request, and the page that is being made for it.
type visit struct {
	*http.Request
	frame
	ctx context.Context
	// client is for the namespace in the address.
	client   *cluster.Client
	template string
}

func (s *server) newVisit(ctx context.Context, r *http.Request) *visit {
	v := &visit{Request: r, ctx: ctx, client: s.client.In(r.PathValue("namespace"))}
	// What changes while the page is made is then still news to it.
	v.News, v.Cluster, v.Here, v.Scope = s.news.latest(), s.client.Server, link(r.URL.RequestURI()), s.usual
	if chosen := s.chosen.Load(); chosen != nil {
		v.Scope = *chosen
	}
	return v
}

func (v *visit) show(template, title string, body any) error {
	v.template, v.Title, v.frame.Body = template, title, body
	return nil
}

// count reads a number that is not negative from the address.
func (v *visit) count(name string) int {
	n, _ := strconv.Atoi(v.FormValue(name))
	return max(n, 0)
}

// typed reads a text area, whose line ends a browser may have changed.
func (v *visit) typed(name string) string {
	return strings.ReplaceAll(v.PostFormValue(name), "\r\n", "\n")
}

func (s *server) page(build func(*visit) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), pageTime)
		defer cancel()
		v := s.newVisit(ctx, r)
		v.User = s.access.user(ctx)
		s.answer(w, v, build(v))
	}
}

// outcome is what a form has done, and where to go on.
type outcome struct {
	Text string
	// Next is empty to stay on the page.
	Next link
}

func (s *server) action(act func(*visit) (outcome, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		// A form spells a byte with up to three.
		r.Body = http.MaxBytesReader(w, r.Body, 3*content.DefaultLimits.Bytes)
		// Closing the tab must not leave a group half approved. Each wait has the limit of --timeout.
		v := s.newVisit(context.WithoutCancel(r.Context()), r)
		err := r.ParseForm()
		if err == nil {
			var done outcome
			done, err = act(v)
			s.sources.forget()
			_ = v.show("outcome", "Done", done)
		}
		s.answer(w, v, err)
	}
}

func (s *server) answer(w http.ResponseWriter, v *visit, err error) {
	w.Header().Set("Porch-News", strconv.FormatUint(v.News, 10))
	v.Known = s.sources.known()
	switch {
	case errors.Is(err, errUnchanged):
		w.WriteHeader(http.StatusNoContent)
	case err != nil:
		trouble := explain(err)
		v.Title, v.frame.Body, v.Stamp = trouble.Title, trouble, ""
		write(w, trouble.Status, "problem", v.frame)
	default:
		write(w, http.StatusOK, v.template, v.frame)
	}
}
