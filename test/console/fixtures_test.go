// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package console_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/test/harness"
)

type files = map[string]string

// web is the package of the demo, with more files or other ones.
func web(more files) files {
	GinkgoHelper()
	const dir = "../../examples/web"
	entries, err := os.ReadDir(dir)
	Expect(err).NotTo(HaveOccurred())
	pkg := files{}
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		Expect(err).NotTo(HaveOccurred())
		pkg[entry.Name()] = string(data)
	}
	maps.Copy(pkg, more)
	return pkg
}

// webAt is web with another tag of its image.
func webAt(tag string) files {
	pkg := web(nil)
	for name, text := range pkg {
		pkg[name] = strings.ReplaceAll(text, "1.27", tag)
	}
	return pkg
}

// seed registers a repository that has web/v1 and, unless that is nil, a proposal of the workspace next.
func seed(name string, published, proposal files, options ...harness.RepositoryOption) harness.Remote {
	GinkgoHelper()
	remote := t.NewRemote(name)
	work := remote.Clone()
	commit := func(pkg files, annotation string) {
		inFolder := files{}
		for path, text := range pkg {
			inFolder["web/"+path] = text
		}
		work.Commit(fmt.Sprintf("Seed\n\nkpt:{\"package\":\"web\",%s}", annotation), inFolder)
	}
	commit(published, `"workspaceName":"first","revision":"1"`)
	work.Push("HEAD:refs/heads/main", "HEAD:refs/tags/web/v1")
	if proposal != nil {
		commit(proposal, `"workspaceName":"next"`)
		work.Push("HEAD:refs/heads/proposed/web/next")
	}
	t.Register(name, remote, options...)
	return remote
}

// api is the version that serves a repository.
type api string

const (
	v1alpha1 api = "v1alpha1"
	v1alpha2 api = "v1alpha2"
)

func (a api) site() []harness.RepositoryOption {
	if a == v1alpha1 {
		return []harness.RepositoryOption{harness.Deployment, harness.NotMigrated}
	}
	return []harness.RepositoryOption{harness.Deployment}
}

// await waits until a revision is in a state, and can be worked on.
func (a api) await(name, state string) {
	GinkgoHelper()
	if a == v1alpha2 {
		Eventually(func() string { return string(t.Ready(name).Status.Lifecycle) }).Should(Equal(state))
		return
	}
	Eventually(t.TryKubectl).WithArguments("", "get", "packagerevisions.v1alpha1.porch.kpt.dev", name,
		"--output", "jsonpath={.spec.lifecycle}").Should(Equal(state))
}
