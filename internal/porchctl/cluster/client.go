// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package cluster reads and changes Porch's objects for porchctl, and hides which API version serves them.
package cluster

import (
	"context"
	"fmt"
	"sync"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	configv1alpha2 "github.com/porch-operator/porch/api/config/v1alpha2"
	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/porchctl/terminal"
	"github.com/porch-operator/porch/internal/revision/apis"
)

const revisionsResource = "packagerevisions"

// Repositories is the resource of that name.
var Repositories = configv1alpha1.SchemeGroupVersion.WithResource("repositories")

// Options configure a Client.
type Options struct {
	Namespace string
	// APIVersion is the only version to use. Empty means whichever serves a repository.
	APIVersion string
	// Wait makes changes return their outcome, within Timeout if that is positive.
	Wait    bool
	Timeout time.Duration
}

// Client works in one namespace. It is safe for concurrent use.
type Client struct {
	Options
	// Kube reads and writes Repositories and Secrets.
	Kube client.WithWatch
	// Server is the cluster's address.
	Server string

	console            *terminal.Console
	rest               rest.Interface
	v1alpha1, v1alpha2 revisionAPI
	// repositories maps a name to the Repository as it was first read.
	repositories sync.Map
}

// New makes no request.
func New(config *rest.Config, out *terminal.Console, options Options) (*Client, error) {
	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(corev1.AddToScheme, configv1alpha1.AddToScheme, porchv1alpha1.AddToScheme,
		porchv1alpha2.AddToScheme, configv1alpha2.AddToScheme, authenticationv1.AddToScheme,
		authorizationv1.AddToScheme)
	if err := builder.AddToScheme(scheme); err != nil {
		return nil, err
	}
	config = rest.CopyConfig(config)
	// Commands bound their own concurrency.
	config.QPS = -1
	config.WarningHandlerWithContext = warnings{out}
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()

	c := &Client{Options: options, Server: config.Host, console: out}
	c.v1alpha1, c.v1alpha2 = v1alpha1API{c}, v1alpha2API{c}
	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	if c.rest, err = rest.UnversionedRESTClientForConfigAndClient(config, httpClient); err != nil {
		return nil, err
	}
	mapper := apis.Mapper()
	mapper.Add(corev1.SchemeGroupVersion.WithKind("Secret"), meta.RESTScopeNamespace)
	mapper.Add(configv1alpha1.SchemeGroupVersion.WithKind("PackageVariant"), meta.RESTScopeNamespace)
	mapper.Add(configv1alpha2.SchemeGroupVersion.WithKind("PackageVariantSet"), meta.RESTScopeNamespace)
	mapper.Add(corev1.SchemeGroupVersion.WithKind("Namespace"), meta.RESTScopeRoot)
	mapper.Add(authenticationv1.SchemeGroupVersion.WithKind("SelfSubjectReview"), meta.RESTScopeRoot)
	mapper.Add(authorizationv1.SchemeGroupVersion.WithKind("SelfSubjectAccessReview"), meta.RESTScopeRoot)
	c.Kube, err = client.NewWithWatch(config, client.Options{Scheme: scheme, Mapper: mapper, HTTPClient: httpClient})
	return c, err
}

// In returns a client for another namespace, which has read nothing yet. With an empty one, lists cover them all.
func (c *Client) In(namespace string) *Client {
	other := &Client{Options: c.Options, Kube: c.Kube, Server: c.Server, console: c.console, rest: c.rest}
	other.Namespace, other.v1alpha1, other.v1alpha2 = namespace, v1alpha1API{other}, v1alpha2API{other}
	return other
}

// Telling returns a client that has read nothing yet, and writes its own notes and progress to out.
func (c *Client) Telling(out *terminal.Console) *Client {
	other := c.In(c.Namespace)
	other.console = out
	return other
}

// warnings prints those of the server.
type warnings struct{ console *terminal.Console }

func (w warnings) HandleWarningHeaderWithContext(ctx context.Context, _ int, _, text string) {
	if ctx.Value(unasked{}) == nil {
		w.console.Notef("Warning: %s", text)
	}
}

// unasked marks the context of a request that is porchctl's own idea, whose warnings would only confuse.
type unasked struct{}

// Key is the key of an object in the client's namespace.
func (c *Client) Key(name string) client.ObjectKey {
	return client.ObjectKey{Namespace: c.Namespace, Name: name}
}

// deadline bounds one wait.
func (c *Client) deadline(ctx context.Context) (context.Context, context.CancelFunc) {
	if c.Timeout <= 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, c.Timeout, fmt.Errorf("timed out after %s (--timeout)", c.Timeout))
}
