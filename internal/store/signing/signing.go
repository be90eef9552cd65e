// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package signing signs commits and tags as git does, with an SSH or an OpenPGP key.
package signing

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"

	"github.com/porch-operator/porch/internal/store"
)

var errNoPassword = errors.New("it is encrypted, and the Secret has no password")

// SSH reads a private key in PEM. A password that the key does not need is ignored.
func SSH(key []byte, password string) (store.Signer, error) {
	signer, err := ssh.ParsePrivateKey(key)
	if _, encrypted := errors.AsType[*ssh.PassphraseMissingError](err); encrypted && password == "" {
		return nil, errNoPassword
	} else if encrypted {
		signer, err = ssh.ParsePrivateKeyWithPassphrase(key, []byte(password))
	}
	if err != nil {
		return nil, fmt.Errorf("reading it as an SSH private key: %w", err)
	}
	return tried(func(payload []byte) (string, error) {
		signature, err := sshsig.Sign(bytes.NewReader(payload), signer, sshsig.HashSHA512, "git")
		if err != nil {
			return "", err
		}
		return string(sshsig.Armor(signature)), nil
	})
}

// OpenPGP reads an armoured key ring, and uses its first private key.
func OpenPGP(ring []byte, password string) (store.Signer, error) {
	entities, err := openpgp.ReadArmoredKeyRing(bytes.NewReader(ring))
	if err != nil {
		return nil, fmt.Errorf("reading it as the output of gpg --export-secret-keys --armor: %w", err)
	}
	at := slices.IndexFunc(entities, func(entity *openpgp.Entity) bool { return entity.PrivateKey != nil })
	if at < 0 {
		return nil, errors.New("it has no private key; export it with gpg --export-secret-keys --armor")
	}
	entity := entities[at]
	if err := entity.DecryptPrivateKeys([]byte(password)); err != nil && password == "" {
		return nil, errNoPassword
	} else if err != nil {
		return nil, fmt.Errorf("the password does not open it: %w", err)
	}
	return tried(func(payload []byte) (string, error) {
		var signature strings.Builder
		err := openpgp.ArmoredDetachSign(&signature, entity, bytes.NewReader(payload), nil)
		return signature.String() + "\n", err
	})
}

// tried finds a key that reads well and cannot sign, such as one that has expired.
func tried(sign store.Signer) (store.Signer, error) {
	if _, err := sign(nil); err != nil {
		return nil, err
	}
	return sign, nil
}
