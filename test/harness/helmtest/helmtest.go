// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package helmtest serves charts on loopback, and runs Helm itself for comparison.
package helmtest

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"
	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content"
)

// The login of a private Server.
const (
	Username = "reader"
	Password = "open-sesame"
)

// ReadDir returns the files below a directory.
func ReadDir(t testing.TB, dir string) content.Files {
	t.Helper()
	files, root := content.Files{}, os.DirFS(dir)
	NewWithT(t).Expect(fs.WalkDir(root, ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(root, file)
		files[file] = content.File{Data: data}
		return err
	})).To(Succeed())
	return files
}

// Archive packs files into a folder, whatever their names are.
func Archive(t testing.TB, folder string, files content.Files) []byte {
	t.Helper()
	g := NewWithT(t)
	var data bytes.Buffer
	zipped := gzip.NewWriter(&data)
	entries := tar.NewWriter(zipped)
	for _, file := range files.Paths() {
		header, body := &tar.Header{Name: folder + "/" + file, Mode: 0o644}, files[file].Data
		if files[file].Mode == content.Symlink {
			header.Typeflag, header.Linkname, body = tar.TypeSymlink, string(body), nil
		}
		header.Size = int64(len(body))
		g.Expect(entries.WriteHeader(header)).To(Succeed())
		g.Expect(entries.Write(body)).To(Equal(len(body)))
	}
	g.Expect(entries.Close()).To(Succeed())
	g.Expect(zipped.Close()).To(Succeed())
	return data.Bytes()
}

// Digest is what a lock records for an archive.
func Digest(archive []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(archive)) }

// Server is both a chart repository, at Repository, and an OCI registry, at Registry.
type Server struct {
	Repository, Registry string

	t        testing.TB
	registry http.Handler

	mu       sync.Mutex
	private  bool
	entries  map[string]string
	archives map[string][]byte
	requests int
}

// NewServer runs a server until the test ends.
func NewServer(t testing.TB) *Server {
	s := &Server{t: t, entries: map[string]string{}, archives: map[string][]byte{}}
	s.registry = registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.Repository, s.Registry = server.URL+"/charts", "oci://"+server.Listener.Addr().String()+"/team/charts"
	return s
}

// RequireLogin makes the server private.
func (s *Server) RequireLogin() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.private = true
}

// Requests counts all requests.
func (s *Server) Requests() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests
}

// Add publishes an archive in both ways, and returns its digest.
func (s *Server) Add(chart, version string, archive []byte) string {
	s.t.Helper()
	g := NewWithT(s.t)
	tag, err := name.NewTag(strings.TrimPrefix(s.Registry, "oci://") + "/" + chart + ":" +
		strings.ReplaceAll(version, "+", "_"))
	g.Expect(err).NotTo(HaveOccurred())
	image := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1),
		"application/vnd.cncf.helm.config.v1+json")
	image, err = mutate.AppendLayers(image,
		static.NewLayer(archive, "application/vnd.cncf.helm.chart.content.v1.tar+gzip"))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(remote.Write(tag, image, remote.WithAuth(&authn.Basic{Username: Username, Password: Password}))).
		To(Succeed())

	s.mu.Lock()
	defer s.mu.Unlock()
	file := chart + "-" + version + ".tgz"
	s.archives[file] = archive
	s.entries[chart] += fmt.Sprintf("  - version: %s\n    digest: %x\n    urls:\n    - %s\n", version,
		sha256.Sum256(archive), file)
	return Digest(archive)
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests++
	user, password, _ := r.BasicAuth()
	switch archive := s.archives[path.Base(r.URL.Path)]; {
	case s.private && (user != Username || password != Password):
		w.Header().Set("WWW-Authenticate", `Basic realm="charts"`)
		w.WriteHeader(http.StatusUnauthorized)
	case strings.HasPrefix(r.URL.Path, "/v2/"):
		s.registry.ServeHTTP(w, r)
	case r.URL.Path == "/charts/index.yaml":
		_, _ = io.WriteString(w, "apiVersion: v1\nentries:\n")
		for chart, entries := range s.entries {
			_, _ = io.WriteString(w, "  "+chart+":\n"+entries)
		}
	case archive != nil && path.Dir(r.URL.Path) == "/charts":
		_, _ = w.Write(archive)
	default:
		http.NotFound(w, r)
	}
}
