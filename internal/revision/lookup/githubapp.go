// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package lookup

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/host"
	"github.com/porch-operator/porch/internal/store/host/github"
)

// These are the keys that Flux reads too.
const (
	appIDKey           = "githubAppID"
	appInstallationKey = "githubAppInstallationID"
	appOwnerKey        = "githubAppInstallationOwner"
	appPrivateKey      = "githubAppPrivateKey"
	appBaseURLKey      = "githubAppBaseURL"
)

func isApp(secret *corev1.Secret) bool {
	return len(secret.Data[appIDKey])+len(secret.Data[appPrivateKey]) > 0
}

// appLogin adds the token of a Secret's GitHub App.
func (l *Locator) appLogin(
	ctx context.Context, secret *corev1.Secret, url, api string, rest store.Credentials,
) (store.Credentials, error) {
	app := github.App{Owner: word(secret, appOwnerKey), PrivateKey: file(secret, appPrivateKey)}
	// What is no number stays 0.
	app.ID, _ = strconv.ParseInt(word(secret, appIDKey), 10, 64)
	app.Installation, _ = strconv.ParseInt(word(secret, appInstallationKey), 10, 64)
	address, err := host.Locate(url, host.GitHub, cmp.Or(word(secret, appBaseURLKey), api))
	var problem string
	switch {
	case app.ID <= 0:
		problem = appIDKey + " must be the App's number"
	case app.Installation <= 0 && app.Owner == "":
		problem = "it needs a number as " + appInstallationKey + ", or else " + appOwnerKey
	case store.PlaceOf(url).Scheme == store.SchemeSSH:
		problem = "a GitHub App needs an HTTPS URL"
	case err != nil:
		problem = fmt.Sprintf("check %s and the URL: %v", appBaseURLKey, err)
	default:
		return l.hosts.AppLogin(ctx, app, address.API, rest)
	}
	return rest, fmt.Errorf("%w: cannot use Secret %q: %s", store.ErrAuth, secret.Name, problem)
}
