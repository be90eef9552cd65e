// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package porchctl_test

import (
	"crypto/ed25519"
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"regexp"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/crypto/ssh"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/test/harness/gittest"
)

func secrets() []corev1.Secret {
	GinkgoHelper()
	list := &corev1.SecretList{}
	Expect(t.Client.List(t.Ctx, list, client.InNamespace(t.Namespace))).To(Succeed())
	return list.Items
}

func beSecret(name string, kind corev1.SecretType, data files) OmegaMatcher {
	var raw map[string][]byte
	if data != nil {
		raw = map[string][]byte{}
	}
	for key, value := range data {
		raw[key] = []byte(value)
	}
	return And(HaveField("Name", name), HaveField("Type", kind), HaveField("Data", raw))
}

// notGit is the address of a server of the spec's own that is no Git host.
func notGit() string {
	server := httptest.NewServer(nil)
	DeferCleanup(server.Close)
	return server.Listener.Addr().String()
}

var _ = Describe("repo", func() {
	It("registers with every flag, lists and unregisters", func() {
		remote := t.NewRemote("sites")
		remote.Intercept(gittest.BasicAuth("porch", "sesame"))
		name := t.Namespace + "-sites"

		Expect(porchctl("repository register "+remote.URL+
			" --branch live --directory /eu --create-branch --deployment --description Sites "+
			"--repo-basic-username porch --repo-basic-password sesame --sync-schedule", "0 3 * * *")).To(prints())

		repository := t.Repository(name)
		Expect(repository.Migrated()).To(BeFalse())
		Expect(repository.Spec).To(Equal(configv1alpha1.RepositorySpec{
			Description: "Sites", Deployment: true, Type: "git", Content: new("Package"),
			Sync: &configv1alpha1.RepositorySync{Schedule: "0 3 * * *"},
			Git: &configv1alpha1.GitRepository{
				Repo: remote.URL, Branch: "live", Directory: "/eu", CreateBranch: true,
				SecretRef: configv1alpha1.SecretRef{Name: name + "-auth"},
			},
		}))
		Expect(secrets()).To(ConsistOf(beSecret(name+"-auth", corev1.SecretTypeBasicAuth, files{
			"username": "porch", "password": "sesame",
		})))
		Expect(porchctl("repo ls")).
			To(ends(0, MatchRegexp(`^NAME +TYPE +CONTENT +SYNC SCHEDULE +DEPLOYMENT +READY +ADDRESS +BRANCH +AGE`+
				` +API +REASON\n%s +git +Package +0 3 \* \* \* +true +True +%s +live +\w+ +v1alpha1 *\n$`, name,
				remote.URL), ""))
		Expect(porchctl("repo list -o name")).To(prints("repository.config.porch.kpt.dev/" + name))
		Expect(porchctl("repo get -A --no-headers")).To(ends(0, MatchRegexp(`(?m)^%s +%s `, t.Namespace, name), ""))

		Expect(porchctl("repo unregister", name)).To(prints())
		Expect(porchctl("repo get")).To(findsNothing())
		Expect(secrets()).To(BeEmpty())
		Expect(porchctl("repo unreg", name)).To(fails(`repositories.config.porch.kpt.dev "` + name + `" not found`))
	})

	It("registers what cannot be synced, and fails for it only on v1alpha2", func() {
		host := notGit()
		Expect(porchctl("repo reg --repo-workload-identity oci://" + host + "/images")).
			To(ends(0, "", HavePrefix(`Warning: repository "images" is not ready: `)))
		Expect(t.Repository("images").Spec.Oci.Registry).To(Equal(host + "/images"))
		Expect(secrets()).To(ConsistOf(beSecret("images-auth", "kpt.dev/workload-identity-auth", nil)))

		Expect(porchctl("repo reg http://" + host + "/old.git")).
			To(ends(0, "", HavePrefix(`Warning: repository "old" is not ready: `)))
		Expect(must("repo get old")).To(MatchRegexp(`False .* v1alpha1 +Error: .+`))
		Expect(porchctl("repo reg --v1alpha2 http://" + host + "/new.git")).
			To(failsSaying(`repository "new" is not ready: `))
		Expect(porchctl("repo sync new --now")).To(failsSaying(`Failed to sync repository "new": `))
	})

	It("leaves no Secret behind if the Repository is refused", func() {
		Expect(porchctl("repo reg --name a.b --repo-basic-username u", t.NewRemote("a").URL)).To(failsSaying("RFC1123"))
		Expect(secrets()).To(BeEmpty())
	})

	It("signs in with a token from stdin, or from a file that Windows saved", func() {
		bearer, basic := t.NewRemote("bearer"), t.NewRemote("basic")
		bearer.Intercept(gittest.Bearer("s3cret"))
		basic.Intercept(gittest.BasicAuth("porch", "s3cret"))
		save(".", files{"token.txt": "\xff\xfes\x003\x00c\x00r\x00e\x00t\x00\r\x00\n\x00"})

		Expect(command("repo reg --v1alpha2 --create-branch --repo-token-file -", bearer.URL).reading("s3cret\n").
			run()).To(prints())
		Expect(porchctl("repo reg --v1alpha2 --create-branch --repo-basic-username porch --repo-token-file token.txt",
			basic.URL)).To(prints())
	})

	It("stores an SSH key, and refuses what the server could not use", func() {
		public, private, err := ed25519.GenerateKey(nil)
		Expect(err).NotTo(HaveOccurred())
		block, err := ssh.MarshalPrivateKeyWithPassphrase(private, "", []byte("sesame"))
		Expect(err).NotTo(HaveOccurred())
		hostKey, err := ssh.NewPublicKey(public)
		Expect(err).NotTo(HaveOccurred())
		key, hosts := string(pem.EncodeToMemory(block)), "127.0.0.1 "+string(ssh.MarshalAuthorizedKey(hostKey))
		save(".", files{"key": strings.ReplaceAll(key, "\n", "\r\n"), "hosts": hosts})
		register := "repo reg ssh://git@" + notGit() +
			"/sites.git --wait=false --repo-known-hosts-file hosts --repo-ssh-key-file "

		Expect(porchctl(register + "hosts")).
			To(fails("cannot read a private key from --repo-ssh-key-file: ssh: no key found"))
		Expect(command(register + "-").reading(key).run()).
			To(fails("the SSH key has a passphrase; give it with --repo-token-file"))
		Expect(command(register + "key --repo-token-file -").reading("sesame\n").run()).To(prints())
		Expect(secrets()).To(ConsistOf(beSecret("sites-auth", corev1.SecretTypeOpaque, files{
			"identity": key, "known_hosts": hosts, "password": "sesame",
		})))
	})

	It("keeps a Secret that is shared, or that it is told to keep", func() {
		v1alpha2.register("a", "--repo-basic-username", "porch")
		v1alpha2.register("b", "--secret-ref", "a-auth")
		v1alpha2.register("c", "--repo-basic-username", "porch")

		Expect(porchctl("repo unreg a")).To(prints())
		Expect(porchctl("repo unreg c --keep-auth-secret")).To(prints())
		Expect(secrets()).To(HaveLen(2))
		Expect(porchctl("repo unreg b")).To(prints())
		Expect(secrets()).To(ConsistOf(HaveField("Name", "c-auth")))
	})

	It("schedules a sync, at least a minute ahead", func() {
		v1alpha2.register("a")
		v1alpha2.register("b")
		sync := "repo sync -n " + t.Namespace
		scheduled := func(name string) string {
			return `Scheduled one-time sync for "` + name + `" at ` + t.Repository(name).Spec.Sync.RunOnceAt.UTC().
				Format(time.RFC3339)
		}
		utc := func(line string) result { return command(line).with("TZ=UTC").run() }
		const adjusted = " Sync time adjusted to comply with minimum delay."

		r := utc(sync + " --all --run-once 2100-01-01T00:00:00Z")
		Expect(r).To(prints(scheduled("a"), scheduled("b")))
		Expect(r.Stdout).To(HaveSuffix("2100-01-01T00:00:00Z\n"))

		before := time.Now()
		r = utc(sync + " a --run-once 5s")
		Expect(r).To(prints("Warning: Duration must be at least 1 minute."+adjusted, scheduled("a")))
		Expect(t.Repository("a").Spec.Sync.RunOnceAt.Time).To(BeTemporally(">", before.Add(59*time.Second)))

		r = utc(sync + " a --run-once 2000-01-01T00:00:00Z")
		Expect(r).To(prints("Warning: Scheduled time is within 1 minute or in the past."+adjusted, scheduled("a")))

		r = utc(strings.Replace(sync, "sync", "reconcile", 1) + " absent b")
		Expect(r).To(ends(0, lines(scheduled("b")),
			lines(`Error fetching repository "absent": repositories.config.porch.kpt.dev "absent" not found`)))

		t.As("vera", "porch-viewer")
		Expect(porchctl(sync + " a --as vera")).
			To(ends(0, "", MatchRegexp("^"+regexp.QuoteMeta(`Failed to update repository "a": `)+".*forbidden")))
	})
})

var _ = Describe("repo", onBothAPIs(func(a api) {
	It("has Git's revisions as soon as sync --now, or a new registration, returns", func() {
		remote := a.register("blueprints")
		work := remote.Clone()
		work.Commit("Add app", files{"app/Kptfile": kptfile("")})
		work.Push("HEAD:refs/heads/main", "HEAD:refs/tags/app/v1")

		Expect(porchctl("repo sync blueprints --now")).To(prints(`Synced "blueprints"`))
		Expect(names("--revision", "1")).To(ConsistOf("blueprints.app.v1"))

		Expect(porchctl("repo unreg blueprints")).To(prints())
		Expect(names()).To(BeEmpty())
		Expect(porchctl("repo reg --name blueprints", remote.URL, fmt.Sprint("--v1alpha2=", a == v1alpha2))).
			To(prints())
		Expect(names("--revision", "1")).To(ConsistOf("blueprints.app.v1"))
	})
}))
