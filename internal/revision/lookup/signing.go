// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package lookup

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/cache"

	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/signing"
)

const (
	openPGPKey = "git.asc"
	// signerLifetime bounds how long a key is used without being read again, which shows that it has expired.
	signerLifetime = 10 * time.Minute
)

// signers has the keys that were opened lately, since a password makes that slow on purpose.
var signers = cache.NewExpiring()

// signer is nil if there is no Secret.
func (l *Locator) signer(namespace, secretName string) func(context.Context) (store.Signer, error) {
	if secretName == "" {
		return nil
	}
	return func(ctx context.Context) (store.Signer, error) {
		secret, err := l.secret(ctx, namespace, secretName)
		if err != nil {
			return nil, fmt.Errorf("spec.git.signingSecretRef: %w", err)
		}
		id := sha256.Sum256(fmt.Append(nil, secret.Data))
		if known, ok := signers.Get(id); ok {
			return known.(store.Signer), nil
		}
		sign, err := parseSigner(secret)
		if err != nil {
			return nil, fmt.Errorf("%w: cannot sign with the key in Secret %q: %w", store.ErrAuth, secretName, err)
		}
		signers.Set(id, sign, signerLifetime)
		return sign, nil
	}
}

func parseSigner(secret *corev1.Secret) (store.Signer, error) {
	// The Secret may also have the SSH key that Git logs in with.
	if ring := file(secret, openPGPKey); len(ring) > 0 {
		return signing.OpenPGP(ring, password(secret))
	}
	if key := file(secret, identityKey); len(key) > 0 {
		return signing.SSH(key, password(secret))
	}
	return nil, errors.New("it has neither " + identityKey + " nor " + openPGPKey)
}
