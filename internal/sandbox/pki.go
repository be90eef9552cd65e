// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package sandbox

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"net"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	certutil "k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

// Folders of a sandbox's directory, each with tls.crt and tls.key.
const (
	clusterCA      = "pki/ca"
	frontProxyCA   = "pki/front-proxy-ca"
	etcdCA         = "pki/etcd-ca"
	adminPair      = "pki/admin"
	apiServerPair  = "pki/kube-apiserver"
	frontProxyPair = "pki/front-proxy"
	etcdPair       = "pki/etcd"
	managerPair    = "pki/manager"

	certFile = "/tls.crt"
	keyFile  = "/tls.key"
)

const (
	adminUser       = "sandbox-admin"
	frontProxyUser  = "front-proxy"
	credentialsLife = 365 * 24 * time.Hour
)

// pki is what the sandbox itself needs of the certificates, which are new at every start.
type pki struct {
	ca, admin *keyPair
}

type keyPair struct {
	cert            *x509.Certificate
	key             *ecdsa.PrivateKey
	certPEM, keyPEM []byte
}

func writePKI(dir directory) (*pki, error) {
	servedOnLoopback := []net.IP{net.ParseIP(loopback)}
	pairs := map[string]*keyPair{}
	for _, p := range []struct {
		folder, issuer string
		template       x509.Certificate
	}{
		{clusterCA, "", x509.Certificate{Subject: pkix.Name{CommonName: "sandbox"}}},
		{frontProxyCA, "", x509.Certificate{Subject: pkix.Name{CommonName: "sandbox-front-proxy"}}},
		{etcdCA, "", x509.Certificate{Subject: pkix.Name{CommonName: "sandbox-etcd"}}},
		{adminPair, clusterCA, x509.Certificate{
			Subject: pkix.Name{CommonName: adminUser, Organization: []string{"system:masters"}},
		}},
		{apiServerPair, clusterCA, x509.Certificate{
			Subject: pkix.Name{CommonName: "kube-apiserver"}, IPAddresses: servedOnLoopback,
		}},
		{frontProxyPair, frontProxyCA, x509.Certificate{Subject: pkix.Name{CommonName: frontProxyUser}}},
		{etcdPair, etcdCA, x509.Certificate{Subject: pkix.Name{CommonName: "etcd"}, IPAddresses: servedOnLoopback}},
		{managerPair, clusterCA, x509.Certificate{
			Subject:     pkix.Name{CommonName: "porch"},
			IPAddresses: servedOnLoopback,
			DNSNames:    []string{serviceName + "." + namespace + ".svc"},
		}},
	} {
		pair, err := newKeyPair(&p.template, pairs[p.issuer])
		if err != nil {
			return nil, err
		}
		if err := errors.Join(dir.write(p.folder+certFile, pair.certPEM),
			dir.write(p.folder+keyFile, pair.keyPEM)); err != nil {
			return nil, err
		}
		pairs[p.folder] = pair
	}
	return &pki{ca: pairs[clusterCA], admin: pairs[adminPair]}, nil
}

// newKeyPair makes a certificate for clients and servers alike or, without an issuer, an authority.
func newKeyPair(template *x509.Certificate, issuer *keyPair) (*keyPair, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().Add(credentialsLife)
	template.BasicConstraintsValid = true
	if issuer == nil {
		template.IsCA, template.KeyUsage = true, x509.KeyUsageCertSign
		issuer = &keyPair{cert: template, key: key}
	} else {
		template.KeyUsage = x509.KeyUsageDigitalSignature
		template.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, issuer.cert, key.Public(), issuer.key)
	if err != nil {
		return nil, err
	}
	pair := &keyPair{key: key}
	if pair.cert, err = x509.ParseCertificate(der); err != nil {
		return nil, err
	}
	if pair.certPEM, err = certutil.EncodeCertificates(pair.cert); err != nil {
		return nil, err
	}
	pair.keyPEM, err = keyutil.MarshalPrivateKeyToPEM(key)
	return pair, err
}

// adminConfig reaches a server that trusts the cluster's authority.
func (p *pki) adminConfig(server port) *rest.Config {
	return &rest.Config{
		Host:            server.https(),
		TLSClientConfig: rest.TLSClientConfig{CAData: p.ca.certPEM, CertData: p.admin.certPEM, KeyData: p.admin.keyPEM},
		QPS:             1000,
		Burst:           2000,
	}
}

func (s *Sandbox) writeKubeconfig(name string, user *clientcmdapi.AuthInfo) error {
	const entry = "porch-sandbox"
	data, err := clientcmd.Write(clientcmdapi.Config{
		Clusters: map[string]*clientcmdapi.Cluster{
			entry: {Server: s.Config.Host, CertificateAuthorityData: s.Config.CAData},
		},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{entry: user},
		Contexts:       map[string]*clientcmdapi.Context{entry: {Cluster: entry, AuthInfo: entry}},
		CurrentContext: entry,
	})
	if err != nil {
		return err
	}
	return s.dir.write(name, data)
}
