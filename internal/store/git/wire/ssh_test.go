// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package wire

import (
	"crypto/ed25519"
	"encoding/binary"
	"encoding/pem"
	"errors"
	"io"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/porch-operator/porch/internal/sandbox/gitserver"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/test/harness/gittest"
)

func TestEndpoints(t *testing.T) {
	for url, want := range map[string][3]string{
		"git@example.com:team/a.git":      {"git", "example.com:22", "team/a.git"},
		"example.com:/srv/a.git":          {"", "example.com:22", "/srv/a.git"},
		"git@[::1]:a.git":                 {"git", "[::1]:22", "a.git"},
		"ssh://ann@example.com:23/~/a%20": {username, "example.com:23", "~/a "},
	} {
		g := NewWithT(t)
		u, err := store.ParseGitURL(url)
		g.Expect(err).NotTo(HaveOccurred(), url)
		g.Expect([3]string{u.User.Username(), address(u), u.Path}).To(Equal(want))
	}
}

func listen(t *testing.T, handle func(net.Conn)) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				handle(conn)
				_ = conn.Close()
			}()
		}
	}()
	return listener.Addr().String()
}

// newKey returns a key, and its file under the passphrase of these tests.
func newKey(t *testing.T) (ssh.Signer, []byte) {
	_, key, keyErr := ed25519.GenerateKey(nil)
	signer, signerErr := ssh.NewSignerFromKey(key)
	block, err := ssh.MarshalPrivateKeyWithPassphrase(key, "", []byte(password))
	NewWithT(t).Expect(errors.Join(keyErr, signerErr, err)).To(Succeed())
	return signer, pem.EncodeToMemory(block)
}

// startSSH serves the repositories in root to one key, and returns the credentials that reach them.
func startSSH(t *testing.T, root string) (string, store.Credentials) {
	host, _ := newKey(t)
	user, identity := newKey(t)
	config := &ssh.ServerConfig{PublicKeyCallback: func(
		_ ssh.ConnMetadata, key ssh.PublicKey,
	) (*ssh.Permissions, error) {
		if ssh.FingerprintSHA256(key) != ssh.FingerprintSHA256(user.PublicKey()) {
			return nil, errors.New("unknown key")
		}
		return nil, nil
	}}
	config.AddHostKey(host)
	addr := listen(t, func(conn net.Conn) {
		if _, channels, requests, err := ssh.NewServerConn(conn, config); err == nil {
			go ssh.DiscardRequests(requests)
			for channel := range channels {
				runCommand(channel, root)
			}
		}
	})
	return addr, store.Credentials{
		Identity: identity, Password: password, KnownHosts: []byte(knownhosts.Line([]string{
			addr,
		}, host.PublicKey()) + "\r\n"),
	}
}

func runCommand(opening ssh.NewChannel, root string) {
	channel, requests, err := opening.Accept()
	if err != nil {
		return
	}
	request := <-requests
	_ = request.Reply(true, nil)
	cmd := exec.Command("git", "shell", "-c", string(request.Payload[4:]))
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = root, append(gitserver.Environment(), "HOME="+root),
		channel, channel.Stderr()
	stdin, _ := cmd.StdinPipe()
	go func() {
		_, _ = io.Copy(stdin, channel)
		_ = stdin.Close()
	}()
	_ = cmd.Run()
	_ = channel.Close()
}

func TestSSH(t *testing.T) {
	g := NewWithT(t)
	server := gittest.Server(t)
	gittest.Create(t, server, "it's")
	addr, good := startSSH(t, server.Root)
	client := newClient(t, "ssh://git@"+addr+server.Root+"/it's.git")
	g.Expect(client.exchange(t.Context(), good)).To(Succeed())
	g.Expect(newClient(t, "ssh://"+addr+server.Root+"/absent").exchange(t.Context(), good)).
		To(MatchError(ContainSubstring("does not appear to be a git repository")))

	stranger, strangerFile := newKey(t)
	hosts := func(name string) []byte { return []byte(knownhosts.Line([]string{name}, stranger.PublicKey())) }
	for name, c := range map[string]struct {
		edit func(*store.Credentials)
		want OmegaMatcher
	}{
		"another key": {func(c *store.Credentials) { c.Identity = strangerFile }, MatchError(store.ErrAuth)},
		"no passphrase": {func(c *store.Credentials) {
			c.Password = ""
		}, MatchError(ContainSubstring("passphrase"))},
		"no known hosts": {func(c *store.Credentials) { c.KnownHosts = nil }, MatchError(store.ErrInvalid)},
		"broken known host": {func(c *store.Credentials) {
			c.KnownHosts = []byte("a b")
		}, MatchError(ContainSubstring("known_hosts:"))},
		"unknown host": {func(c *store.Credentials) {
			c.KnownHosts = hosts("other")
		}, MatchError(ContainSubstring("no host key"))},
		"changed host key": {func(c *store.Credentials) {
			c.KnownHosts = hosts(addr)
		}, MatchError(ContainSubstring("is not the one"))},
		"HTTP proxy": {func(c *store.Credentials) { c.Proxy = server.URL }, MatchError(store.ErrInvalid)},
	} {
		creds := good
		c.edit(&creds)
		g.Expect(client.exchange(t.Context(), creds)).To(c.want, name)
	}

	var proxied atomic.Bool
	good.Proxy = "socks5://" + listen(t, func(conn net.Conn) { proxied.Store(true); relaySOCKS(conn) })
	g.Expect(client.exchange(t.Context(), good)).To(Succeed())
	g.Expect(proxied.Load()).To(BeTrue())
}

// relaySOCKS serves a client that offers no authentication and asks for an IPv4 address.
func relaySOCKS(conn net.Conn) {
	var request [10]byte
	_, _ = io.ReadFull(conn, request[:3])
	_, _ = conn.Write([]byte{5, 0})
	_, _ = io.ReadFull(conn, request[:])
	_, _ = conn.Write([]byte{5, 0, 0, 1, 0, 0, 0, 0, 0, 0})
	relay(conn, netip.AddrPortFrom(netip.AddrFrom4([4]byte(request[4:8])), binary.BigEndian.Uint16(request[8:])).
		String())
}

func relay(conn net.Conn, addr string) {
	target, err := net.Dial("tcp", addr)
	if err != nil {
		return
	}
	go func() { _, _ = io.Copy(conn, target) }()
	_, _ = io.Copy(target, conn)
	_ = target.Close()
}

func TestSSHHandshakeHasADeadline(t *testing.T) {
	_, creds := startSSH(t, t.TempDir())
	client := newClient(t, "ssh://"+listen(t, func(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) })+"/a.git")
	client.timeouts.Listing = time.Second
	NewWithT(t).Expect(client.exchange(t.Context(), creds)).To(MatchError(os.ErrDeadlineExceeded))
}
