// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/store"
)

const smallDiskVariable = "PORCH_TEST_SMALL_DISK"

// smallDisk returns a file system of 1 MiB. To mount that without privileges, it runs the test
// again in namespaces of its own, and returns "" once that run has passed.
func smallDisk(t *testing.T) string {
	if dir := os.Getenv(smallDiskVariable); dir != "" {
		if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=1m"); err != nil {
			t.Skip("cannot mount a tmpfs:", err)
		}
		return dir
	}
	var out strings.Builder
	cmd := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), smallDiskVariable+"="+t.TempDir()), &out, &out
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	if err := cmd.Start(); err != nil {
		t.Skip("cannot make a user namespace:", err)
	}
	NewWithT(t).Expect(cmd.Wait()).To(Succeed(), out.String)
	if strings.Contains(out.String(), "--- SKIP") {
		t.Skip(out.String())
	}
	return ""
}

func TestFullDisk(t *testing.T) {
	dir := smallDisk(t)
	if dir == "" {
		return
	}
	f := newFixture(t)
	f.cache = must(NewCache(Options{Directory: dir, MemoryBytes: 1}))(f)
	t.Cleanup(f.cache.Shutdown)
	f = f.with(func(*store.Config) {})

	// The versions take twice the disk as the cache first stores them, and next to none in a pack.
	rev, text := f.create("a", "w", store.Draft), ""
	for i := range 10 {
		text = fmt.Sprint(i, strings.Repeat("x", 200<<10))
		rev = f.apply(transition(rev, store.Draft, text))
		f.Expect(f.read(rev).Equal(files(text))).To(BeTrue())
	}

	// Something else takes all the room, and more than a new store could win back.
	f.Expect(os.RemoveAll(f.cache.root)).To(Succeed())
	other := filepath.Join(dir, "other")
	f.Expect(os.WriteFile(other, make([]byte, 2<<20), 0o600)).To(MatchError(syscall.ENOSPC))
	f.Expect(f.try(transition(rev, store.Published))).To(MatchError(syscall.ENOSPC))
	f.Expect(f.refs()).To(ConsistOf("drafts/a/w"))
	f.Expect(os.Remove(other)).To(Succeed())
	f.Expect(f.read(f.apply(transition(rev, store.Published))).Equal(files(text))).To(BeTrue())
}
