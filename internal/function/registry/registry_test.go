// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package registry

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	memory "github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/function"
)

func TestARegistryWithAPrivateCA(t *testing.T) {
	g := NewWithT(t)
	var failWith atomic.Int32
	quiet := log.New(io.Discard, "", 0)
	images := memory.New(memory.Logger(quiet))
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if status := failWith.Load(); status != 0 {
			http.Error(w, "private words", int(status))
			return
		}
		images.ServeHTTP(w, r)
	}))
	server.Config.ErrorLog = quiet
	server.StartTLS()
	defer server.Close()

	// An index, of which the image for our own architecture counts.
	var index v1.ImageIndex = empty.Index
	for _, arch := range []string{"other", runtime.GOARCH} {
		image, err := mutate.Config(empty.Image, v1.Config{
			Entrypoint: []string{"/" + arch}, Cmd: []string{"--help"}, User: "7",
		})
		g.Expect(err).NotTo(HaveOccurred())
		index = mutate.AppendManifests(index, mutate.IndexAddendum{
			Add: image, Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "linux", Architecture: arch}},
		})
	}
	wanted := function.ParseImage(server.Listener.Addr().String() + "/fn/a:v1")
	tag, err := name.NewTag(wanted.String())
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(remote.WriteIndex(tag, index, remote.WithTransport(server.Client().Transport))).To(Succeed())
	digest, err := index.Digest()
	g.Expect(err).NotTo(HaveOccurred())
	found := And(HaveField("Digest", digest.String()), HaveField("User", "7"),
		HaveField("Command", HaveExactElements("/"+runtime.GOARCH, "--help")))

	client, err := New(Options{})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(client.Resolve(t.Context(), wanted)).Error().
		To(And(MatchError(ContainSubstring("certificate")), Not(Satisfy(function.IsUnavailable))))

	dir := t.TempDir()
	g.Expect(New(Options{CADir: dir})).Error().To(MatchError(ContainSubstring("has no ca.crt or ca.pem")))
	ca := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	g.Expect(os.WriteFile(filepath.Join(dir, "ca.pem"), []byte("\ufeff"+strings.ReplaceAll(ca, "\n", "\r\n")), 0o600)).
		To(Succeed())
	client, err = New(Options{CADir: dir})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(client.Resolve(t.Context(), wanted)).To(found)

	failWith.Store(http.StatusNotImplemented)
	g.Expect(client.Resolve(t.Context(), wanted)).To(found, "the last answer holds during an outage")
	g.Expect(client.Resolve(t.Context(), wanted.At("v2"))).Error().
		To(MatchError(And(ContainSubstring("501"), Not(ContainSubstring("private words")))))
	g.Expect(client.Resolve(t.Context(), wanted.At("v2"))).Error().To(Satisfy(function.IsUnavailable))
	failWith.Store(http.StatusForbidden)
	g.Expect(client.Resolve(t.Context(), wanted)).Error().
		To(And(MatchError(ContainSubstring("needs credentials")), Not(Satisfy(function.IsUnavailable))))
	server.Close()
	g.Expect(client.Resolve(t.Context(), wanted.At("v2"))).Error().To(Satisfy(function.IsUnavailable))
}

// This asks the dialer's check alone, and connects to nothing.
func TestLinkLocalAddressesAreRefused(t *testing.T) {
	for address, refused := range map[string]bool{
		"169.254.0.1:443": true, "[::ffff:169.254.0.1]:80": true, "[fe80::1]:443": true, "192.0.2.1:443": false,
	} {
		NewWithT(t).Expect(refuseLinkLocal("tcp", address, nil) != nil).To(Equal(refused), address)
	}
}
