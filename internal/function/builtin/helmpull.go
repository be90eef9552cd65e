// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package builtin

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/generator/helm"
	"github.com/porch-operator/porch/internal/generator/helm/fetch"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/egress"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// pullHelmCharts vendors each chart that has a repo, unless the package has it as pinned.
func pullHelmCharts(ctx context.Context, in *invocation) error {
	releases, err := helm.ParseConfig(in.config)
	if err != nil {
		return err
	}
	in.notes, in.folders = map[string]string{}, map[string]content.Files{}
	pins := map[string]helm.Chart{}
	for _, r := range releases {
		pin, seen := pins[r.Dir()]
		switch {
		case r.Chart.Repo == "":
		case !seen:
			pins[r.Dir()] = r.Chart
			if err := in.pullChart(ctx, r); err != nil {
				return err
			}
		case pin.Repo != r.Chart.Repo || pin.Version != r.Chart.Version || pin.Digest != r.Chart.Digest:
			return fmt.Errorf("two different charts would go to %s; pull one in a step with another chartHome", r.Dir())
		}
	}
	if len(pins) == 0 {
		return fmt.Errorf("%s needs a chart with a repo", helm.PullFunction)
	}
	return nil
}

func (in *invocation) pullChart(ctx context.Context, r helm.Release) error {
	key, pin := helm.LockKey(r.Dir()), r.Chart
	lock := helm.ParseLock(in.pkg.Notes[key])
	_, vendored := in.pkg.Files[path.Join(r.Dir(), helm.ChartFile)]
	sameRepo := strings.TrimRight(lock.Repo, "/") == strings.TrimRight(store.RedactURL(pin.Repo), "/")
	credentials, err := in.chartCredentials(pin.Auth)
	trusted := slices.Contains([]string{"", lock.Digest, lock.Manifest}, pin.Digest)
	if vendored && sameRepo && trusted && (pin.Version == lock.Version || cmp.Or(pin.Version, "*") == lock.Requested) {
		return nil
	} else if err != nil {
		return fmt.Errorf("chart %s: auth %s: %w", pin.Name, pin.Auth, err)
	}
	old := in.pkg.Files.Sub(r.Dir())
	pulled, err := in.charts.Pull(ctx, fetch.Request{
		Repo: pin.Repo, Name: pin.Name, Version: pin.Version, Digest: pin.Digest, Credentials: credentials,
		Previous: helm.Source{Files: old}, Dropped: lock.Dropped,
	})
	if _, outage := errors.AsType[egress.Outage](err); outage {
		return function.Unavailable(err)
	} else if err != nil {
		return err
	}
	in.findings = append(in.findings, lock.LostEdits(r.Dir(), old, pulled.Lock)...)
	in.folders[r.Dir()], in.notes[key] = pulled.Files, pulled.Lock.Note()
	return nil
}

// chartCredentials reads a Secret of the package. One of the cluster is out of reach, or a blueprint's author could
// have it sent anywhere.
func (in *invocation) chartCredentials(ref *helm.Reference) (store.Credentials, error) {
	if ref == nil {
		return store.Credentials{}, nil
	}
	secret, err := in.referenced(*ref)
	read := func(key string) string {
		data, invalid := base64.StdEncoding.DecodeString(yamldoc.Text(secret.node, "data", key))
		if invalid != nil {
			err = fmt.Errorf("data.%s is not base64", key)
		}
		return strings.TrimRight(cmp.Or(yamldoc.Text(secret.node, "stringData", key), string(data)), "\r\n")
	}
	credentials := store.Credentials{Username: read("username"), Password: read("password"),
		BearerToken: read("bearerToken"), CA: []byte(read("ca.crt"))}
	return credentials, err
}
