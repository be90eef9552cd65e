// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package faults_test

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"sync"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/sandbox/gitserver"
)

// outsider is the user, and the user agent, of someone who pushes with plain git.
const outsider = "outsider"

// runGit leaves a failure to its caller.
func runGit(dir, input string, args ...string) (string, error) {
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(input)
	cmd.Env = append(gitserver.Environment(), "GIT_HTTP_USER_AGENT="+outsider)
	out, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

// clone is the outsider's copy of a repository.
type clone struct {
	mu     sync.Mutex
	dir    string
	serial int
}

// intrude pushes to a draft, a proposal or the branch, or starts a draft. It reports whether the push landed.
func (r *remote) intrude(rng *rand.Rand) bool {
	refs := strings.Fields(r.git.Git("for-each-ref", "--format=%(refname)", "--sort=-committerdate",
		fmt.Sprint("--count=", contested),
		"refs/heads/drafts", "refs/heads/proposed"))
	return r.pushOutside(pick(rng, append(refs, "refs/heads/"+mainBranch, "")))
}

// pushOutside adds a file to a ref. Without a ref, it makes a new draft.
func (r *remote) pushOutside(ref string) (landed bool) {
	// A draft that names no branch would belong to both Repositories, and the model gives each revision to one.
	if r.shared && ref != "refs/heads/"+mainBranch {
		return false
	}
	c := r.outside
	c.mu.Lock()
	defer c.mu.Unlock()
	// A ref may go while it is being fetched.
	if _, err := runGit(c.dir, "", "fetch", "--quiet", "--prune", "--no-tags", "--no-auto-maintenance"); err != nil {
		return false
	}
	c.serial++
	name := fmt.Sprintf("%s-%d", outsider, c.serial)
	o := operation{verb: write, user: outsider, file: writtenPrefix + name + ".yaml"}
	text, parentRef := configMap(o.file), ref
	if ref == "" {
		o.verb, o.file, text = create, "Kptfile", kptfile
		parentRef, ref = "refs/heads/"+mainBranch, "refs/heads/drafts/app-"+name+"/"+name
	}
	parent, err := runGit(c.dir, "", "rev-parse", "--verify",
		strings.Replace(parentRef, "refs/heads/", "refs/remotes/origin/", 1))
	if err != nil {
		return false
	}
	rev, isRevision := r.git.revisionAt(ref, parent)
	if !isRevision {
		rev.key = key{blueprint.pkg, mainBranch}
	}
	out, err := runGit(c.dir, fmt.Sprintf("commit refs/heads/outgoing\ncommitter Outsider <outsider@example.com> now\n"+
		"data <<END\nChange by hand\nEND\nfrom %s\nM 644 inline %s/%s\ndata <<END\n%sEND\n", parent,
		rev.pkg, o.file, text),
		"fast-import", "--quiet", "--force", "--date-format=now")
	Expect(err).NotTo(HaveOccurred(), out)

	// The push is a fast-forward. The lease only keeps it from bringing back a branch that has gone.
	lease := "--force-with-lease=" + ref + ":"
	if ref == parentRef {
		lease += parent
	}
	_ = r.ledger.do(rev.key, o, func() error {
		out, err := runGit(c.dir, "", "push", "--quiet", lease, "origin", "outgoing:"+ref)
		if landed = err == nil; !landed && strings.Contains(out, "rejected]") {
			return errRejected
		}
		return err
	})
	return landed
}
