// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package faults_test

import (
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	. "github.com/onsi/gomega"

	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/test/harness"
)

const (
	noCommit    = "0000000000000000000000000000000000000000"
	marks       = "refs/heads/deletionProposed/"
	journalFile = "journal"
)

// witness reads the server's own copy of a repository with git, and so shares no code with the product.
type witness struct {
	harness.Remote
	// answers holds the output of commands about commits, which never change.
	answers map[string]string
}

// newWitness has the server keep a journal, since the refs at the end do not show how they got there.
func newWitness(remote harness.Remote) *witness {
	remote.Git("config", "receive.autogc", "false")
	Expect(os.WriteFile(filepath.Join(remote.Dir, journalFile), nil, 0o600)).To(Succeed())
	remote.Hook("reference-transaction", `[ "$1" != committed ] || while read -r update; do echo "$update" >>`+journalFile+`; done`)
	return &witness{Remote: remote, answers: map[string]string{}}
}

func (w *witness) ask(args ...string) string {
	question := strings.Join(args, " ")
	if _, known := w.answers[question]; !known {
		w.answers[question] = w.Git(args...)
	}
	return w.answers[question]
}

// update is a change to a ref that the server carried out.
type update struct{ from, to, ref string }

func (u update) isTag() bool   { return strings.HasPrefix(u.ref, "refs/tags/") }
func (u update) isMark() bool  { return strings.HasPrefix(u.ref, marks) }
func (u update) creates() bool { return u.from == noCommit && u.to != noCommit }
func (u update) moves() bool   { return u.from != noCommit && u.to != noCommit && u.from != u.to }

func (w *witness) updates() (updates []update) {
	journal, err := os.ReadFile(filepath.Join(w.Dir, journalFile))
	Expect(err).NotTo(HaveOccurred())
	for line := range strings.Lines(string(journal)) {
		if fields := strings.Fields(line); strings.HasPrefix(fields[2], "refs/") && fields[0] != fields[1] {
			updates = append(updates, update{fields[0], fields[1], fields[2]})
		}
	}
	return updates
}

// files maps the files of a directory to their blobs.
func (w *witness) files(commit, dir string) map[string]string {
	files := map[string]string{}
	for line := range strings.Lines(w.ask("ls-tree", "-r", commit)) {
		fields := strings.Fields(line)
		if name, inside := strings.CutPrefix(fields[3], dir+"/"); inside {
			files[name] = fields[2]
		}
	}
	return files
}

// stored is a revision as Git has it.
type stored struct {
	key
	ref, commit string
	state       api.Lifecycle
	number      int
	approvedBy  string
}

// revisionAt reads a ref. It reports false for one that is no revision by itself.
func (w *witness) revisionAt(ref, commit string) (stored, bool) {
	dir, suffix := path.Split(ref)
	prefix, pkg := path.Split(path.Clean(dir))
	rev := stored{key: key{pkg, suffix}, ref: ref, commit: commit}
	switch prefix {
	case "refs/heads/drafts/":
		rev.state = api.LifecycleDraft
	case "refs/heads/proposed/":
		rev.state = api.LifecycleProposed
	case "refs/tags/":
		rev.state = api.LifecyclePublished
		rev.number, _ = strconv.Atoi(strings.TrimPrefix(suffix, "v"))
		if _, line, found := strings.Cut(w.ask("log", "-1", "--format=%B", commit), "\nkpt:"); found {
			var annotation struct{ WorkspaceName, ApprovedBy string }
			Expect(json.Unmarshal([]byte(line), &annotation)).To(Succeed())
			rev.workspace, rev.approvedBy = annotation.WorkspaceName, annotation.ApprovedBy
		}
	}
	return rev, rev.state != ""
}

// revisions has more than one entry for a key if refs compete for it.
func (w *witness) revisions(refs map[string]string) map[key][]stored {
	revisions := map[key][]stored{}
	for ref, commit := range refs {
		if rev, ok := w.revisionAt(ref, commit); ok {
			if refs[strings.Replace(ref, "refs/tags/", marks, 1)] != "" && rev.state.IsPublished() {
				rev.state = api.LifecycleDeletionProposed
			}
			revisions[rev.key] = append(revisions[rev.key], rev)
		}
	}
	head := refs["refs/heads/"+branch]
	for file := range strings.FieldsSeq(w.ask("ls-tree", "-r", "--name-only", head)) {
		if pkg, ok := strings.CutSuffix(file, "/Kptfile"); ok {
			k := key{pkg, branch}
			revisions[k] = append(revisions[k], stored{key: k, ref: branch, commit: head, state: api.LifecyclePublished, number: -1})
		}
	}
	return revisions
}
