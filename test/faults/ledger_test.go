// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package faults_test

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	api "github.com/porch-operator/porch/api/porch/v1alpha2"
)

// key names a revision in a repository. No person ever uses a workspace twice.
type key struct{ pkg, workspace string }

func (k key) String() string { return k.pkg + "." + k.workspace }

type verb string

const (
	create verb = "create"
	write  verb = "write"
	move   verb = "move"
	remove verb = "delete"
	// accept is of the open findings, and vary is an edit to a variant's spec.
	accept     verb = "accept"
	subpackage verb = "add a subpackage"
	vary       verb = "edit the variant"
)

// answer is what a client can tell about its request.
type answer string

const (
	acknowledged answer = "acknowledged"
	refused      answer = "refused"
	// unanswered requests may or may not have been carried out.
	unanswered answer = "unanswered"
)

var errRejected = errors.New("git rejected the push")

func answerOf(err error) answer {
	status, _ := errors.AsType[*apierrors.StatusError](err)
	switch {
	case err == nil:
		return acknowledged
	case errors.Is(err, errRejected), errors.Is(err, syscall.ECONNREFUSED),
		status != nil && status.ErrStatus.Code < http.StatusInternalServerError:
		return refused
	}
	return unanswered
}

// operation is one request to change a revision.
type operation struct {
	verb verb
	user string
	// source is the revision that a create starts from.
	source key
	// A write adds a file that no other write has, and may replace that of an earlier one.
	file, replaces string
	// from and to are the lifecycles of a move.
	from, to api.Lifecycle
	// seen is the commit that the revision showed before a move or a delete, unless it was still changing.
	seen string
	// tree is the content that an approval or a delete is for.
	tree string
	// rebase goes with a move to Draft.
	rebase bool

	began, ended time.Time
	answer       answer
	err          error
}

func (o operation) isApproval() bool {
	return o.verb == move && !o.from.IsPublished() && o.to == api.LifecyclePublished
}

// kind names an operation on a revision, for the tally.
func (o operation) kind(k key) string {
	switch {
	case o.user == outsider:
		return "git push"
	case o.isApproval() && k.pkg == variantPackage:
		return "approve a variant's draft"
	case o.isApproval():
		return "approve"
	case o.rebase:
		return "rebase"
	case o.verb == remove && k.workspace == mainBranch:
		return "delete a package"
	case o.verb == remove && o.from.IsPublished():
		return "delete a tag"
	}
	return string(o.verb)
}

func (o operation) String() string {
	what := map[verb]string{
		create:     "from " + o.source.String(),
		write:      fmt.Sprintf("%s replacing %q", o.file, o.replaces),
		move:       fmt.Sprintf("%s to %s at %.8s, tree %.8s, rebase %t", o.from, o.to, o.seen, o.tree, o.rebase),
		remove:     fmt.Sprintf("%s at %.8s, tree %.8s", o.from, o.seen, o.tree),
		subpackage: o.file,
		vary:       o.file,
	}[o.verb]
	const clock = "15:04:05.000"
	return fmt.Sprintf("%s-%s %s: %s %s: %s (%v)", o.began.Format(clock), o.ended.Format(clock), o.user, o.verb,
		what, o.answer, o.err)
}

// history is the operations on one revision, in the order in which they began.
type history []operation

// where keeps the operations of a verb that got one of the answers.
func (h history) where(v verb, answers ...answer) history {
	return slices.DeleteFunc(slices.Clone(h), func(o operation) bool {
		return o.verb != v || !slices.Contains(answers, o.answer)
	})
}

// possible keeps the operations of a verb that may have been carried out.
func (h history) possible(v verb) history {
	return h.where(v, acknowledged, unanswered)
}

func (h history) rebased() bool {
	return slices.ContainsFunc(h.possible(move), func(o operation) bool { return o.rebase })
}

// outdated reports whether the last request was refused for what it would erase.
func (h history) outdated() bool {
	return len(h) > 0 && strings.Contains(fmt.Sprint(h[len(h)-1].err), api.ReasonOutdated)
}

func (h history) replaced(file string) bool {
	return slices.ContainsFunc(h.possible(write), func(o operation) bool { return o.replaces == file })
}

// ledger is the model: all that clients asked of one remote, and what they were told.
type ledger struct {
	mu        sync.Mutex
	histories map[key]history
	// created has the revisions that may exist, oldest first.
	created []key
	// noticed has the violations that clients saw for themselves.
	noticed []violation
}

// do enters an operation before it is sent, so that whoever sees its effect can also find its entry.
func (l *ledger) do(k key, o operation, send func() error) error {
	o.began, o.answer = time.Now(), unanswered
	l.mu.Lock()
	index := len(l.histories[k])
	l.histories[k] = append(l.histories[k], o)
	l.mu.Unlock()

	o.err = send()
	o.ended, o.answer = time.Now(), answerOf(o.err)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.histories[k][index] = o
	if o.verb == create && o.answer != refused {
		l.created = append(l.created, k)
	}
	return o.err
}

func (l *ledger) history(k key) history {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.histories[k])
}

func (l *ledger) keys() []key {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Collect(maps.Keys(l.histories))
}

// newest returns the revisions of one Repository that were created last.
func (l *ledger) newest(count int, owned func(key) bool) []key {
	l.mu.Lock()
	defer l.mu.Unlock()
	created := slices.DeleteFunc(slices.Clone(l.created), func(k key) bool { return !owned(k) })
	return created[max(len(created)-count, 0):]
}

func (l *ledger) notice(v violation) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.noticed = append(l.noticed, v)
}
