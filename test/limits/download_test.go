// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build linux && !race

package limits_test

import (
	"encoding/binary"
	"fmt"
	"io"
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/test/harness"
	"github.com/porch-operator/porch/test/harness/gittest"
)

func packet(text string) string {
	return fmt.Sprintf("%04x%s", len(text)+4, text)
}

// endless answers one kind of request with a reply that only its reader can end.
func endless(method, start, repeated string) gittest.Wrapper {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method != method {
				next.ServeHTTP(w, r)
				return
			}
			w.Header().Set("Content-Type", "application/x-git-upload-pack-advertisement")
			for _, err := io.WriteString(w, start); err == nil; {
				_, err = io.WriteString(w, repeated)
			}
		})
	}
}

func endlessPack(objects uint32) gittest.Wrapper {
	header := binary.BigEndian.AppendUint32([]byte("\x01PACK\x00\x00\x00\x02"), objects)
	return endless(http.MethodPost, packet("NAK\n")+packet(string(header)), packet("\x01"+strings.Repeat("x", 65000)))
}

func endlessRefs() gittest.Wrapper {
	return endless(http.MethodGet, "", packet(strings.Repeat("1", 40)+" refs/tags/"+strings.Repeat("x", 1000)))
}

var _ = Describe("A download", func() {
	var remote harness.Remote
	BeforeEach(func() {
		remote = t.NewRemote("large")
		work := remote.Clone()
		work.Commit("Add a package", files{"small/Kptfile": kptfile("")})
		work.Push("main")
	})

	DescribeTable("for a Repository stops", func(server gittest.Wrapper, phrase string) {
		remote.Intercept(server)
		Expect(t.Client.Create(t.Ctx, t.NewRepository("large", remote.URL))).To(Succeed())
		Expect(t.AwaitRepository("large", configv1alpha1.ReasonError).Status.Conditions).
			To(And(HaveEach(HaveField("Message", ContainSubstring(phrase))),
				ConsistOf(HaveField("Type", "Ready"), HaveField("Type", "Stalled"))))

		remote.Intercept(nil)
		t.Kubectl("annotate", "repository", "large", configv1alpha1.RunOnceAtAnnotation+"=now")
		t.Ready("large.small.main")
	},
		Entry("at its bytes", endlessPack(1), fmt.Sprint(fetchBytes, " bytes (--repositories.max-fetch-bytes)")),
		Entry("at its objects", endlessPack(4_000_001), "4000000 objects (--repositories.max-fetch-objects)"),
		Entry("at its refs", endlessRefs(), "the list of refs has more than the limit of 134217728 bytes"),
	)

	DescribeTable("for a clone by URL stops", func(server gittest.Wrapper, phrase string) {
		remote.Intercept(server)
		t.AddRepository("repo")
		source := &api.PackageSource{CloneFrom: &api.UpstreamPackage{
			Type: "git", Git: &api.GitPackage{Repo: remote.URL, Directory: "small", Ref: "main"},
		}}
		Expect(t.Client.Create(t.Ctx, t.NewDraft(draft, source))).To(Succeed())
		Expect(t.NotReady(draft, api.ReasonFailed)).To(ContainSubstring(phrase))
	},
		Entry("at its bytes", endlessPack(1), "more than 536870912 bytes"),
		Entry("at its objects", endlessPack(1_000_001), "more than 1000000 objects"),
	)

	It("with a package of 10 GB fails that package alone", func() {
		blob := remote.Pipe(strings.Repeat("x", 10_000_000), "hash-object", "-w", "--stdin")
		commit := "commit refs/heads/main\ncommitter A <a@example.com> 1 +0000\ndata 0\nfrom refs/heads/main^0\n"
		stream := []byte(commit + "C small huge\n")
		for i := range 1000 {
			stream = fmt.Appendf(stream, "M 644 %s huge/%d.txt\n", blob, i)
		}
		remote.Pipe(string(stream), "fast-import", "--quiet")
		t.Register("large", remote)
		Expect(t.NotReady("large.huge.main", api.ReasonFailed)).To(ContainSubstring("--max-package-bytes"))
		t.Ready("large.small.main")
	})
})
