// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package wire

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/skeema/knownhosts"
	"golang.org/x/crypto/ssh"
	"golang.org/x/net/proxy"

	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/connect"
)

type sshConnection struct {
	client  *ssh.Client
	command string
	secrets secrets

	session *ssh.Session
	stdin   io.WriteCloser
	stdout  io.Reader
	stderr  heard
	// asked says that a request was sent, and failed that the server's command ended with an error.
	asked, failed bool
}

// turnedAwayError is a command that the server ended before any request, as it does for a key that may only read.
// SSH has no status that tells this from a fault.
type turnedAwayError struct{ error }

func (e turnedAwayError) Unwrap() error { return e.error }

// TurnedAway reports whether an SSH server took the key, and then would not run the service.
func TurnedAway(err error) bool {
	_, is := errors.AsType[turnedAwayError](err)
	return is
}

func (c *Client) connectSSH(
	ctx context.Context, service Service, creds store.Credentials, hidden secrets,
) (connection, error) {
	signer, err := parseIdentity(creds)
	if err != nil {
		return nil, err
	}
	hosts, err := parseKnownHosts(creds.KnownHosts, c.scratch)
	if err != nil {
		return nil, err
	}
	addr := address(c.endpoint)
	conn, err := c.dial(ctx, creds.Proxy)
	if err != nil {
		return nil, err
	}
	// The SSH library takes no context. This ends its handshake and every later read.
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	client, err := handshake(conn, addr, cmp.Or(c.endpoint.User.Username(), creds.Username, "git"), signer, hosts)
	if err != nil {
		return nil, err
	}
	command := string(service) + " '" + strings.ReplaceAll(c.endpoint.Path, "'", `'\''`) + "'"
	return &sshConnection{client: client, command: command, secrets: hidden}, nil
}

func parseIdentity(creds store.Credentials) (ssh.Signer, error) {
	if len(creds.Identity) == 0 || len(creds.KnownHosts) == 0 {
		return nil, fmt.Errorf("%w: an SSH URL needs a Secret with identity and known_hosts", store.ErrInvalid)
	}
	signer, err := ssh.ParsePrivateKey(creds.Identity)
	if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); locked && creds.Password != "" {
		signer, err = ssh.ParsePrivateKeyWithPassphrase(creds.Identity, []byte(creds.Password))
	}
	if err != nil {
		return nil, fmt.Errorf("%w: read the SSH identity: %w", store.ErrInvalid, err)
	}
	return signer, nil
}

// parseKnownHosts goes through a file, which is all that the library reads.
func parseKnownHosts(data []byte, scratch string) (*knownhosts.HostKeyDB, error) {
	if err := os.MkdirAll(scratch, 0o700); err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(scratch, "known_hosts-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = file.Write(data)
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	hosts, err := knownhosts.NewDB(file.Name())
	if err != nil {
		return nil, fmt.Errorf("%w: %s", store.ErrInvalid, strings.ReplaceAll(err.Error(), file.Name(), "known_hosts"))
	}
	return hosts, nil
}

func (c *Client) dial(ctx context.Context, proxyURL string) (net.Conn, error) {
	var direct proxy.Dialer = proxy.Direct
	if c.guard != nil {
		direct = c.guard
	}
	dialer := proxy.FromEnvironmentUsing(direct)
	if proxyURL != "" {
		u, err := connect.ParseProxy(proxyURL)
		if err != nil {
			return nil, err
		}
		dialer, _ = proxy.FromURL(u, direct)
	}
	usable, ok := dialer.(proxy.ContextDialer)
	if !ok {
		return nil, fmt.Errorf("%w: the proxy of an SSH URL must be socks5://host:port", store.ErrInvalid)
	}
	if c.guard != nil && dialer != direct {
		if err := c.guard.CheckProxied(c.endpoint.Hostname(), store.PortOf(c.endpoint)); err != nil {
			return nil, err
		}
	}
	return usable.DialContext(ctx, "tcp", address(c.endpoint))
}

func handshake(conn net.Conn, addr, user string, signer ssh.Signer, hosts *knownhosts.HostKeyDB) (*ssh.Client, error) {
	offered := false
	config := &ssh.ClientConfig{
		User: user,
		Auth: []ssh.AuthMethod{ssh.PublicKeysCallback(func() ([]ssh.Signer, error) {
			offered = true
			return []ssh.Signer{signer}, nil
		})},
		HostKeyCallback: hosts.HostKeyCallback(),
		// A server has several keys, and must show one of a type that is on record.
		HostKeyAlgorithms: hosts.HostKeyAlgorithms(addr),
	}
	client, channels, requests, err := ssh.NewClientConn(conn, addr, config)
	_, broken := errors.AsType[net.Error](err)
	switch {
	case err == nil:
		return ssh.NewClient(client, channels, requests), nil
	case knownhosts.IsHostUnknown(err):
		return nil, fmt.Errorf("known_hosts has no host key for %s", knownhosts.Normalize(addr))
	case knownhosts.IsHostKeyChanged(err):
		return nil, fmt.Errorf("the host key of %s is not the one in known_hosts", knownhosts.Normalize(addr))
	case offered && !broken && !errors.Is(err, io.EOF):
		// The library has no error type for a key that was turned down.
		return nil, fmt.Errorf("%w: the server did not accept the SSH identity for user %q", store.ErrAuth, user)
	}
	return nil, err
}

func (s *sshConnection) advertisement(_ context.Context, version int) (io.Reader, error) {
	session, err := s.client.NewSession()
	if err != nil {
		return nil, err
	}
	if version == 2 {
		// A server that refuses the variable answers in version 0.
		_ = session.Setenv("GIT_PROTOCOL", askForVersion2)
	}
	session.Stderr = &s.stderr
	if s.stdin, err = session.StdinPipe(); err != nil {
		return nil, err
	}
	if s.stdout, err = session.StdoutPipe(); err != nil {
		return nil, err
	}
	if err := session.Start(s.command); err != nil {
		return nil, err
	}
	s.session = session
	return s.stdout, nil
}

func (s *sshConnection) exchange(_ context.Context, _ int, request io.Reader, _ int64) (io.Reader, error) {
	// If the server stops reading, its reply says why.
	_, _ = io.Copy(s.stdin, request)
	_ = s.stdin.Close()
	s.stdin, s.asked = nil, true
	return s.stdout, nil
}

func (s *sshConnection) explain(err error) error {
	s.close()
	if said := s.secrets.quote(s.stderr.String()); said != "" {
		err = fmt.Errorf("%w; the Git server said: %s", err, said)
	}
	if s.failed && !s.asked {
		return turnedAwayError{err}
	}
	return err
}

// close lets the server's command end by itself, which keeps its log clean and brings its last words.
func (s *sshConnection) close() {
	defer time.AfterFunc(drainTime, func() { _ = s.client.Close() }).Stop()
	if s.session != nil {
		if s.stdin != nil {
			_, _ = s.stdin.Write(pktline.FlushPkt)
			_ = s.stdin.Close()
		}
		_, s.failed = errors.AsType[*ssh.ExitError](s.session.Wait())
		s.session = nil
	}
	_ = s.client.Close()
}
