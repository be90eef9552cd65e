// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package gittest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

// Key is a signing key, made with the tools that users make theirs with.
type Key struct {
	Private, Public []byte
	// Verify are the options with which git accepts this key's signatures, and no other.
	Verify []string
}

// tool runs a program, and skips the test if that is not installed.
func tool(t testing.TB, name string, args ...string) []byte {
	t.Helper()
	if _, err := exec.LookPath(name); err != nil {
		t.Skip(err)
	}
	out, err := exec.Command(name, args...).Output()
	NewWithT(t).Expect(err).NotTo(HaveOccurred(), "%s %v", name, args)
	return out
}

// SSHKey makes a key of a type such as ed25519. The password may be empty.
func SSHKey(t testing.TB, kind, email, password string) Key {
	t.Helper()
	g, file := NewWithT(t), filepath.Join(t.TempDir(), "id")
	tool(t, "ssh-keygen", "-q", "-a", "1", "-t", kind, "-N", password, "-C", email, "-f", file)
	private, err := os.ReadFile(file)
	g.Expect(err).NotTo(HaveOccurred())
	public, err := os.ReadFile(file + ".pub")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(os.WriteFile(file+".signers", append([]byte(email+" "), public...), 0o600)).To(Succeed())
	return Key{private, public, []string{"-c", "gpg.ssh.allowedSignersFile=" + file + ".signers"}}
}

// OpenPGPKey makes a key of an algorithm such as ed25519. The password may be empty.
func OpenPGPKey(t testing.TB, algorithm, email, password string) Key {
	t.Helper()
	// The path of the agent's socket must be short.
	home, err := os.MkdirTemp("", "gpg")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	NewWithT(t).Expect(os.WriteFile(filepath.Join(home, "gpg-agent.conf"), []byte("s2k-count 65536\n"), 0o600)).
		To(Succeed())
	gpg := func(args ...string) []byte {
		return tool(t, "gpg", append([]string{
			"--homedir", home, "--batch", "--armor", "--pinentry-mode", "loopback", "--passphrase", password,
		}, args...)...)
	}
	gpg("--quick-generate-key", "Porch <"+email+">", algorithm, "sign", "never")
	defer tool(t, "gpgconf", "--homedir", home, "--kill", "gpg-agent")
	program := filepath.Join(home, "verify")
	script := "#!/bin/sh\nexec gpg --no-autostart --homedir " + home + ` "$@"` + "\n"
	NewWithT(t).Expect(os.WriteFile(program, []byte(script), 0o700)).To(Succeed())
	return Key{gpg("--export-secret-keys"), gpg("--export"), []string{"-c", "gpg.program=" + program}}
}
