// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package certs makes and renews the certificate of the aggregated API and the webhooks.
//
// A Secret holds one self-signed certificate for all replicas. Every replica runs a Keeper, which renews it, has
// kube-apiserver trust it, and only then serves it. The old one stays trusted until all have had time to switch.
package certs

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

const (
	lifetime    = 365 * 24 * time.Hour
	renewBefore = lifetime / 3
	// overlap is how long a replaced certificate stays trusted.
	overlap = 10 * time.Minute
	// interval is the time between passes, and so also the time that kube-apiserver gets to learn of a certificate.
	interval    = 10 * time.Second
	passTimeout = 30 * time.Second
)

// Keeper keeps a current certificate in a directory.
type Keeper struct {
	// Client must read uncached.
	Client client.Client
	Secret client.ObjectKey
	// Service is the name of the Service, in the Secret's namespace.
	Service string
	// Dir gets tls.crt, and tls.key as a link to it.
	Dir string

	// serving is the certificate in Dir, and announced the one that the last pass had trusted.
	serving, announced []byte
}

// Prepare makes the first pass, so that the servers find their files.
func (k *Keeper) Prepare(ctx context.Context) error {
	key := filepath.Join(k.Dir, corev1.TLSPrivateKeyKey)
	if err := errors.Join(os.MkdirAll(k.Dir, 0o700), os.RemoveAll(key),
		os.Symlink(corev1.TLSCertKey, key)); err != nil {
		return err
	}
	awaitTrusters(ctx, k.Client)
	return k.passUntilSettled(ctx)
}

// Start implements manager.Runnable.
func (k *Keeper) Start(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(wait.Jitter(interval, 0.1)):
		}
		if err := k.passUntilSettled(ctx); err != nil && ctx.Err() == nil {
			log.FromContext(ctx).Error(err, "Cannot keep the serving certificate", "secret", k.Secret)
		}
	}
}

// NeedLeaderElection implements manager.LeaderElectionRunnable.
func (*Keeper) NeedLeaderElection() bool { return false }

// passUntilSettled starts over when another replica wrote first.
func (k *Keeper) passUntilSettled(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, passTimeout)
	defer cancel()
	raced := func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
	backoff := wait.Backoff{Steps: 20, Duration: 50 * time.Millisecond, Jitter: 2}
	return retry.OnError(backoff, raced, func() error { return k.pass(ctx, time.Now()) })
}

func (k *Keeper) pass(ctx context.Context, now time.Time) error {
	// These are read before the Secret, so a certificate in their bundles is never newer than the one found there.
	trusters, err := readTrusters(ctx, k.Client)
	if err != nil {
		return err
	}
	current, err := k.currentPair(ctx, now)
	if err != nil {
		return err
	}
	changed := false
	for _, t := range trusters {
		patched, err := t.trust(ctx, k.Client, current, now)
		if err != nil {
			return err
		}
		changed = changed || patched
	}
	settled := !changed && bytes.Equal(k.announced, current.certPEM)
	k.announced = current.certPEM
	if k.serving == nil || (settled && !bytes.Equal(k.serving, current.certPEM)) {
		return k.serve(ctx, current)
	}
	return nil
}

// currentPair returns the Secret's certificate, after replacing one that is missing, broken or near its end.
func (k *Keeper) currentPair(ctx context.Context, now time.Time) (pair, error) {
	host := k.Service + "." + k.Secret.Namespace + ".svc"
	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: k.Secret.Namespace, Name: k.Secret.Name},
		Type:       corev1.SecretTypeTLS,
	}
	if err := k.Client.Get(ctx, k.Secret, secret); client.IgnoreNotFound(err) != nil {
		return pair{}, fmt.Errorf("reading Secret %s: %w", k.Secret, err)
	}
	stored, err := parsePair(secret.Data[corev1.TLSCertKey], secret.Data[corev1.TLSPrivateKeyKey])
	if err == nil && stored.cert.VerifyHostname(host) == nil && stored.cert.NotAfter.Sub(now) > renewBefore {
		return stored, nil
	}
	fresh, err := newPair(host, now)
	if err != nil {
		return pair{}, err
	}
	secret.Data = map[string][]byte{corev1.TLSCertKey: fresh.certPEM, corev1.TLSPrivateKeyKey: fresh.keyPEM}
	if secret.ResourceVersion == "" {
		err = k.Client.Create(ctx, secret)
	} else {
		err = k.Client.Update(ctx, secret)
	}
	if err != nil {
		return pair{}, fmt.Errorf("writing Secret %s: %w", k.Secret, err)
	}
	log.FromContext(ctx).Info("Made a serving certificate", "secret", k.Secret)
	return fresh, nil
}

// serve replaces one file that has both halves, so the servers that watch it never find half a pair.
func (k *Keeper) serve(ctx context.Context, p pair) error {
	next := filepath.Join(k.Dir, "next.pem")
	if err := os.WriteFile(next, slices.Concat(p.certPEM, []byte("\n"), p.keyPEM), 0o600); err != nil {
		return err
	}
	if err := os.Rename(next, filepath.Join(k.Dir, corev1.TLSCertKey)); err != nil {
		return err
	}
	k.serving = p.certPEM
	log.FromContext(ctx).Info("Serving a certificate", "notAfter", p.cert.NotAfter)
	return nil
}
