// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package certs

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"path/filepath"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	certutil "k8s.io/client-go/util/cert"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
)

const host = "api.elsewhere.svc"

// install is two replicas on a clock of their own. test/e2e covers a real kube-apiserver.
type install struct {
	Gomega
	ctx      context.Context
	client   client.Client
	secret   *corev1.Secret
	replicas []*Keeper
	now      time.Time
}

func validating(kind string) client.Object {
	return &admissionv1.ValidatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: kind + "-validating-webhook-configuration"},
		Webhooks:   []admissionv1.ValidatingWebhook{{Name: "a"}},
	}
}

func newInstall(t *testing.T) *install {
	in := &install{Gomega: NewWithT(t), ctx: t.Context(), now: time.Now()}
	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(corev1.AddToScheme, admissionv1.AddToScheme, apiregistrationv1.AddToScheme)
	in.Expect(builder.AddToScheme(scheme)).To(Succeed())
	in.client = fake.NewClientBuilder().WithScheme(scheme).WithObjects(
		&apiregistrationv1.APIService{
			ObjectMeta: metav1.ObjectMeta{Name: "v1alpha1.porch.kpt.dev"},
			Spec:       apiregistrationv1.APIServiceSpec{InsecureSkipTLSVerify: true},
		},
		&admissionv1.MutatingWebhookConfiguration{
			ObjectMeta: metav1.ObjectMeta{Name: "packagerevision-mutating-webhook-configuration"},
			Webhooks:   []admissionv1.MutatingWebhook{{Name: "a"}, {Name: "b"}},
		},
		validating("packagerevision"), validating("repository"),
	).Build()
	in.secret = &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "elsewhere", Name: "cert"}}

	var starting sync.WaitGroup
	errs := make([]error, 2)
	for i := range errs {
		replica := &Keeper{
			Client: in.client, Secret: client.ObjectKeyFromObject(in.secret), Service: "api", Dir: t.TempDir(),
		}
		in.replicas = append(in.replicas, replica)
		starting.Go(func() { errs[i] = replica.Prepare(in.ctx) })
	}
	starting.Wait()
	in.Expect(errs).To(HaveEach(Succeed()))
	return in
}

func (in *install) served(replica *Keeper) *x509.Certificate {
	loaded, err := tls.LoadX509KeyPair(filepath.Join(replica.Dir, "tls.crt"), filepath.Join(replica.Dir, "tls.key"))
	in.Expect(err).NotTo(HaveOccurred())
	return loaded.Leaf
}

func (in *install) trusters() []truster {
	trusters, err := readTrusters(in.ctx, in.client)
	in.Expect(err).NotTo(HaveOccurred())
	in.Expect(trusters).To(HaveLen(4))
	return trusters
}

// accepted reports whether every bundle accepts the certificate.
func (in *install) accepted(cert *x509.Certificate) bool {
	for _, t := range in.trusters() {
		for _, bundle := range t.bundles() {
			roots, err := certutil.NewPoolFromBytes(*bundle)
			in.Expect(err).NotTo(HaveOccurred())
			if _, err := cert.Verify(x509.VerifyOptions{Roots: roots, DNSName: host, CurrentTime: in.now}); err != nil {
				return false
			}
		}
	}
	return true
}

// pass runs one replica, after which both must still be trusted.
func (in *install) pass(replica int) {
	in.now = in.now.Add(interval)
	in.Expect(in.replicas[replica].pass(in.ctx, in.now)).To(Succeed())
	for _, r := range in.replicas {
		in.Expect(in.accepted(in.served(r))).To(BeTrue())
	}
}

func TestReplicasThatStartTogetherShareOneCertificate(t *testing.T) {
	in := newInstall(t)
	cert := in.served(in.replicas[0])
	in.Expect(in.served(in.replicas[1]).Equal(cert)).To(BeTrue())
	in.Expect(in.accepted(cert)).To(BeTrue())
	in.Expect(cert.IsCA).To(BeFalse())
	in.Expect(Expiry(in.replicas[0].Dir)).To(BeTemporally("~", in.now.Add(lifetime), time.Minute))
	in.Expect(in.trusters()).To(ContainElement(HaveField("Object", And(
		BeAssignableToTypeOf(&apiregistrationv1.APIService{}), HaveField("Spec.InsecureSkipTLSVerify", false)))))
}

func TestARestartedContainerFindsItsOldFiles(t *testing.T) {
	in := newInstall(t)
	before := in.replicas[0]
	restarted := &Keeper{Client: before.Client, Secret: before.Secret, Service: before.Service, Dir: before.Dir}
	in.Expect(restarted.Prepare(in.ctx)).To(Succeed())
	in.Expect(in.served(restarted).Equal(in.served(in.replicas[1]))).To(BeTrue())
}

func TestAStartWaitsALittleForTheRestOfTheInstall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in := newInstall(t)
		replica := in.replicas[0]
		in.Expect(in.client.Delete(in.ctx, validating("repository"))).To(Succeed())
		in.Expect(replica.Prepare(in.ctx)).To(Succeed(), "someone may have removed it for good")

		prepared := make(chan error, 1)
		go func() { prepared <- replica.Prepare(in.ctx) }()
		synctest.Wait()
		in.Expect(prepared).NotTo(Receive())
		in.Expect(in.client.Create(in.ctx, validating("repository"))).To(Succeed())
		in.Expect(<-prepared).To(Succeed())
		in.now = time.Now()
		in.Expect(in.accepted(in.served(replica))).To(BeTrue())
	})
}

func TestAnIdlePassWritesNothing(t *testing.T) {
	in := newInstall(t)
	before, cert := in.trusters(), in.served(in.replicas[0])
	in.now = in.now.Add(lifetime - renewBefore - time.Hour)
	in.pass(0)
	in.pass(0)
	in.Expect(in.trusters()).To(ConsistOf(before))
	in.Expect(in.served(in.replicas[0]).Equal(cert)).To(BeTrue())
}

func TestANewCertificateIsTrustedBeforeItIsServed(t *testing.T) {
	store := func(in *install, cert, key []byte) {
		in.Expect(in.client.Get(in.ctx, client.ObjectKeyFromObject(in.secret), in.secret)).To(Succeed())
		in.secret.Data = map[string][]byte{"tls.crt": cert, "tls.key": key}
		in.Expect(in.client.Update(in.ctx, in.secret)).To(Succeed())
	}
	for name, cause := range map[string]func(*install){
		"the old one nears its end": func(in *install) { in.now = in.now.Add(lifetime - renewBefore + time.Hour) },
		"the Secret is deleted":     func(in *install) { in.Expect(in.client.Delete(in.ctx, in.secret)).To(Succeed()) },
		"the Secret is garbled":     func(in *install) { store(in, []byte("not PEM"), nil) },
		"the Secret is from another namespace": func(in *install) {
			other, err := newPair("api.porch-system.svc", in.now)
			in.Expect(err).NotTo(HaveOccurred())
			store(in, other.certPEM, other.keyPEM)
		},
	} {
		t.Run(name, func(t *testing.T) {
			in := newInstall(t)
			old := in.served(in.replicas[0])
			cause(in)
			for replica := range in.replicas {
				in.pass(replica)
				in.Expect(in.served(in.replicas[replica]).Equal(old)).To(BeTrue(), "kube-apiserver has had no time yet")
				in.pass(replica)
				in.Expect(in.served(in.replicas[replica]).Equal(old)).To(BeFalse())
			}
			in.Expect(in.served(in.replicas[0]).Equal(in.served(in.replicas[1]))).To(BeTrue())

			in.now = in.now.Add(overlap)
			in.pass(1)
			in.Expect(in.accepted(old)).To(BeFalse(), "a key that has leaked must stop working")
		})
	}
}

func TestAWipedBundleIsRestored(t *testing.T) {
	in := newInstall(t)
	for _, truster := range in.trusters() {
		*truster.bundles()[0] = nil
		in.Expect(in.client.Update(in.ctx, truster.Object)).To(Succeed())
	}
	in.pass(0)
}
