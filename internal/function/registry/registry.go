// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package registry finds out what an image reference stands for, and how that image starts.
package registry

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/docker/cli/cli/config"
	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
	"k8s.io/utils/lru"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/store/egress"
)

const (
	lookupTimeout  = 20 * time.Second
	maxKnown       = 512
	maxConfigBytes = 1 << 20
)

// Options configure a Client.
type Options struct {
	// AuthFile is a Docker config.json. It is read for each lookup, so that it may change.
	AuthFile string
	// CADir holds ca.crt or ca.pem, which is trusted beside the system's roots.
	CADir string
}

// Image is one exact image.
type Image struct {
	// Image always has a digest.
	function.Image
	// Command is the entrypoint and then the default command, as a container runtime joins them.
	Command []string
	User    string
}

// Client looks images up.
type Client struct {
	authFile  string
	transport http.RoundTripper
	// known maps a reference to the Image that it stood for last.
	known *lru.Cache
}

// New fails if a file of the options cannot be used.
func New(options Options) (*Client, error) {
	base := remote.DefaultTransport.(*http.Transport).Clone()
	base.DialContext = (&net.Dialer{Timeout: lookupTimeout, Control: refuseLinkLocal}).DialContext
	c := &Client{authFile: options.AuthFile, transport: base, known: lru.New(maxKnown)}
	if options.CADir != "" {
		roots, err := readRoots(options.CADir)
		if err != nil {
			return nil, err
		}
		base.TLSClientConfig = &tls.Config{RootCAs: roots}
	}
	_, err := c.authenticator(name.Registry{})
	return c, err
}

var errLinkLocal = errors.New("a registry cannot have a link-local address")

// refuseLinkLocal keeps an image's name, or a redirect, from leading to a cloud's metadata service.
func refuseLinkLocal(_, address string, _ syscall.RawConn) error {
	peer, err := netip.ParseAddrPort(address)
	if err == nil && peer.Addr().Unmap().IsLinkLocalUnicast() {
		return errLinkLocal
	}
	return err
}

func readRoots(dir string) (*x509.CertPool, error) {
	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, err
	}
	for _, file := range []string{"ca.crt", "ca.pem"} {
		if data, err := os.ReadFile(filepath.Join(dir, file)); err == nil &&
			roots.AppendCertsFromPEM([]byte(content.Text(data))) {
			return roots, nil
		}
	}
	return nil, fmt.Errorf("%s has no ca.crt or ca.pem with a PEM certificate", dir)
}

// DockerConfig returns the credentials, or nil if there are none.
func (c *Client) DockerConfig() ([]byte, error) {
	if c.authFile == "" {
		return nil, nil
	}
	data, err := os.ReadFile(c.authFile)
	if err != nil {
		return nil, fmt.Errorf("reading the registry credentials: %w", err)
	}
	return content.Decode(data), nil
}

func (c *Client) authenticator(registry name.Registry) (authn.Authenticator, error) {
	data, err := c.DockerConfig()
	if data == nil {
		return authn.Anonymous, err
	}
	file, err := config.LoadFromReader(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("%s is not a Docker config.json: %w", c.authFile, err)
	}
	// The kubelet reads the same file, and runs no credential helper either.
	file.CredentialsStore, file.CredentialHelpers = "", nil
	hosts := []string{registry.RegistryStr()}
	if hosts[0] == name.DefaultRegistry {
		hosts = []string{authn.DefaultAuthKey, "docker.io"}
	}
	for _, host := range hosts {
		if auth, err := file.GetAuthConfig(host); err == nil && auth.Username+auth.IdentityToken+
			auth.RegistryToken != "" {
			return authn.FromConfig(authn.AuthConfig{
				Username: auth.Username, Password: auth.Password, IdentityToken: auth.IdentityToken,
				RegistryToken: auth.RegistryToken,
			}), nil
		}
	}
	return authn.Anonymous, nil
}

// Resolve asks the registry each time, since a tag may move. While the registry is down, it gives the last answer.
func (c *Client) Resolve(ctx context.Context, wanted function.Image) (Image, error) {
	var last Image
	if held, ok := c.known.Get(wanted); ok {
		if last = held.(Image); wanted.Digest != "" {
			return last, nil
		}
	}
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	image, err := c.lookUp(ctx, wanted, last)
	if err == nil {
		c.known.Add(wanted, image)
		return image, nil
	}
	if last.Digest != "" && outage(err) {
		return last, nil
	}
	return Image{}, explain(err)
}

// explain leaves out the body of a reply: an author chooses the host, which need not be a registry.
func explain(err error) error {
	// At a private address, plain HTTP is tried next, and its failure would hide this one.
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("the image's registry is not trusted; see --enable-private-registries-tls: %w", untrusted)
	}
	reply, answered := errors.AsType[*transport.Error](err)
	switch {
	case !answered && outage(err):
		return function.Unavailable(
			fmt.Errorf("the image was not found, because its registry cannot be reached: %w", err))
	case !answered:
		return err
	case reply.StatusCode == http.StatusNotFound:
		return errors.New("the image was not found in its registry")
	case reply.StatusCode == http.StatusUnauthorized || reply.StatusCode == http.StatusForbidden:
		return fmt.Errorf("the image was not found, or needs credentials: its registry answers with status %d",
			reply.StatusCode)
	}
	unreadable := fmt.Errorf("the image cannot be read: its registry answers with status %d", reply.StatusCode)
	if outage(err) {
		return function.Unavailable(unreadable)
	}
	return unreadable
}

func outage(err error) bool {
	if reply, answered := errors.AsType[*transport.Error](err); answered {
		return egress.Overloaded(reply.StatusCode)
	}
	return egress.Unreachable(err) && !errors.Is(err, errLinkLocal)
}

func (c *Client) lookUp(ctx context.Context, image function.Image, last Image) (Image, error) {
	repository, err := name.NewRepository(image.Name)
	if err != nil {
		return Image{}, fmt.Errorf("this is not the name of an image: %w", err)
	}
	auth, err := c.authenticator(repository.Registry)
	if err != nil {
		return Image{}, err
	}
	puller, err := remote.NewPuller(remote.WithAuth(auth), remote.WithTransport(c.transport), remote.WithContext(ctx),
		remote.WithPlatform(v1.Platform{OS: "linux", Architecture: runtime.GOARCH}),
		remote.WithRetryBackoff(remote.Backoff{Duration: 200 * time.Millisecond, Factor: 3, Steps: 3}))
	if err != nil {
		return Image{}, err
	}
	if constraint := image.Constraint(); constraint != nil {
		tags, err := puller.List(ctx, repository)
		if err != nil {
			return Image{}, err
		}
		tag := function.HighestTag(constraint, tags)
		if tag == "" {
			return Image{}, fmt.Errorf("no tag could be found matching the version constraint %q", image.Tag)
		}
		image = image.At(tag)
	}
	reference, err := name.ParseReference(image.String())
	if err != nil {
		return Image{}, fmt.Errorf("this is not the name of an image: %w", err)
	}
	// Registries that ration pulls don't count a HEAD.
	if last.Digest != "" && last.Tag == image.Tag {
		if head, err := puller.Head(ctx, reference); err == nil && head.Digest.String() == last.Digest {
			return last, nil
		}
	}
	descriptor, err := puller.Get(ctx, reference)
	if err != nil {
		return Image{}, err
	}
	return describe(image, descriptor)
}

func describe(image function.Image, descriptor *remote.Descriptor) (Image, error) {
	found, err := descriptor.Image()
	if err != nil {
		return Image{}, err
	}
	manifest, err := found.Manifest()
	if err != nil {
		return Image{}, err
	}
	if size := manifest.Config.Size; size < 0 || size > maxConfigBytes {
		return Image{}, fmt.Errorf("the image's config has %d bytes, and the limit is %d", size, maxConfigBytes)
	}
	file, err := found.ConfigFile()
	if err != nil {
		return Image{}, err
	}
	command := slices.Concat(file.Config.Entrypoint, file.Config.Cmd)
	if len(command) == 0 {
		return Image{}, errors.New("the image has neither an entrypoint nor a command")
	}
	exact := function.Image{Name: image.Name, Tag: image.Tag, Digest: descriptor.Digest.String()}
	return Image{Image: exact, Command: command, User: file.Config.User}, nil
}
