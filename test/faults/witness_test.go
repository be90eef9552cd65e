// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package faults_test

import (
	"cmp"
	"encoding/json"
	"maps"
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
	remote.Hook("reference-transaction", `[ "$1" != committed ] || while read -r update; do echo "$update" >>`+
		journalFile+`; done`)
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

// text is empty if the commit lacks the file.
func (w *witness) text(commit, dir, file string) string {
	if blob := w.files(commit, dir)[file]; blob != "" {
		return w.ask("cat-file", "blob", blob)
	}
	return ""
}

// trees maps each package of a commit to its tree.
func (w *witness) trees(commit string) map[string]string {
	trees := map[string]string{}
	for line := range strings.Lines(w.ask("ls-tree", commit)) {
		fields := strings.Fields(line)
		trees[fields[3]] = fields[2]
	}
	return trees
}

// commit is one step of a branch.
type commit struct {
	id, parent string
	byOutsider bool
}

// commits returns those that an update added to a branch, oldest first.
func (w *witness) commits(u update) (commits []commit) {
	for line := range strings.Lines(w.ask("log", "--first-parent", "--reverse", "--format=%ce %H %P",
		u.from+".."+u.to)) {
		fields := strings.Fields(line)
		commits = append(commits, commit{fields[1], fields[2], strings.HasPrefix(fields[0], outsider+"@")})
	}
	return commits
}

func (w *witness) changed(c commit) (packages []string) {
	before, after := w.trees(c.parent), w.trees(c.id)
	all := maps.Clone(before)
	maps.Copy(all, after)
	for pkg := range all {
		if before[pkg] != after[pkg] {
			packages = append(packages, pkg)
		}
	}
	return packages
}

// note is what a commit's annotation says.
type note struct{ WorkspaceName, ApprovedBy string }

func (w *witness) note(commit string) (n note) {
	if _, line, found := strings.Cut(w.ask("log", "-1", "--format=%B", commit), "\nkpt:"); found {
		Expect(json.Unmarshal([]byte(line), &n)).To(Succeed())
	}
	return n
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
		n := w.note(commit)
		rev.workspace, rev.approvedBy = cmp.Or(n.WorkspaceName, suffix), n.ApprovedBy
	}
	return rev, rev.state != ""
}

// stored returns this Repository's revisions. It has more than one entry for a key if refs compete for it.
func (r *repository) stored(refs map[string]string) map[key][]stored {
	revisions := map[key][]stored{}
	add := func(rev stored, mark string) {
		if refs[marks+mark] != "" && rev.state.IsPublished() {
			rev.state = api.LifecycleDeletionProposed
		}
		revisions[rev.key] = append(revisions[rev.key], rev)
	}
	for ref, id := range refs {
		if rev, ok := r.git.revisionAt(ref, id); ok && r.owns(rev.key) {
			add(rev, strings.TrimPrefix(ref, "refs/tags/"))
		}
	}
	head := refs["refs/heads/"+r.branch]
	for pkg := range r.git.trees(head) {
		add(stored{key: key{pkg, r.branch}, ref: r.branch, commit: head, state: api.LifecyclePublished, number: -1},
			pkg+"/"+r.branch)
	}
	return revisions
}
