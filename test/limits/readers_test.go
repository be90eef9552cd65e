// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build linux && !race

package limits_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
)

var _ = Describe("Readers", func() {
	const packages, packageBytes = 5, 20 << 20
	// get goes straight to the replica, so that no proxy reads ahead of the client.
	get := func(path, accept string) *http.Response {
		GinkgoHelper()
		config := cluster.Managers[0].APIConfig()
		client, err := rest.HTTPClientFor(config)
		Expect(err).NotTo(HaveOccurred())
		request, err := http.NewRequestWithContext(t.Ctx, http.MethodGet, fmt.Sprint(config.Host,
			"/apis/porch.kpt.dev/v1alpha1/namespaces/", t.Namespace, "/packagerevisionresources", path), nil)
		Expect(err).NotTo(HaveOccurred())
		request.Header.Set("Accept", accept)
		if path == "" {
			// Compressed, the whole list would fit into the connection's buffers.
			request.Header.Set("Accept-Encoding", "identity")
		}
		response, err := client.Do(request)
		Expect(err).NotTo(HaveOccurred())
		return response
	}
	read := func(path, accept string) string {
		GinkgoHelper()
		response := get(path, accept)
		body, err := io.ReadAll(response.Body)
		Expect(err, response.Body.Close()).To(Succeed())
		Expect(response.StatusCode).To(Equal(http.StatusOK))
		return string(body)
	}

	It("take turns at large packages, while small ones and tables are served", func() {
		remote := t.NewRemote("repo")
		files := map[string]string{"small/Kptfile": "kind: Kptfile\n", "small/a.txt": "a: <b>\n"}
		for i := range packages {
			files[fmt.Sprintf("large-%d/Kptfile", i)] = "kind: Kptfile\n"
			files[fmt.Sprintf("large-%d/data.txt", i)] = strings.Repeat(fmt.Sprint(i), packageBytes)
		}
		work := remote.Clone()
		work.Commit("Add packages", files)
		work.Push("HEAD:refs/heads/main")
		t.Register("repo", remote)

		var readers errgroup.Group
		for range 20 {
			readers.Go(func() error {
				defer GinkgoRecover()
				Eventually(func() (int64, error) {
					response := get("?limit=500", "application/json")
					defer func() { _ = response.Body.Close() }()
					Expect(response.Uncompressed).To(Equal(response.StatusCode == http.StatusOK))
					return io.Copy(io.Discard, response.Body)
				}).Should(BeNumerically(">", 2*packageBytes))
				return nil
			})
		}
		Expect(readers.Wait()).To(Succeed())

		By("one that does not read")
		stalled := get("", "application/json")
		defer func() { _ = stalled.Body.Close() }()
		Expect(read("", "application/json;as=Table;v=v1;g=meta.k8s.io")).
			To(ContainSubstring(`["repo.large-4.main","large-4","main",-1,"repo",2]`))
		var small porchv1alpha1.PackageRevisionResourcesList
		Expect(yaml.UnmarshalStrict([]byte(read("?fieldSelector=spec.packageName=small", "application/yaml")), &small)).
			To(Succeed())
		Expect(small.Kind).To(Equal("PackageRevisionResourcesList"))
		Expect(small.Items).To(ConsistOf(HaveField("Spec.Resources", HaveKeyWithValue("a.txt", "a: <b>\n"))))

		By("losing its room to the next")
		Expect(len(read("/repo.large-0.main", "application/json"))).To(BeNumerically(">", packageBytes))
		_, err := io.Copy(io.Discard, stalled.Body)
		Expect(err).To(HaveOccurred())

		By("one that reads slowly, and so keeps its room")
		slow := get("", "application/json")
		defer func() { _ = slow.Body.Close() }()
		go func() {
			for range time.Tick(100 * time.Millisecond) {
				if _, err := io.CopyN(io.Discard, slow.Body, 128<<10); err != nil {
					return
				}
			}
		}()
		refused := get("/repo.large-0.main", "application/json")
		defer func() { _ = refused.Body.Close() }()
		Expect(refused).To(And(HaveHTTPStatus(http.StatusTooManyRequests), HaveHTTPHeaderWithValue("Retry-After", "2")))
		Expect(slow.Body.Close()).To(Succeed())
		Expect(t.Files("repo.large-0.main")["data.txt"]).To(HaveLen(packageBytes))
	})
})
