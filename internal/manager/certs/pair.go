// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package certs

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"path/filepath"
	"time"

	corev1 "k8s.io/api/core/v1"
	certutil "k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

// backdate allows for clocks that differ.
const backdate = time.Hour

// pair is a certificate and its key.
type pair struct {
	cert            *x509.Certificate
	certPEM, keyPEM []byte
}

// newPair makes a certificate that is its own root. It is no authority, so its key can vouch for nothing else.
func newPair(host string, now time.Time) (pair, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return pair{}, err
	}
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: "porch"},
		DNSNames:              []string{host},
		NotBefore:             now.Add(-backdate),
		NotAfter:              now.Add(lifetime),
		KeyUsage:              x509.KeyUsageDigitalSignature,
		ExtKeyUsage:           []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		BasicConstraintsValid: true,
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return pair{}, err
	}
	keyPEM, err := keyutil.MarshalPrivateKeyToPEM(key)
	if err != nil {
		return pair{}, err
	}
	return parsePair(pem.EncodeToMemory(&pem.Block{Type: certutil.CertificateBlockType, Bytes: der}), keyPEM)
}

func parsePair(certPEM, keyPEM []byte) (pair, error) {
	parsed, err := tls.X509KeyPair(certPEM, keyPEM)
	return pair{cert: parsed.Leaf, certPEM: certPEM, keyPEM: keyPEM}, err
}

// Expiry is when the certificate in a directory runs out, whoever put it there.
func Expiry(dir string) (time.Time, error) {
	chain, err := certutil.CertsFromFile(filepath.Join(dir, corev1.TLSCertKey))
	if err != nil {
		return time.Time{}, err
	}
	return chain[0].NotAfter, nil
}

// bundle returns what is to be trusted, given what is: this certificate, and while it is new the earlier ones.
func (p pair) bundle(trusted []byte, now time.Time) ([]byte, error) {
	wanted := []*x509.Certificate{p.cert}
	if now.Before(p.cert.NotBefore.Add(backdate + overlap)) {
		earlier, _ := certutil.ParseCertsPEM(trusted) // An empty or broken bundle has nothing to keep.
		for _, cert := range earlier {
			if !cert.Equal(p.cert) {
				wanted = append(wanted, cert)
			}
		}
	}
	return certutil.EncodeCertificates(wanted...)
}
