// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"context"
	"fmt"
	"net/http"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/crypto/ssh/knownhosts"

<<<<<<< HEAD
	"github.com/porch-operator/porch/internal/gitserver/gittest"
	"github.com/porch-operator/porch/internal/store"
)

const (
	giteaUser     = "owner"
	giteaPassword = "correct-horse-1"
	// Gitea asks for consent before it runs as root, as tests in a container do.
	giteaConfig = `RUN_USER = %[4]s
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
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[log]
LEVEL = Warn
`
)

// gitea is a running Gitea with one user.
type gitea struct {
	*fixture
	httpsAddr, sshAddr string
	https, ssh         store.Credentials
	client             *http.Client
}

func (f *fixture) freeAddr() *net.TCPAddr {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))(f)
	f.Expect(listener.Close()).To(Succeed())
	return listener.Addr().(*net.TCPAddr)
}

func (f *fixture) newSSHKey() (ssh.PublicKey, []byte) {
	public, private, err := ed25519.GenerateKey(nil)
	f.Expect(err).NotTo(HaveOccurred())
	return must(ssh.NewPublicKey(public))(f), pem.EncodeToMemory(must(ssh.MarshalPrivateKey(private, ""))(f))
}

func startGitea(t *testing.T) *gitea {
	program, err := exec.LookPath(cmp.Or(os.Getenv("PORCH_GITEA"), "gitea"))
	if err != nil && os.Getenv("PORCH_GITEA") == "" {
		t.Skip("gitea is not on PATH, and PORCH_GITEA is not set")
	}
	f := &fixture{WithT: NewWithT(t), t: t}
	f.Expect(err).NotTo(HaveOccurred())
	dir, httpsAddr, sshAddr := t.TempDir(), f.freeAddr(), f.freeAddr()
	certPEM, keyPEM := gittest.Certificate(t)
	hostKey, hostKeyFile := f.newSSHKey()
	userKey, identity := f.newSSHKey()
	config := fmt.Appendf(nil, giteaConfig, dir, httpsAddr.Port, sshAddr.Port, must(user.Current())(f).Username)
	for name, data := range map[string][]byte{"app.ini": config, "tls.crt": certPEM, "tls.key": keyPEM, "host_key": hostKeyFile} {
		f.Expect(os.WriteFile(filepath.Join(dir, name), data, 0o600)).To(Succeed())
	}
	f.runGitea(program, dir)

	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certPEM)
	g := &gitea{
		fixture: f, httpsAddr: httpsAddr.String(), sshAddr: sshAddr.String(),
		https:  store.Credentials{Username: giteaUser, Password: giteaPassword, CA: certPEM},
		ssh:    store.Credentials{Identity: identity, KnownHosts: []byte(knownhosts.Line([]string{sshAddr.String()}, hostKey))},
		client: &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}},
	}
	f.Eventually(g.call, 4*patience, 100*time.Millisecond).WithArguments(http.MethodGet, "user", "").Should(Succeed())
	f.Expect(g.call(http.MethodPost, "user/keys",
		fmt.Sprintf(`{"title":"test","key":%q}`, bytes.TrimSpace(ssh.MarshalAuthorizedKey(userKey))))).To(Succeed())
	return g
}

func (f *fixture) runGitea(program, dir string) {
	log := must(os.Create(filepath.Join(dir, "output")))(f)
	f.t.Cleanup(func() {
		if f.t.Failed() {
			f.t.Log(string(must(os.ReadFile(log.Name()))(f)))
		}
		f.Expect(log.Close()).To(Succeed())
	})
	command := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(f.t.Context(), program, append([]string{"--config", filepath.Join(dir, "app.ini")}, args...)...)
		cmd.Dir, cmd.Stdout, cmd.Stderr = dir, log, log
		cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "USER=" + must(user.Current())(f).Username}
		cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, patience
		return cmd
	}
	f.Expect(command("migrate").Run()).To(Succeed())
	f.Expect(command("admin", "user", "create", "--username", giteaUser, "--password", giteaPassword,
		"--email", "owner@example.com", "--must-change-password=false").Run()).To(Succeed())
	web := command("web")
	f.Expect(web.Start()).To(Succeed())
	f.t.Cleanup(func() { _ = web.Wait() })
}

func (g *gitea) call(method, path, body string) error {
	request, err := http.NewRequestWithContext(g.t.Context(), method, "https://"+g.httpsAddr+"/api/v1/"+path, strings.NewReader(body))
	if err != nil {
		return err
	}
	request.SetBasicAuth(giteaUser, giteaPassword)
	request.Header.Set("Content-Type", "application/json")
	response, err := g.client.Do(request)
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

=======
	"github.com/porch-operator/porch/internal/gitserver/giteatest"
	"github.com/porch-operator/porch/internal/store"
)

>>>>>>> 6f820d3 (Add the benchmarks)
func openWith(t *testing.T, url string, creds store.Credentials) *fixture {
	return (&fixture{WithT: NewWithT(t), t: t, config: store.Config{
		Branch: mainBranch, CreateBranch: true,
		Remote: store.Remote{URL: url, Credentials: func(context.Context) (store.Credentials, error) { return creds, nil }},
	}}).withCache(Options{})
}

func TestGitea(t *testing.T) {
	g := giteatest.Start(t)
	stranger, strangerFile := giteatest.NewSSHKey(NewWithT(t))
	password := func(password string) store.Credentials {
		return store.Credentials{Username: giteatest.User, Password: password, CA: g.CA}
	}
	key := func(identity []byte) store.Credentials {
		return store.Credentials{Identity: identity, KnownHosts: g.KnownHosts}
	}
	for name, c := range map[string]struct {
		base        string
		good, wrong store.Credentials
	}{
		"https": {"https://" + g.HTTPSAddr, password(giteatest.Password), password("wrong")},
		"ssh":   {"ssh://git@" + g.SSHAddr, key(g.Identity), key(strangerFile)},
	} {
		t.Run(name, func(t *testing.T) {
			url := c.base + "/owner/" + name + ".git"
			f := openWith(t, url, c.good)
			f.Expect(g.Create(name)).Error().NotTo(HaveOccurred())
			f.Expect(openWith(t, url, c.wrong).repo.Refresh(t.Context())).To(MatchError(store.ErrAuth))
			checkLifecycle(g, f, "repos/owner/"+name)
		})
	}
	t.Run("wrong host key", func(t *testing.T) {
		f := openWith(t, "ssh://git@"+g.SSHAddr+"/owner/ssh.git",
			store.Credentials{Identity: g.Identity, KnownHosts: []byte(knownhosts.Line([]string{g.SSHAddr}, stranger))})
		f.Expect(f.repo.Refresh(t.Context())).To(MatchError(ContainSubstring("is not the one in known_hosts")))
	})
}

func checkLifecycle(g *giteatest.Server, f *fixture, api string) {
	must(f.repo.EnsureBranch(f.t.Context()))(f)
	other := f.withCache(Options{})
	other.refresh()
	proposed := f.apply(transition(f.create("a", "w", store.Draft), store.Proposed, "edited"))

	f.Expect(g.Call(http.MethodPost, api+"/branch_protections", `{"rule_name":"main","enable_push":false}`)).To(Succeed())
	f.Expect(f.try(transition(proposed, store.Published))).
		To(And(MatchError(store.ErrRefused), MatchError(ContainSubstring("protected branch"))))
	f.Expect(f.get("a", "w")).To(Equal(proposed))
	f.Expect(g.Call(http.MethodDelete, api+"/branch_protections/main", "")).To(Succeed())

	published := f.apply(transition(proposed, store.Published))
	f.Expect(g.Call(http.MethodGet, api+"/git/refs/tags/a/v1", "")).To(Succeed())
	f.Expect(together(10, func(i int) error { return f.try(creation("b", fmt.Sprint("w", i), store.Published)) })).To(Succeed())
	other.refresh()
	f.Expect(other.list().Revisions).To(And(HaveLen(13), Equal(f.list().Revisions)))

	fetched, commit, err := f.cache.Fetch(f.t.Context(), f.config.Remote, "a", "v1")
	f.Expect(fetched, err).To(Equal(files("edited")))
	f.Expect(commit).To(Equal(published.Commit))

	f.Expect(other.delete(other.apply(transition(published, store.DeletionProposed)))).To(Succeed())
	f.Expect(g.Call(http.MethodGet, api+"/git/refs/tags/a/v1", "")).To(MatchError(ContainSubstring("404")))
}
