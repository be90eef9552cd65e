// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package hosttest

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/porch-operator/porch/test/harness/gittest"
)

// StandIn is a Repo on a stand-in.
type StandIn struct {
	*Repo
	bare gittest.Repo

	// mu guards what follows, and is held for the whole of a call to the API.
	mu       sync.Mutex
	rules    Rules
	pulls    []*pull
	statuses []status
	// tokens has the end of each, or the zero time.
	tokens       map[string]time.Time
	limitedUntil time.Time
}

type status struct {
	commit, name, state, description string
	at                               time.Time
}

// dialect is what differs between the stand-ins.
type dialect struct {
	provider, path string
	api            *http.ServeMux
	// limit answers a call that is past the rate limit.
	limit func(w http.ResponseWriter, until time.Time)
	// open says whether a call needs no token of a user or an installation.
	open func(*http.Request) bool
}

func (s *StandIn) start(t testing.TB, d dialect) {
	t.Helper()
	server := gittest.Server(t)
	gittest.Create(t, server, d.path)
	s.Repo = &Repo{Person: standInOwner{s}, Provider: d.provider, Token: rand.Text(), t: t}
	s.bare, s.tokens = gittest.Bare(t, server, d.path), map[string]time.Time{s.Token: {}}
	target, _ := url.Parse(server.URL)
	git := httputil.NewSingleHostReverseProxy(target)
	s.serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/api/") {
			s.serveAPI(w, r, d)
			return
		}
		// Both hosts take a token for Git only as a password.
		s.mu.Lock()
		_, password, _ := r.BasicAuth()
		valid := s.valid(password)
		s.mu.Unlock()
		if !valid {
			http.Error(w, "Invalid username or token.", http.StatusUnauthorized)
			return
		}
		git.ServeHTTP(w, r)
	}), d.path)
	s.cloneURL = s.bare.Dir
	s.seed()
}

func (s *StandIn) valid(token string) bool {
	end, known := s.tokens[token]
	return known && (end.IsZero() || time.Now().Before(end))
}

func (s *StandIn) serveAPI(w http.ResponseWriter, r *http.Request, d dialect) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case !d.open(r) && !s.valid(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")):
		refuse(w, http.StatusUnauthorized, "Bad credentials")
	case time.Now().Before(s.limitedUntil):
		d.limit(w, s.limitedUntil)
	default:
		s.follow()
		d.api.ServeHTTP(w, r)
	}
}

// Limit uses the rate limit up until then.
func (s *StandIn) Limit(until time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.limitedUntil = until
}

// Revoke ends every token that there is, and returns a new one.
func (s *StandIn) Revoke() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.Token = rand.Text()
	s.tokens = map[string]time.Time{s.Token: {}}
	return s.Token
}

// standInOwner is the Person.
type standInOwner struct{ *StandIn }

func (s standInOwner) Protect(rules Rules) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rules = rules
	// The Person pushes to the folder, and so without CGI's variables.
	s.bare.Hook("update", fmt.Sprintf(`[ -n "$REQUEST_METHOD" ] || exit 0
case "%t $1 $3" in
*" refs/heads/%s "*) echo "Changes must be made through a pull request." >&2; exit 1 ;;
"true refs/tags/"*" 0000000000000000"*)
	echo "You can only delete protected tags using the web interface." >&2; exit 1 ;;
esac`, rules.Tags, rules.Branch))
	return nil
}

func (s standInOwner) Merge(number int64, method string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.follow()
	p := s.pulls[number-1]
	if err := s.merge(p, method, p.title, Owner); err != nil {
		return err
	}
	_, err := s.git("update-ref", "-d", heads+p.head)
	return err
}

func (s standInOwner) Close(number int64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pulls[number-1].end(closed, Owner)
	return nil
}

func (s standInOwner) ProposeFromFork(head, base string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.add(&pull{head: head, base: base, title: "Fork", fork: true})
	return nil
}

// statusesOf has the newest first.
func (s *StandIn) statusesOf(commit string) (found []status) {
	for _, posted := range s.statuses {
		if posted.commit == commit {
			found = append([]status{posted}, found...)
		}
	}
	return found
}

// stateOf is empty for a status that was never posted.
func (s *StandIn) stateOf(commit, name string) string {
	for _, posted := range s.statusesOf(commit) {
		if posted.name == name {
			return posted.state
		}
	}
	return ""
}

// unmet returns a required status that has not passed, or "".
func (s *StandIn) unmet(p *pull, commit string) string {
	for _, name := range s.rulesOf(p).Statuses {
		if s.stateOf(commit, name) != "success" {
			return name
		}
	}
	return ""
}

func (s *StandIn) rulesOf(p *pull) Rules {
	if p.base != s.rules.Branch {
		return Rules{}
	}
	return s.rules
}

// withPull is the handler of a path that has a {number}.
func (s *StandIn) withPull(handle func(http.ResponseWriter, *http.Request, *pull)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if number, _ := strconv.Atoi(r.PathValue("number")); number >= 1 && number <= len(s.pulls) {
			handle(w, r, s.pulls[number-1])
		} else {
			refuse(w, http.StatusNotFound, "Not Found")
		}
	}
}

func read[T any](r *http.Request) (body T) {
	_ = json.NewDecoder(r.Body).Decode(&body) // Its fields are checked, and then missing.
	return body
}

func reply[T any](w http.ResponseWriter, code int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(body)
}

func refuse(w http.ResponseWriter, code int, message string) {
	reply(w, code, map[string]string{"message": message})
}

// pageOf sets the headers that lead to the next.
func pageOf[T any](w http.ResponseWriter, r *http.Request, all []T) []T {
	query := r.URL.Query()
	page, _ := strconv.Atoi(query.Get("page"))
	page = max(page, 1)
	if page*PageSize < len(all) {
		query.Set("page", strconv.Itoa(page+1))
		next := url.URL{Scheme: "http", Host: r.Host, Path: r.URL.Path, RawPath: r.URL.RawPath,
			RawQuery: query.Encode()}
		w.Header().Set("X-Next-Page", query.Get("page"))
		w.Header().Set("Link", fmt.Sprintf(`<%s>; rel="next"`, &next))
	}
	return append([]T{}, all[min((page-1)*PageSize, len(all)):min(page*PageSize, len(all))]...)
}

func replyPage[T any](w http.ResponseWriter, r *http.Request, all []T) {
	reply(w, http.StatusOK, pageOf(w, r, all))
}

// orZero reads an optional field.
func orZero[T any](field *T) (value T) {
	if field != nil {
		return *field
	}
	return value
}
