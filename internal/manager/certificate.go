// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package manager

import (
	"context"
	"errors"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/porch-operator/porch/internal/certs"
	"github.com/porch-operator/porch/internal/record"
)

// serviceName is the Service through which kube-apiserver calls us.
const serviceName = "api"

// addCertificate comes before the servers, which need the files. Without a Secret, the files are someone else's.
func (p *parts) addCertificate(ctx context.Context) error {
	if p.certSecret == "" {
		return nil
	}
	live, err := client.New(p.mgr.GetConfig(), client.Options{
		HTTPClient: p.mgr.GetHTTPClient(),
		Scheme:     p.mgr.GetScheme(),
		Mapper:     p.mgr.GetRESTMapper(),
		FieldOwner: record.FieldManager,
	})
	if err != nil {
		return err
	}
	keeper := &certs.Keeper{Client: live, Secret: client.ObjectKey{Namespace: p.namespace, Name: p.certSecret}, Service: serviceName, Dir: p.certDir}
	if err := keeper.Prepare(ctx); err != nil {
		return fmt.Errorf("preparing the serving certificate: %w", err)
	}
	return errors.Join(p.mgr.Add(keeper), p.mgr.AddReadyzCheck("certificate", keeper.Ready))
}
