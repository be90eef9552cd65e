// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package wire speaks Git's smart protocol, over HTTP and SSH: version 0, and version 2 for objects that no ref names.
//
// It uses go-git's framing and not its transports, which read the machine's SSH configuration, have no deadline
// on the handshake, and take a push with no report for a success.
package wire

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/pktline"

	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/connect"
	"github.com/porch-operator/porch/internal/store/egress"
)

// Service is one of a Git server's two programs.
type Service string

const (
	UploadPack  Service = "git-upload-pack"
	ReceivePack Service = "git-receive-pack"
)

const (
	agent = "git/porch-operator"
	// maxListingBytes is room for a million refs.
	maxListingBytes = 128 << 20
	sideband64k     = "side-band-64k"
	askForVersion2  = "version=2"
)

// Timeouts bound the calls to a server.
type Timeouts struct {
	// Listing covers connecting, authenticating and reading the refs.
	Listing time.Duration
	// Answer is as much of that as an impatient reader waits for.
	Answer time.Duration
	// Transfer covers a whole fetch or push, and Silence any part of it in which no byte moves.
	Transfer time.Duration
	Silence  time.Duration
}

// DefaultTimeouts suit a server on the Internet.
var DefaultTimeouts = Timeouts{
	Listing: 30 * time.Second, Answer: 8 * time.Second, Transfer: 15 * time.Minute, Silence: time.Minute,
}

// Client reaches one repository.
type Client struct {
	endpoint *url.URL
	timeouts Timeouts
	scratch  string
	pool     connect.Pool
	gates    *connect.Gates
	// guard is nil for a URL that an administrator gave.
	guard *egress.Guard
	// listed is the size of the last listing, so that the next needs no map to grow.
	listed atomic.Int64
}

// NewClient checks a URL. The client may make short-lived files in the folder scratch.
func NewClient(rawURL, scratch string, timeouts Timeouts, gates *connect.Gates) (*Client, error) {
	endpoint, err := store.ParseGitURL(rawURL)
	if err != nil {
		return nil, err
	}
	return &Client{endpoint: endpoint, timeouts: timeouts, scratch: scratch, gates: gates}, nil
}

// Distrust is for a URL that an author gave, and comes before the first Open. Only the hosts are reached, or if there
// are none, all but link-local addresses. What a server that is no Git server answers stays out of the errors.
func (c *Client) Distrust(hosts egress.Hosts) {
	c.guard = &egress.Guard{Hosts: hosts, Flag: egress.GitFlag}
}

// Close drops the idle connections.
func (c *Client) Close() {
	c.pool.Close()
}

// connection carries one advertisement, and then at most one request.
type connection interface {
	advertisement(ctx context.Context, version int) (io.Reader, error)
	exchange(ctx context.Context, version int, request io.Reader, size int64) (io.Reader, error)
	// explain adds what else the server said to a failure.
	explain(err error) error
	close()
}

// Session is a listing of refs, which one Fetch or Push may follow.
type Session struct {
	// Refs holds the branches and tags, by full name.
	Refs map[string]plumbing.Hash

	capabilities []string
	// version is the protocol's: the one to ask for, and after the listing, the one that the server speaks.
	version  int
	conn     connection
	gate     connect.Gate
	secrets  secrets
	timeouts Timeouts
	ctx      context.Context
	cancel   context.CancelCauseFunc
}

// Open connects and lists the refs. The session ends with ctx or with Close. Credentials may be nil.
func (c *Client) Open(
	ctx context.Context, service Service, credentials func(context.Context) (store.Credentials, error),
) (*Session, error) {
	s, err := c.begin(ctx, &Session{Refs: make(map[string]plumbing.Hash, c.listed.Load())}, service, credentials)
	if err == nil {
		c.listed.Store(int64(len(s.Refs)))
	}
	return s, err
}

// OpenForObjects is Open for a Fetch that needs no Refs. Version 2 lists none, and serves any object.
func (c *Client) OpenForObjects(
	ctx context.Context, credentials func(context.Context) (store.Credentials, error),
) (*Session, error) {
	return c.begin(ctx, &Session{Refs: map[string]plumbing.Hash{}, version: 2}, UploadPack, credentials)
}

func (c *Client) begin(
	ctx context.Context, s *Session, service Service, credentials func(context.Context) (store.Credentials, error),
) (*Session, error) {
	s.timeouts = c.timeouts
	s.ctx, s.cancel = context.WithCancelCause(ctx)
	defer s.limit(c.timeouts.Listing, "the Git server did not list its refs within").Stop()
	if err := s.open(c, service, credentials); err != nil {
		err = s.explain(err)
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Session) open(c *Client, service Service, credentials func(context.Context) (store.Credentials, error)) error {
	var creds store.Credentials
	var err error
	if credentials != nil {
		if creds, err = credentials(s.ctx); err != nil {
			return err
		}
	}
	if creds.Account == "" && c.endpoint.User != nil && c.endpoint.Scheme != store.SchemeSSH {
		creds.Account = fmt.Sprintf("%x", sha256.Sum256([]byte(c.endpoint.User.String())))
	}
	place := c.endpoint.String() + " " + string(service)
	gate := c.gates.For(address(c.endpoint), place, creds)
	// A server may list its refs to anyone, and ask for the login only then.
	s.gate = c.gates.For(address(c.endpoint), place+" transfer", creds)
	if err := gate.Enter(s.ctx); err != nil {
		return err
	}
	return gate.Leave(s.list(c, service, creds, gate))
}

func (s *Session) list(c *Client, service Service, creds store.Credentials, gate connect.Gate) (err error) {
	s.secrets = secretsOf(c.endpoint, creds)
	if c.endpoint.Scheme == store.SchemeSSH {
		s.conn, err = c.connectSSH(s.ctx, service, creds, s.secrets)
	} else {
		s.conn, err = c.connectHTTP(service, creds, s.secrets, gate)
	}
	if err != nil {
		return err
	}
	listing, err := s.conn.advertisement(s.ctx, s.version)
	if err != nil {
		return err
	}
	limited := &io.LimitedReader{R: listing, N: maxListingBytes}
	if err = s.readRefs(bufio.NewReader(limited)); err != nil && limited.N == 0 {
		return fmt.Errorf("%w: the list of refs has more than the limit of %d bytes", store.ErrInvalid, maxListingBytes)
	}
	return err
}

// Close ends the session.
func (s *Session) Close() {
	if s.conn != nil {
		s.conn.close()
	}
	s.cancel(nil)
}

func (s *Session) limit(after time.Duration, complaint string) *time.Timer {
	return time.AfterFunc(after, func() {
		s.cancel(fmt.Errorf("%s %s: %w", complaint, after, os.ErrDeadlineExceeded))
	})
}

// explain prefers the reason for a cancellation to the broken read that it caused.
func (s *Session) explain(err error) error {
	if cause := context.Cause(s.ctx); cause != nil {
		return cause
	}
	if line, ok := errors.AsType[*pktline.ErrorLine](err); ok {
		return fmt.Errorf("the Git server said: %s", s.secrets.quote(line.Text))
	}
	if s.conn != nil {
		return s.conn.explain(err)
	}
	return err
}

// readRefs fails unless it sees the end of the list, since a part would read as refs that are gone.
func (s *Session) readRefs(r io.Reader) error {
	lines, asked := pktline.NewScanner(r), s.version
	for s.version = 0; lines.Scan(); {
		line := strings.TrimSuffix(string(lines.Bytes()), "\n")
		switch {
		case line == "":
			return nil
		case strings.HasPrefix(line, "# service="):
			// A flush follows this banner.
			lines.Scan()
		case line == "version 2" && asked == 2:
			s.version = asked
		case s.version == 2:
			if features, ok := strings.CutPrefix(line, "fetch="); ok {
				s.capabilities = strings.Fields(features)
			}
		case strings.HasPrefix(line, "version "), strings.HasPrefix(line, "shallow "):
		default:
			if err := s.addRef(line); err != nil {
				return err
			}
		}
	}
	return fmt.Errorf("read the list of refs: %w", endOf(lines))
}

func (s *Session) addRef(line string) error {
	line, capabilities, first := strings.Cut(line, "\x00")
	if first {
		s.capabilities = strings.Fields(capabilities)
	}
	id, name, _ := strings.Cut(line, " ")
	hash, err := hex.DecodeString(id)
	if err != nil || len(hash) != len(plumbing.ZeroHash) {
		if s.can("object-format=sha256") {
			return fmt.Errorf("%w: SHA-256 repositories are not supported", store.ErrInvalid)
		}
		return errors.New("the list of refs is malformed")
	}
	if (strings.HasPrefix(name, "refs/heads/") || strings.HasPrefix(name, "refs/tags/") ||
		strings.HasPrefix(name, "refs/porch/")) &&
		!strings.HasSuffix(name, "^{}") {
		s.Refs[name] = plumbing.Hash(hash)
	}
	return nil
}

// endOf says why a scanner stopped before the flush that it should have met.
func endOf(lines *pktline.Scanner) error {
	if err := lines.Err(); err != nil {
		return err
	}
	return io.ErrUnexpectedEOF
}

func (s *Session) can(capability string) bool {
	return slices.Contains(s.capabilities, capability)
}

// ask returns those of the capabilities that the server has, as a request names them.
func (s *Session) ask(capabilities ...string) string {
	return strings.Join(slices.DeleteFunc(capabilities, func(c string) bool { return !s.can(c) }), " ")
}

// transfer sends the session's one request, and has the reply read.
func (s *Session) transfer(request io.Reader, size int, read func(*bufio.Reader) error) error {
	if err := s.gate.Enter(s.ctx); err != nil {
		return err
	}
	defer s.limit(s.timeouts.Transfer, "the transfer took more than").Stop()
	silence := s.limit(s.timeouts.Silence, "the Git server was silent for")
	defer silence.Stop()
	reply, err := s.conn.exchange(s.ctx, s.version, watched{request, silence, s.timeouts.Silence}, int64(size))
	if err == nil {
		err = read(bufio.NewReader(watched{reply, silence, s.timeouts.Silence}))
	}
	if err != nil {
		err = s.explain(err)
	}
	return s.gate.Leave(err)
}

// Probe sends a request that asks for nothing, as git does to see whether it may.
func (s *Session) Probe() error {
	return s.transfer(bytes.NewReader(pktline.FlushPkt), len(pktline.FlushPkt), func(reply *bufio.Reader) error {
		_, err := io.Copy(io.Discard, io.LimitReader(reply, maxHeardBytes))
		return err
	})
}

// watched puts off a timer for as long as bytes move.
type watched struct {
	from  io.Reader
	timer *time.Timer
	after time.Duration
}

func (w watched) Read(p []byte) (int, error) {
	w.timer.Reset(w.after)
	return w.from.Read(p)
}
