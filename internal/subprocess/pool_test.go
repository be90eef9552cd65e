// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package subprocess_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/subprocess"
)

const (
	smallCap = 64 << 20
	// parentVariable makes the test binary a pool's owner that a test can kill.
	parentVariable = "WORKER_TEST_SOCKET"
)

var kept [][]byte

func recurse() {
	if len(os.Args) > 0 {
		recurse()
	}
}

func filled(size int) []byte {
	block := make([]byte, size)
	for i := 0; i < size; i += 4096 {
		block[i] = 1
	}
	return block
}

func forever(step func()) subprocess.Job {
	return func(_ io.Reader, _, log io.Writer) error {
		_, _ = fmt.Fprint(log, "started")
		for {
			step()
		}
	}
}

var jobs = map[string]subprocess.Job{
	"echo": func(in io.Reader, out, _ io.Writer) error {
		_, err := io.Copy(out, in)
		return err
	},
	"environment": func(_ io.Reader, out, _ io.Writer) error {
		_, err := fmt.Fprint(out, os.Environ())
		return err
	},
	"garbage": func(io.Reader, io.Writer, io.Writer) error {
		for range 500 {
			kept = [][]byte{filled(1 << 20)}
		}
		return nil
	},
	"chatter": func(_ io.Reader, _, log io.Writer) error {
		_, err := io.WriteString(log, strings.Repeat("x", 1<<20))
		return err
	},
	"flood": func(_ io.Reader, out, _ io.Writer) error {
		for block := make([]byte, 1<<16); ; {
			if _, err := out.Write(block); err != nil {
				return err
			}
		}
	},
	// call connects to the socket that its input names, and runs until the test hangs up.
	"call": func(in io.Reader, _, _ io.Writer) error {
		socket, _ := bufio.NewReader(in).ReadString('\n')
		conn, err := net.Dial("unix", socket)
		if err == nil {
			_, err = io.Copy(io.Discard, conn)
		}
		return err
	},
	"loop":    forever(func() {}),
	"hog":     forever(func() { kept = append(kept, filled(1<<20)) }),
	"gulp":    forever(func() { kept = [][]byte{filled(1 << 30)} }),
	"recurse": forever(recurse),
	"panic":   forever(func() { panic("boom") }),
	"fail":    func(io.Reader, io.Writer, io.Writer) error { return errors.New("no good") },
}

func TestMain(m *testing.M) {
	subprocess.Main(jobs)
	if socket := os.Getenv(parentVariable); socket != "" {
		_, _ = subprocess.NewPool(subprocess.Options{Timeout: time.Hour}).Run(context.Background(), "call",
			strings.NewReader(socket))
		return
	}
	os.Exit(m.Run())
}

func TestJobs(t *testing.T) {
	pool := subprocess.NewPool(subprocess.Options{MemoryBytes: smallCap, Timeout: time.Minute})
	large := strings.Repeat("0123456789", 1<<20)
	for name, c := range map[string]struct{ job, input, want string }{
		"input reaches the job and output comes back": {"echo", large, large},
		"the environment is empty":                    {"environment", "", "[]"},
		"garbage does not count against the cap":      {"garbage", "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			result, err := pool.Run(t.Context(), c.job, strings.NewReader(c.input))
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(string(result.Output)).To(Equal(c.want))
		})
	}
}

func TestARunawayJobFailsAlone(t *testing.T) {
	pool := subprocess.NewPool(subprocess.Options{Workers: 1, MemoryBytes: smallCap, Timeout: time.Minute})
	for job, want := range map[string]error{
		"hog": subprocess.ErrMemory, "gulp": subprocess.ErrMemory, "recurse": subprocess.ErrMemory,
		"flood": subprocess.ErrOutput,
	} {
		t.Run(job, func(t *testing.T) {
			g := NewWithT(t)
			_, err := pool.Run(t.Context(), job, nil)
			g.Expect(err).To(MatchError(want))
			g.Expect(err).To(MatchError(ContainSubstring("--function-memory-bytes")))

			result, err := pool.Run(t.Context(), "echo", strings.NewReader("next"))
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(result.Output).To(BeEquivalentTo("next"))
		})
	}
}

func TestDeadline(t *testing.T) {
	g := NewWithT(t)
	_, err := subprocess.NewPool(subprocess.Options{Timeout: 300 * time.Millisecond}).Run(t.Context(), "loop", nil)
	g.Expect(err).To(MatchError(subprocess.ErrTimeout))
	g.Expect(err).To(MatchError(ContainSubstring("300ms (--function-timeout)")))
}

func TestABrokenJobIsNotTakenForALimit(t *testing.T) {
	for job, want := range map[string]string{
		"panic": "panic: boom", "fail": "no good", "absent": `no worker job "absent"`,
	} {
		t.Run(job, func(t *testing.T) {
			g := NewWithT(t)
			result, err := subprocess.NewPool(subprocess.Options{}).Run(t.Context(), job, nil)
			g.Expect(err).To(MatchError(ContainSubstring("worker failed")))
			g.Expect(result.Log).To(ContainSubstring(want))
		})
	}
}

func TestTheLogIsCut(t *testing.T) {
	g := NewWithT(t)
	result, err := subprocess.NewPool(subprocess.Options{}).Run(t.Context(), "chatter", nil)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(strings.Count(result.Log, "x")).To(Equal(64 << 10))
	g.Expect(strings.TrimLeft(result.Log, "x")).To(ContainSubstring("cut"))
}

func listen(t *testing.T) (net.Listener, string) {
	// The path of t.TempDir can be too long for a socket.
	dir, err := os.MkdirTemp("", "worker")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	socket := filepath.Join(dir, "s")
	listener, err := net.Listen("unix", socket)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { _, _ = listener.Close(), os.RemoveAll(dir) })
	return listener, socket
}

func TestWaitingForAWorker(t *testing.T) {
	g := NewWithT(t)
	listener, socket := listen(t)
	pool := subprocess.NewPool(subprocess.Options{Workers: 1, Timeout: 2 * time.Second})
	var first sync.WaitGroup
	first.Go(func() { _, _ = pool.Run(t.Context(), "call", strings.NewReader(socket)) })
	defer first.Wait()
	conn, err := listener.Accept()
	g.Expect(err).NotTo(HaveOccurred())
	defer runtime.KeepAlive(conn)

	impatient, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err = pool.Run(impatient, "echo", nil)
	g.Expect(err).To(MatchError(ContainSubstring("waiting for a free worker")))

	// The jobs ahead of this one each use up a whole deadline.
	first.Go(func() { _, _ = pool.Run(t.Context(), "call", strings.NewReader(socket)) })
	second, err := listener.Accept()
	g.Expect(err).NotTo(HaveOccurred())
	defer runtime.KeepAlive(second)
	_, err = pool.Run(t.Context(), "echo", nil)
	g.Expect(err).NotTo(HaveOccurred())
}

func TestCancellingEndsTheWorker(t *testing.T) {
	g := NewWithT(t)
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	_, err := subprocess.NewPool(subprocess.Options{Timeout: time.Hour}).Run(ctx, "loop", nil)
	g.Expect(err).To(MatchError(context.DeadlineExceeded))
}

func TestAWorkerDiesWithItsParent(t *testing.T) {
	g := NewWithT(t)
	listener, socket := listen(t)
	parent := exec.CommandContext(t.Context(), os.Args[0])
	parent.Env = append(os.Environ(), parentVariable+"="+socket)
	g.Expect(parent.Start()).To(Succeed())
	conn, err := listener.Accept()
	g.Expect(err).NotTo(HaveOccurred())

	g.Expect(parent.Process.Kill()).To(Succeed())
	g.Expect(parent.Wait()).NotTo(Succeed())

	g.Expect(conn.SetDeadline(time.Now().Add(time.Minute))).To(Succeed())
	_, err = conn.Read(make([]byte, 1))
	g.Expect(err).To(MatchError(io.EOF))
}
