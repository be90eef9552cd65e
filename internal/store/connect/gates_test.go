// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package connect

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/store"
)

var login = store.Credentials{Account: "team/auth", Version: "1"}

// server counts the calls that get through the gates. The tests run on a clock of their own.
type server struct {
	*WithT
	t     *testing.T
	gates Gates
	calls atomic.Int32
}

func withServer(t *testing.T, test func(*server)) {
	synctest.Test(t, func(t *testing.T) { test(&server{WithT: NewWithT(t), t: t}) })
}

func (s *server) gate(place string, creds store.Credentials) Gate {
	return s.gates.For("git.example.com:443", place, creds)
}

func (s *server) call(place string, creds store.Credentials, answer error) error {
	gate := s.gate(place, creds)
	if err := gate.Enter(s.t.Context()); err != nil {
		return err
	}
	s.calls.Add(1)
	time.Sleep(50 * time.Millisecond)
	return gate.Leave(answer)
}

// insist has some Repositories, each with a Secret of its own, ask every second. It counts the calls that are made.
func (s *server) insist(repositories int, creds store.Credentials, answer error, total time.Duration) int32 {
	before, end := s.calls.Load(), time.Now().Add(total)
	var all sync.WaitGroup
	for i := range repositories {
		own := creds
		own.Source += strings.Repeat("'", i)
		all.Go(func() {
			for ; time.Now().Before(end); time.Sleep(time.Second) {
				s.Expect(errors.Is(s.call(fmt.Sprint(i), own, answer), answer)).To(BeTrue())
			}
		})
	}
	all.Wait()
	return s.calls.Load() - before
}

func TestAWrongPasswordIsTriedEveryTenMinutesAndWhenItChanges(t *testing.T) {
	withServer(t, func(s *server) {
		s.Expect(s.insist(1, login, store.ErrAuth, 3*time.Minute)).To(BeEquivalentTo(5))
		s.insist(1, login, store.ErrAuth, time.Hour)
		s.Expect(s.insist(1, login, store.ErrAuth, time.Hour)).To(BeEquivalentTo(6))
		edited := store.Credentials{Account: login.Account, Version: "2"}
		s.Expect(s.call("0", edited, nil)).To(Succeed())
	})
}

func TestAFleetWithOneWrongPasswordStaysBelowGitLabsBan(t *testing.T) {
	withServer(t, func(s *server) {
		s.Expect(s.insist(100, login, store.ErrAuth, 3*time.Minute)).To(BeNumerically("<", 30))
		s.Expect(s.call("0", store.Credentials{Account: "team/other"}, nil)).To(Succeed())
		s.Expect(s.call("0", store.Credentials{}, nil)).To(Succeed())
	})
}

func TestOnlyRefusedLoginsAreHeldBack(t *testing.T) {
	withServer(t, func(s *server) {
		s.Expect(s.insist(1, login, errors.New("502"), 10*time.Second)).To(BeEquivalentTo(10))
		s.Expect(s.insist(1, store.Credentials{}, store.ErrAuth, 10*time.Second)).To(BeEquivalentTo(10))

		s.Expect(s.call("open", login, nil)).To(Succeed())
		s.insist(5, login, store.ErrAuth, time.Minute)
		s.Expect(s.call("open", login, nil)).To(Succeed(), "the login may lack a right only elsewhere")
	})
}

func TestCallsThatHangHoldOthersBackOnlyForAMoment(t *testing.T) {
	withServer(t, func(s *server) {
		for i := range maxFailing {
			s.Expect(s.gate(fmt.Sprint(i), login).Enter(t.Context())).To(Succeed())
		}
		began := time.Now()
		s.Expect(s.insist(100, login, nil, time.Second)).To(BeEquivalentTo(100))
		s.Expect(time.Since(began)).To(BeNumerically("<", 2*patience))
	})
}

func TestARateLimitHoldsTheCredentialBackUntilItEnds(t *testing.T) {
	epoch := func(at time.Time) string { return strconv.FormatInt(at.Unix(), 10) }
	for name, headers := range map[string]func(end time.Time) []string{
		"seconds": func(time.Time) []string { return []string{"Retry-After", "60"} },
		"date":    func(end time.Time) []string { return []string{"Retry-After", end.UTC().Format(http.TimeFormat)} },
		"GitHub": func(end time.Time) []string {
			return []string{"X-RateLimit-Remaining", "0", "X-RateLimit-Reset", epoch(end)}
		},
		"GitLab": func(end time.Time) []string {
			return []string{"RateLimit-Remaining", "0", "RateLimit-Reset", epoch(end)}
		},
	} {
		t.Run(name, func(t *testing.T) {
			withServer(t, func(s *server) {
				end := time.Now().Add(time.Minute)
				reply := &http.Response{StatusCode: http.StatusTooManyRequests, Header: http.Header{}}
				for pairs := headers(end); len(pairs) > 0; pairs = pairs[2:] {
					reply.Header.Set(pairs[0], pairs[1])
				}
				s.Expect(s.gate("a", login).Heed(reply)).To(BeAssignableToTypeOf(LimitedError{}))
				s.Expect(s.call("b", login, nil)).To(MatchError(ContainSubstring("rate limit")))
				s.Expect(s.call("b", store.Credentials{Account: "team/other"}, nil)).To(Succeed())
				time.Sleep(time.Until(end) - time.Second)
				s.Expect(s.call("b", login, nil)).To(Succeed())
				s.Expect(time.Now()).To(BeTemporally(">=", end))
			})
		})
	}
}

func TestALimitThatNamesNoEndIsWaitedOutForLongerEachTime(t *testing.T) {
	withServer(t, func(s *server) {
		for _, minutes := range []time.Duration{1, 2, 4} {
			for range 2 {
				s.Expect(s.gate("a", login).Limit()).To(Equal(LimitedError{time.Now().Add(minutes * time.Minute)}))
			}
			time.Sleep(minutes * time.Minute)
		}
		time.Sleep(longestWait)
		s.Expect(s.gate("a", login).Limit()).To(Equal(LimitedError{time.Now().Add(time.Minute)}))
	})
}
