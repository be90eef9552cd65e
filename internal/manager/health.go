// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package manager

import (
	"context"
	"errors"
	"net/http"

	"k8s.io/client-go/discovery"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
)

// addProbes adds the checks that belong to no one server. None asks a Git remote: one that is down must not
// take the API with it.
func (p *parts) addProbes(context.Context) error {
	cluster, err := discovery.NewDiscoveryClientForConfigAndClient(p.mgr.GetConfig(), p.mgr.GetHTTPClient())
	if err != nil {
		return err
	}
	// Every answer takes an uncached read, so a replica that is cut off from kube-apiserver has none to give.
	reachable := func(request *http.Request) error {
		return cluster.RESTClient().Get().AbsPath("/version").Do(request.Context()).Error()
	}
	return errors.Join(p.mgr.AddHealthzCheck("ping", healthz.Ping), p.mgr.AddReadyzCheck("kubernetes", reachable))
}
