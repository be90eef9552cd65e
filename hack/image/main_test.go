// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package main

import (
	"archive/tar"
	"encoding/json"
	"errors"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	. "github.com/onsi/gomega"
	certutil "k8s.io/client-go/util/cert"
)

// rootsPath is the first place in which Go looks on Linux.
const rootsPath = "etc/ssl/certs/ca-certificates.crt"

// rootfs runs hack/build-rootfs.sh under a strict umask. Only the long build of the manager is stood in for.
func rootfs(t *testing.T, arch string) string {
	g, tools, dir := NewWithT(t), t.TempDir(), filepath.Join(t.TempDir(), arch)
	goTool, err := exec.LookPath("go")
	g.Expect(err).NotTo(HaveOccurred())
	const wrapper = `#!/bin/sh
[ "$1" = build ] || exec "$REAL_GO" "$@"
echo "$GOOS/$GOARCH" >"$ROOTFS/manager"
`
	g.Expect(os.WriteFile(filepath.Join(tools, "go"), []byte(wrapper), 0o700)).To(Succeed())
	cmd := exec.Command("sh", "-c", `umask 077; hack/build-rootfs.sh "$ROOTFS" "$0" v1.2.3`, arch)
	cmd.Dir = "../.."
	cmd.Env = append(os.Environ(), "PATH="+tools+":"+os.Getenv("PATH"), "REAL_GO="+goTool, "ROOTFS="+dir)
	out, err := cmd.CombinedOutput()
	g.Expect(err).NotTo(HaveOccurred(), string(out))
	return dir
}

// unpack returns the content and the mode of each entry.
func unpack(g Gomega, image v1.Image) (map[string][]byte, map[string]int64) {
	files, modes, reader := map[string][]byte{}, map[string]int64{}, tar.NewReader(mutate.Extract(image))
	for {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return files, modes
		}
		g.Expect(err).NotTo(HaveOccurred())
		modes[header.Name] = header.Mode
		files[header.Name], err = io.ReadAll(reader)
		g.Expect(err).NotTo(HaveOccurred())
	}
}

func TestArchive(t *testing.T) {
	g, file := NewWithT(t), filepath.Join(t.TempDir(), "image.tar")
	g.Expect(run([]string{"archive", "example.com/porch:v1.2.3", file, rootfs(t, "arm64")})).To(Succeed())
	tag, err := name.NewTag("example.com/porch:v1.2.3")
	g.Expect(err).NotTo(HaveOccurred())
	image, err := tarball.ImageFromPath(file, &tag)
	g.Expect(err).NotTo(HaveOccurred())
	files, modes := unpack(g, image)

	t.Run("trusts the roots of the public Git hosts", func(t *testing.T) {
		g := NewWithT(t)
		roots, err := certutil.ParseCertsPEM(files[rootsPath])
		g.Expect(err).NotTo(HaveOccurred())
		for _, root := range []string{
			"ISRG Root X1", "DigiCert Global Root G2", "USERTrust ECC Certification Authority",
			"Sectigo Public Server Authentication Root E46", "GTS Root R1", "Amazon Root CA 1",
		} {
			g.Expect(roots).To(ContainElement(HaveField("Subject.CommonName", root)))
		}
	})
	t.Run("can be read and run by any UID", func(t *testing.T) {
		NewWithT(t).Expect(modes).To(Equal(map[string]int64{
			"manager": 0o755, "etc": 0o755, "etc/ssl": 0o755, "etc/ssl/certs": 0o755, rootsPath: 0o644,
		}))
	})
	t.Run("is configured as the Dockerfile says", func(t *testing.T) {
		g := NewWithT(t)
		config, err := image.ConfigFile()
		g.Expect(err).NotTo(HaveOccurred())
		entrypoint, err := json.Marshal(config.Config.Entrypoint)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(os.ReadFile("../../Dockerfile")).To(HaveSuffix(
			"FROM scratch\nCOPY --from=builder /rootfs /\nUSER %s\nENTRYPOINT %s\n", config.Config.User, entrypoint))
	})
}

func TestPushMakesOneIndexForAllArchitectures(t *testing.T) {
	g := NewWithT(t)
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	tag, err := name.NewTag(strings.TrimPrefix(server.URL, "http://") + "/porch:v1.2.3")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(run([]string{"push", tag.String(), rootfs(t, "amd64"), rootfs(t, "arm64")})).To(Succeed())

	for _, arch := range []string{"amd64", "arm64"} {
		image, err := remote.Image(tag, remote.WithPlatform(v1.Platform{OS: "linux", Architecture: arch}))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(image.ConfigFile()).To(HaveField("Architecture", arch))
		files, _ := unpack(g, image)
		g.Expect(string(files["manager"])).To(Equal("linux/" + arch + "\n"))
	}
}

func TestABadNameIsRefused(t *testing.T) {
	err := run([]string{"push", "Porch Operator", t.TempDir()})
	NewWithT(t).Expect(err).To(MatchError(ContainSubstring("not an image name")))
}
