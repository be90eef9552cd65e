// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package host

// Tracker is a Host, with what has been learnt of its pull requests. All who use one remote with one credential
// share it.
type Tracker struct {
	Host
}

// Track returns a Tracker that knows nothing yet.
func Track(api Host) *Tracker {
	return &Tracker{Host: api}
}
