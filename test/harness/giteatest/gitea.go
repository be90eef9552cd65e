// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package giteatest runs a real Gitea on loopback, over HTTPS and SSH, for tests and benchmarks.
package giteatest

import (
	"bytes"
	"cmp"
	"crypto/ed25519"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/porch-operator/porch/test/harness/gittest"
)

// The server's first user.
const (
	User     = "owner"
	Password = "correct-horse-1"
)

// Gitea asks for consent before it runs as root, as tests in a container do.
const config = `RUN_USER = %[4]s
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
WORK_PATH = %[1]s
[server]
PROTOCOL = https
DOMAIN = 127.0.0.1
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[2]d
LOCAL_ROOT_URL = https://127.0.0.1:%[2]d/
CERT_FILE = %[1]s/tls.crt
KEY_FILE = %[1]s/tls.key
OFFLINE_MODE = true
START_SSH_SERVER = true
BUILTIN_SSH_SERVER_USER = git
SSH_LISTEN_HOST = 127.0.0.1
SSH_PORT = %[3]d
SSH_SERVER_HOST_KEYS = %[1]s/host_key
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = bcrypt$4
[api]
MAX_RESPONSE_ITEMS = 3
[webhook]
ALLOWED_HOST_LIST = loopback
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[log]
LEVEL = Warn
`

// Server is a running Gitea.
type Server struct {
	HTTPSAddr, SSHAddr string
	// CA verifies the HTTPS port, and KnownHosts the SSH port. Identity is User's private key.
	CA, KnownHosts, Identity []byte

	client  *http.Client
	command func(args ...string) *exec.Cmd

	mu     sync.Mutex
	tokens map[string]string
}

// Start runs PORCH_GITEA, or else the gitea on PATH, until the test ends. With neither, it skips the test.
func Start(t testing.TB) *Server {
	program, err := exec.LookPath(cmp.Or(os.Getenv("PORCH_GITEA"), "gitea"))
	if err != nil && os.Getenv("PORCH_GITEA") == "" {
		t.Skip("gitea is not on PATH, and PORCH_GITEA is not set")
	}
	g := NewWithT(t)
	g.Expect(err).NotTo(HaveOccurred())
	account, err := user.Current()
	g.Expect(err).NotTo(HaveOccurred())
	certPEM, keyPEM := gittest.Certificate(t)
	hostKey, hostKeyFile := NewSSHKey(g)
	userKey, identity := NewSSHKey(g)
	dir, httpsAddr, sshAddr := t.TempDir(), freeAddr(g), freeAddr(g)
	for name, data := range map[string][]byte{
		"app.ini": fmt.Appendf(nil, config, dir, httpsAddr.Port, sshAddr.Port, account.Username),
		"tls.crt": certPEM, "tls.key": keyPEM, "host_key": hostKeyFile,
	} {
		g.Expect(os.WriteFile(filepath.Join(dir, name), data, 0o600)).To(Succeed())
	}
	command := run(t, program, dir, account.Username)

	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certPEM)
	s := &Server{
		HTTPSAddr: httpsAddr.String(), SSHAddr: sshAddr.String(),
		CA: certPEM, Identity: identity, KnownHosts: []byte(knownhosts.Line([]string{sshAddr.String()}, hostKey)),
		command: command, tokens: map[string]string{},
		client: &http.Client{
			Timeout: time.Minute, Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}},
		},
	}
	g.Eventually(s.Call, 3*time.Minute, 100*time.Millisecond).WithArguments(http.MethodGet, "user", "").
		Should(Succeed())
	key := bytes.TrimSpace(ssh.MarshalAuthorizedKey(userKey))
	g.Expect(s.Call(http.MethodPost, "user/keys", fmt.Sprintf(`{"title":"test","key":%q}`, key))).To(Succeed())
	return s
}

// NewSSHKey returns a public key, and the file of its private key.
func NewSSHKey(g Gomega) (ssh.PublicKey, []byte) {
	_, private, err := ed25519.GenerateKey(nil)
	g.Expect(err).NotTo(HaveOccurred())
	public, err := ssh.NewPublicKey(private.Public())
	g.Expect(err).NotTo(HaveOccurred())
	block, err := ssh.MarshalPrivateKey(private, "")
	g.Expect(err).NotTo(HaveOccurred())
	return public, pem.EncodeToMemory(block)
}

func freeAddr(g Gomega) *net.TCPAddr {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(listener.Close()).To(Succeed())
	return listener.Addr().(*net.TCPAddr)
}

// run returns the means to run more of the program's commands.
func run(t testing.TB, program, dir, account string) func(args ...string) *exec.Cmd {
	g := NewWithT(t)
	log, err := os.Create(filepath.Join(dir, "output"))
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() {
		if output, err := os.ReadFile(log.Name()); err == nil && t.Failed() {
			t.Log(string(output))
		}
		g.Expect(log.Close()).To(Succeed())
	})
	command := func(args ...string) *exec.Cmd {
		cmd := exec.Command(program, append([]string{"--config", filepath.Join(dir, "app.ini")}, args...)...)
		cmd.Dir, cmd.Stdout, cmd.Stderr = dir, log, log
		cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "USER=" + account}
		return cmd
	}
	g.Expect(command("migrate").Run()).To(Succeed())
	g.Expect(command("admin", "user", "create", "--username", User, "--password", Password,
		"--email", "owner@example.com", "--must-change-password=false").Run()).To(Succeed())
	web := command("web")
	g.Expect(web.Start()).To(Succeed())
	t.Cleanup(func() {
		_ = web.Process.Kill()
		_ = web.Wait()
	})
	return command
}

// Settle returns once Gitea has done what it put off, such as closing the pull requests of a deleted branch.
func (s *Server) Settle() error {
	return s.command("manager", "flush-queues").Run()
}

// TokenOf returns a token with the scope write:repository. It makes the user, with Password, if there is none.
func (s *Server) TokenOf(t testing.TB, name string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tokens[name] == "" {
		create := s.command("admin", "user", "create", "--username", name, "--password", Password,
			"--email", name+"@example.com", "--must-change-password=false",
			"--access-token", "--access-token-scopes", "write:repository")
		create.Stdout = nil
		out, err := create.Output()
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		s.tokens[name] = regexp.MustCompile(`[0-9a-f]{40}`).FindString(string(out))
	}
	return s.tokens[name]
}

// Transport trusts the server's certificate.
func (s *Server) Transport() http.RoundTripper { return s.client.Transport }

// Call makes a request to Gitea's API as User.
func (s *Server) Call(method, path, body string) error {
	request, err := http.NewRequest(method, "https://"+s.HTTPSAddr+"/api/v1/"+path, strings.NewReader(body))
	if err != nil {
		return err
	}
	request.SetBasicAuth(User, Password)
	request.Header.Set("Content-Type", "application/json")
	response, err := s.client.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	reply, err := io.ReadAll(response.Body)
	if response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("%s %s: %s: %s", method, path, response.Status, reply)
	}
	return err
}

// Create makes a private repository, and returns its HTTPS URL.
func (s *Server) Create(name string) (string, error) {
	return "https://" + s.HTTPSAddr + "/" + User + "/" + name + ".git",
		s.Call(http.MethodPost, "user/repos", fmt.Sprintf(`{"name":%q,"private":true}`, name))
}
