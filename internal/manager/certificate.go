// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package manager

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/porch-operator/porch/internal/manager/certs"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/telemetry"
)

// serviceName is the Service through which kube-apiserver calls us.
const serviceName = "api"

// addCertificate comes before the servers, which need the files. Without a Secret, the files are someone else's.
func (p *parts) addCertificate(ctx context.Context) error {
	telemetry.ReportCertificate(func() time.Time {
		expiry, _ := certs.Expiry(p.certDir) // One that cannot be read counts as long expired.
		return expiry
	})
	if err := p.mgr.AddReadyzCheck("certificate", p.certificateValid); err != nil || p.certSecret == "" {
		return err
	}
	live, err := client.New(p.mgr.GetConfig(), client.Options{
		HTTPClient: p.mgr.GetHTTPClient(),
		Scheme:     p.mgr.GetScheme(),
		Mapper:     p.mgr.GetRESTMapper(),
		FieldOwner: revision.FieldManager,
	})
	if err != nil {
		return err
	}
	keeper := &certs.Keeper{Client: live, Secret: client.ObjectKey{
		Namespace: p.namespace, Name: p.certSecret,
	}, Service: serviceName, Dir: p.certDir}
	if err := keeper.Prepare(ctx); err != nil {
		return fmt.Errorf("preparing the serving certificate: %w", err)
	}
	return p.mgr.Add(keeper)
}

func (p *parts) certificateValid(*http.Request) error {
	expiry, err := certs.Expiry(p.certDir)
	if err == nil && time.Now().After(expiry) {
		return fmt.Errorf("the serving certificate expired at %s", expiry)
	}
	return err
}
