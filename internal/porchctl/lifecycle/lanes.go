// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package lifecycle

// atOnce is how many changes are in flight. The server puts those that arrive together into one push.
const atOnce = 16

// InLanes starts change for each place in lanes. Places with the same lane take turns, since the order within a
// package decides its revision numbers. Each channel gives one outcome.
func InLanes(lanes []string, change func(i int) error) []<-chan error {
	outcomes, last := make([]<-chan error, len(lanes)), map[string]chan struct{}{}
	slots := make(chan struct{}, atOnce)
	for i, lane := range lanes {
		outcome, done, previous := make(chan error, 1), make(chan struct{}), last[lane]
		outcomes[i], last[lane] = outcome, done
		go func() {
			defer close(done)
			if previous != nil {
				<-previous
			}
			slots <- struct{}{}
			outcome <- change(i)
			<-slots
		}()
	}
	return outcomes
}
