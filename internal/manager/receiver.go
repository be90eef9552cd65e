// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package manager

import (
	"context"
	"fmt"
	"net"

	"github.com/porch-operator/porch/internal/receiver"
	"github.com/porch-operator/porch/internal/revision"
)

func (p *parts) addReceiver(ctx context.Context) error {
	if p.receiverAddress == "0" {
		return nil
	}
	// The port opens only when it is needed, which is late to hear of a typing error.
	if _, _, err := net.SplitHostPort(p.receiverAddress); err != nil {
		return fmt.Errorf("--receiver-bind-address: %w", err)
	}
	r := &receiver.Receiver{
		Client: p.mgr.GetClient(), Locator: p.locator, Recorder: p.mgr.GetEventRecorder(revision.FieldManager),
		Address: p.receiverAddress,
	}
	return r.SetupWithManager(ctx, p.mgr)
}
