// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package testfunction builds the KRM function of the tests, and serves images of it. It fails the spec on an error.
package testfunction

import (
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// ConfigMap is a file for the function to mutate. Filled is in its result.
const (
	ConfigMap = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: cm\ndata:\n  value: PLACEHOLDER # A comment.\n"
	Filled    = "value: filled # A comment.\n"
)

// Build returns the path of the program, which is alone in its directory.
func Build() string {
	GinkgoHelper()
	path := filepath.Join(GinkgoT().TempDir(), "fn")
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s", "-o", path,
		"github.com/porch-operator/porch/test/harness/testfunction/program")
	build.Env = append(os.Environ(), "GOOS=linux")
	out, err := build.CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), "%s", out)
	return path
}

// Step is a pipeline's entry. More is further keys of its config, such as "gate: /tmp/a".
func Step(image, do string, more ...string) string {
	return fmt.Sprintf("{image: %q, configMap: {%s}}", image, strings.Join(append(more, "do: "+do), ", "))
}

// Package returns a package with ConfigMap and a pipeline. Each list has its steps between commas.
func Package(mutators, validators string) map[string]string {
	return map[string]string{
		"Kptfile": "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: app\n" +
			"pipeline:\n  mutators: [" + mutators + "]\n  validators: [" + validators + "]\n",
		"cm.yaml": ConfigMap,
	}
}

// Registry is an image registry in memory.
type Registry struct {
	// Host is its address.
	Host    string
	handler http.Handler
}

// Serve runs a registry until the spec or its container ends. Wrap, if set, comes before all requests but pushes.
func Serve(address string, wrap func(http.Handler) http.Handler) *Registry {
	GinkgoHelper()
	listener, err := net.Listen("tcp", address)
	Expect(err).NotTo(HaveOccurred())
	r := &Registry{Host: listener.Addr().String(), handler: registry.New(registry.Logger(log.New(io.Discard, "", 0)))}
	server := &http.Server{Handler: r.handler}
	if wrap != nil {
		server.Handler = wrap(r.handler)
	}
	go func() { _ = server.Serve(listener) }()
	DeferCleanup(server.Close)
	return r
}

// RoundTrip hands a push straight to the registry.
func (r *Registry) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	if request.Body == nil {
		request.Body = http.NoBody
	}
	recorder := httptest.NewRecorder()
	r.handler.ServeHTTP(recorder, request)
	response := recorder.Result()
	response.Request = request
	return response, nil
}

// Push stores an image under a path such as "fn/a:v1", and returns its full name and its digest.
func (r *Registry) Push(path string, config v1.Config, layers ...v1.Layer) (reference, digest string) {
	GinkgoHelper()
	image, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS: "linux", Architecture: runtime.GOARCH, RootFS: v1.RootFS{Type: "layers"}, Config: config,
	})
	Expect(err).NotTo(HaveOccurred())
	image, err = mutate.AppendLayers(image, layers...)
	Expect(err).NotTo(HaveOccurred())
	tag, err := name.NewTag(r.Host + "/" + path)
	Expect(err).NotTo(HaveOccurred())
	Expect(remote.Write(tag, image, remote.WithTransport(r))).To(Succeed())
	hash, err := image.Digest()
	Expect(err).NotTo(HaveOccurred())
	return tag.String(), hash.String()
}
