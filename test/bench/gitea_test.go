// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build bench

package bench_test

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/test/harness"
	"github.com/porch-operator/porch/test/harness/giteatest"
)

// replay makes a burst's ref changes again with plain git, in a new repository, and with one push for each step.
func replay(gitea *giteatest.Server, from string, scratch harness.Remote) time.Duration {
	ca := filepath.Join(GinkgoT().TempDir(), "ca.crt")
	Expect(os.WriteFile(ca, gitea.CA, 0o600)).To(Succeed())
	withLogin := func(address string) string {
		parsed, err := url.Parse(address)
		Expect(err).NotTo(HaveOccurred())
		parsed.User = url.UserPassword(giteatest.User, giteatest.Password)
		return parsed.String()
	}
	to, err := gitea.Create("replayed")
	Expect(err).NotTo(HaveOccurred())
	work := scratch.Clone()
	work.Git("config", "http.sslCAInfo", ca)
	work.Git("fetch", "--quiet", withLogin(from), "main:refs/burst/main", "refs/tags/*:refs/tags/*")
	push := func(refspecs ...string) {
		work.Git(append([]string{"push", "--quiet", "--atomic", withLogin(to)}, refspecs...)...)
	}
	push(work.Git("rev-list", "--max-parents=0", "refs/burst/main") + ":refs/heads/main")

	steps := [3][]string{2: {"refs/burst/main:refs/heads/main"}}
	for i := range burstSize {
		tag := fmt.Sprintf("refs/tags/app-%d/v1", i)
		draft := fmt.Sprintf(":refs/heads/drafts/app-%d/v1", i)
		proposal := fmt.Sprintf(":refs/heads/proposed/app-%d/v1", i)
		steps[0] = append(steps[0], tag+"^2"+draft)
		steps[1] = append(steps[1], tag+"^2"+proposal, draft)
		steps[2] = append(steps[2], tag+":"+tag, proposal)
	}
	awaitQuiet()
	return timed(func() {
		for _, refspecs := range steps {
			push(refspecs...)
		}
	})
}

var _ = It("A burst against Gitea", Label("gitea"), func() {
	gitea := giteatest.Start(GinkgoTB())
	address, err := gitea.Create("sites")
	Expect(err).NotTo(HaveOccurred())
	t := newTenant()
	Expect(t.Client.Create(t.Ctx, &corev1.Secret{ObjectMeta: t.Meta("auth"), Type: corev1.SecretTypeBasicAuth,
		StringData: map[string]string{
			"username": giteatest.User, "password": giteatest.Password, "ca.crt": string(gitea.CA),
		},
	})).To(Succeed())
	t.Register("blueprints", seed(t, "blueprints", 1, 1))
	t.Register("sites", harness.Remote{URL: address}, harness.Deployment, func(repo *configv1alpha1.Repository) {
		repo.Spec.Git.SecretRef.Name = "auth"
	})
	took := burst(t)
	plain := replay(gitea, address, t.NewRemote("scratch"))
	report("Burst against Gitea, over HTTPS", times(1.2), ratio(took, plain), "%.1f s, %.2f x the %.1f s of plain git",
		took.Seconds(), ratio(took, plain), plain.Seconds())
})
