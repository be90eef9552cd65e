// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package console

import (
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"time"
)

// newsWait is how long a page's question is held before it is told that nothing has changed.
const newsWait = 25 * time.Second

// news counts changes, so that a page can wait for the first one that it has not seen.
type news struct {
	mu    sync.Mutex
	count uint64
	next  chan struct{}
}

func newNews() *news { return &news{next: make(chan struct{})} }

func (n *news) announce() {
	n.mu.Lock()
	defer n.mu.Unlock()
	close(n.next)
	n.count, n.next = n.count+1, make(chan struct{})
}

func (n *news) state() (count uint64, next <-chan struct{}) {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.count, n.next
}

func (n *news) latest() uint64 {
	count, _ := n.state()
	return count
}

func (n *news) serve(w http.ResponseWriter, r *http.Request) {
	if count, next := n.state(); strconv.FormatUint(count, 10) == r.FormValue("since") {
		select {
		case <-next:
		case <-r.Context().Done():
		case <-time.After(newsWait):
		}
	}
	_, _ = fmt.Fprint(w, n.latest())
}
