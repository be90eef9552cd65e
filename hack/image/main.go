// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Command image packs what hack/build-rootfs.sh made into an image, with no daemon and no base image.
package main

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"path/filepath"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

const usage = `usage: image archive IMAGE FILE ROOTFS
       image push IMAGE ROOTFS...
Each ROOTFS is a directory named for its architecture`

func main() {
	log.SetFlags(0)
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(args []string) error {
	if len(args) < 3 {
		return errors.New(usage)
	}
	tag, err := name.NewTag(args[1])
	switch {
	case err != nil:
		return fmt.Errorf("%q is not an image name with a tag: %w", args[1], err)
	case args[0] == "push":
		return push(tag, args[2:])
	case args[0] == "archive" && len(args) == 4:
		image, err := build(args[3])
		if err != nil {
			return err
		}
		return tarball.WriteToFile(args[2], tag, image)
	}
	return errors.New(usage)
}

// push publishes one index for all architectures, with the credentials of "docker login".
func push(tag name.Tag, rootfses []string) error {
	index := mutate.IndexMediaType(empty.Index, types.DockerManifestList)
	for _, rootfs := range rootfses {
		image, err := build(rootfs)
		if err != nil {
			return err
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{
			Add:        image,
			Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "linux", Architecture: filepath.Base(rootfs)}},
		})
	}
	if err := remote.WriteIndex(tag, index, remote.WithAuthFromKeychain(authn.DefaultKeychain)); err != nil {
		return err
	}
	digest, err := index.Digest()
	fmt.Printf("Pushed %s@%s\n", tag, digest)
	return err
}

func build(rootfs string) (v1.Image, error) {
	archive, err := pack(os.DirFS(rootfs))
	if err != nil {
		return nil, fmt.Errorf("packing %s: %w", rootfs, err)
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive)), nil }
	layer, err := tarball.LayerFromOpener(open, tarball.WithCompressedCaching)
	if err != nil {
		return nil, err
	}
	image, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS:           "linux",
		Architecture: filepath.Base(rootfs),
		RootFS:       v1.RootFS{Type: "layers"},
		Config:       v1.Config{User: "65532:65532", Entrypoint: []string{"/manager"}},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(image, layer)
}

// pack leaves out times and owners, so that the same files give the same digest. Any UID can read them all.
func pack(files fs.FS) ([]byte, error) {
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	err := fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return err
		}
		if entry.IsDir() {
			return writer.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: path + "/", Mode: 0o755})
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		data, err := fs.ReadFile(files, path)
		if err != nil {
			return err
		}
		header := &tar.Header{Name: path, Size: int64(len(data)), Mode: 0o644}
		if info.Mode()&0o100 != 0 {
			header.Mode = 0o755
		}
		if err := writer.WriteHeader(header); err != nil {
			return err
		}
		_, err = writer.Write(data)
		return err
	})
	err = errors.Join(err, writer.Close())
	return archive.Bytes(), err
}
