// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package evaluator

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/grpc/credentials"

	"github.com/porch-operator/porch/internal/content"
)

const minKeyBytes = 32

// Key is the secret that managers and function runners share. Both ends of every connection get a key pair that
// is derived from it, and know each other's public key. So there is no authority to keep, and nothing expires.
type Key struct{ secret []byte }

// KeySource reads the key as it is now.
type KeySource func(context.Context) (Key, error)

// NewKeyText returns random text for ParseKey.
func NewKeyText() []byte { return []byte(rand.Text() + rand.Text()) }

// ParseKey takes any secret text that is long enough.
func ParseKey(text []byte) (Key, error) {
	if text = bytes.TrimSpace([]byte(content.Text(text))); len(text) < minKeyBytes {
		return Key{}, fmt.Errorf("the key has %d bytes, and needs at least %d", len(text), minKeyBytes)
	}
	return Key{secret: text}, nil
}

func (k Key) derive(purpose string) []byte {
	mac := hmac.New(sha256.New, k.secret)
	mac.Write([]byte(purpose))
	return mac.Sum(nil)
}

// ID tells keys apart, and is no secret.
func (k Key) ID() string { return hex.EncodeToString(k.derive("id")) }

// Identities returns the two ends of connections to the named server. Neither is of use with another name.
func (k Key) Identities(name string) (caller, server Identity) {
	caller.own = ed25519.NewKeyFromSeed(k.derive("caller/" + name))
	server.own = ed25519.NewKeyFromSeed(k.derive("server/" + name))
	caller.peer, server.peer = server.own.Public().(ed25519.PublicKey), caller.own.Public().(ed25519.PublicKey)
	return caller, server
}

// Identity is one end of a connection.
type Identity struct {
	own  ed25519.PrivateKey
	peer ed25519.PublicKey
}

// Text returns the identity for ParseIdentity. It holds the private key.
func (i Identity) Text() string {
	return base64.StdEncoding.EncodeToString(slices.Concat(i.own.Seed(), []byte(i.peer)))
}

// ParseIdentity reads what Text returned.
func ParseIdentity(text string) (Identity, error) {
	data, err := base64.StdEncoding.DecodeString(text)
	if err != nil || len(data) != ed25519.SeedSize+ed25519.PublicKeySize {
		return Identity{}, errors.New("the identity is missing or malformed")
	}
	return Identity{own: ed25519.NewKeyFromSeed(data[:ed25519.SeedSize]), peer: data[ed25519.SeedSize:]}, nil
}

// Credentials returns mutual TLS that accepts only the peer.
func (i Identity) Credentials() (credentials.TransportCredentials, error) {
	template := &x509.Certificate{}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, i.own.Public(), i.own)
	if err != nil {
		return nil, err
	}
	return credentials.NewTLS(&tls.Config{
		MinVersion:   tls.VersionTLS13,
		Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: i.own}},
		// These two leave the check to VerifyConnection. The handshake still proves that the peer holds its key.
		ClientAuth:         tls.RequireAnyClientCert,
		InsecureSkipVerify: true,
		VerifyConnection: func(state tls.ConnectionState) error {
			if len(state.PeerCertificates) == 0 || !i.peer.Equal(state.PeerCertificates[0].PublicKey) {
				return errors.New("the peer has another function key")
			}
			return nil
		},
	}), nil
}
