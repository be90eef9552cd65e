// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package manager

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"path/filepath"

	corev1 "k8s.io/api/core/v1"

	"github.com/porch-operator/porch/internal/prr"
)

// contentSettings are the flags of the aggregated API.
type contentSettings struct {
	securePort int
	v1alpha1   v1alpha1Settings
}

func (s *contentSettings) addFlags(flags *flag.FlagSet) {
	flags.IntVar(&s.securePort, "secure-port", 4443, "Port of the aggregated API.")
	s.v1alpha1.addFlags(flags)
}

func (p *parts) addContentServer(ctx context.Context) error {
	extension, err := p.addV1alpha1(ctx)
	if err != nil {
		return fmt.Errorf("adding the v1alpha1 API: %w", err)
	}
	server, err := prr.NewServer(prr.Options{
		BindAddress: p.bindAddress,
		Port:        p.content.securePort,
		CertFile:    filepath.Join(p.certDir, corev1.TLSCertKey),
		KeyFile:     filepath.Join(p.certDir, corev1.TLSPrivateKeyKey),
		Kubeconfig:  p.kubeconfig,
		Cluster:     p.mgr.GetConfig(),
		Client:      p.mgr.GetClient(),
		Locator:     p.locator,
		Engine:      p.engine,
		Limits:      p.limits,
		Budget:      p.budget,
		Extension:   extension,
	})
	if err != nil {
		return err
	}
	return errors.Join(p.mgr.Add(server), p.mgr.AddReadyzCheck("content", server.Ready))
}
