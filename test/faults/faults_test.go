// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package faults_test

import (
	"io/fs"
	"math/rand/v2"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// fault is one kind of trouble. inject returns when it is over.
type fault struct {
	name string
	// share is its part of 1,000 faults.
	share int
	// slow keeps it out of a run too short to have a share of it.
	slow   bool
	inject func(*world, *rand.Rand)
}

var faults = slices.Concat(gitFaults, cacheFaults, fullCacheFaults, processFaults)

var gitFaults = []fault{
	{name: "a push lands, and its reply is lost", share: 90, inject: func(w *world, rng *rand.Rand) {
		spring(w.traps.push, afterLanding(pick(rng, []trap{staySilent(0), respond(http.StatusBadGateway)})))
		// The manager's look at what became of the push may fail too.
		for range rng.IntN(2) * rng.IntN(5) {
			spring(w.traps.anything, staySilent(0))
		}
	}},
	{name: "a push lands, and its reply is late", share: 40, inject: func(w *world, rng *rand.Rand) {
		spring(w.traps.push, replyAfter(func() { pause(w.tenant.Ctx, rng, 4*time.Second) }))
	}},
	{name: "a push is cut in mid-pack", share: 80, inject: func(w *world, rng *rand.Rand) {
		spring(w.traps.push, cutPush(0.5+rng.Float64()/2))
	}},
	{name: "a fetch is cut in mid-pack", share: 80, inject: func(w *world, rng *rand.Rand) {
		spring(w.traps.download, cutDownload(rng.Float64()))
	}},
	{name: "Git answers 429", share: 70, inject: failRequests(http.StatusTooManyRequests)},
	{name: "Git answers 500", share: 70, inject: failRequests(http.StatusInternalServerError)},
	{name: "Git is silent, then hangs up", share: 50, inject: func(w *world, rng *rand.Rand) {
		spring(pick(rng, []chan trap{w.traps.anything, w.traps.push}),
			staySilent(time.Duration(rng.IntN(2000))*time.Millisecond))
	}},
	{name: "Git never answers", share: 5, slow: true, inject: func(w *world, rng *rand.Rand) {
		gaveUp := false
		silence := func(reply http.ResponseWriter, r *http.Request, next http.Handler) {
			defer func() { gaveUp = r.Context().Err() != nil }()
			staySilent(recovery)(reply, r, next)
		}
		spring(pick(rng, []chan trap{w.traps.anything, w.traps.push}),
			pick(rng, []trap{silence, afterLanding(silence)}))
		Expect(gaveUp).To(BeTrue(), "The manager waits for ever")
	}},
	{name: "someone pushes with git", share: 160, inject: func(w *world, rng *rand.Rand) {
		Eventually(pick(rng, w.repositories).intrude).WithArguments(rng).Should(BeTrue())
	}},
	overtaking,
}

var overtaking = fault{name: "someone overtakes a push with git", share: 70, inject: func(w *world, rng *rand.Rand) {
	for landed := false; !landed; {
		spring(w.traps.push, func(reply http.ResponseWriter, request *http.Request, next http.Handler) {
			defer GinkgoRecover()
			_, updates := readPush(request)
			updates = slices.DeleteFunc(updates, func(u update) bool {
				return u.from == noCommit || u.isTag() || u.isMark()
			})
			for _, r := range w.repositories {
				if len(updates) > 0 && r.branch == mainBranch &&
					strings.HasSuffix(r.git.URL, path.Dir(request.URL.Path)) {
					landed = r.pushOutside(pick(rng, updates).ref)
				}
			}
			next.ServeHTTP(reply, request)
		})
	}
}}

func failRequests(code int) func(*world, *rand.Rand) {
	return func(w *world, rng *rand.Rand) {
		on := pick(rng, []chan trap{w.traps.anything, w.traps.push})
		for range 1 + rng.IntN(5) {
			spring(on, respond(code))
		}
	}
}

// The manager goes on using its cache meanwhile, so files come and go, and errors mean nothing.
var cacheFaults = []fault{
	{name: "the cache is wiped", share: 60, inject: func(_ *world, rng *rand.Rand) {
		_ = os.RemoveAll(pick(rng, cluster.Managers).CacheDir)
	}},
	{name: "the cache is corrupt", share: 70, inject: func(_ *world, rng *rand.Rand) {
		Eventually(func() int { return corrupt(pick(rng, cluster.Managers).CacheDir, rng) }).ShouldNot(BeZero())
	}},
}

// corrupt overwrites bytes of some files and cuts others short. It returns their number.
func corrupt(dir string, rng *rand.Rand) (count int) {
	_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || rng.IntN(2) == 0 {
			return nil
		}
		file, err := os.OpenFile(name, os.O_WRONLY, 0)
		if err != nil {
			return nil
		}
		defer func() { _ = file.Close() }()
		if info, err := file.Stat(); err == nil && info.Size() > 0 {
			if count++; rng.IntN(4) == 0 {
				return file.Truncate(rng.Int64N(info.Size()))
			}
			for range 1 + info.Size()/1000 {
				_, _ = file.WriteAt([]byte{byte(rng.Uint32())}, rng.Int64N(info.Size()))
			}
		}
		return nil
	})
	return count
}

// deal returns count faults in a random order: each kind once if there is room, and the rest by their shares.
func deal(count int, rng *rand.Rand) (dealt []fault) {
	var deck []fault
	for _, f := range faults {
		if !f.slow {
			dealt = append(dealt, f)
		}
		if !f.slow || count*f.share >= 1000 {
			deck = append(deck, slices.Repeat([]fault{f}, f.share)...)
		}
	}
	for len(dealt) < count {
		dealt = append(dealt, pick(rng, deck))
	}
	rng.Shuffle(len(dealt), func(i, j int) { dealt[i], dealt[j] = dealt[j], dealt[i] })
	return dealt[:count]
}
