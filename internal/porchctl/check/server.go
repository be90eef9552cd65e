// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package check

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/rest"

	"github.com/porch-operator/porch/internal/version"
)

const (
	aggregatedAPI = "/apis/porch.kpt.dev/v1alpha1"
	revisionAPI   = "/apis/porch.kpt.dev/v1alpha2"
	configAPI     = "/apis/config.porch.kpt.dev/v1alpha1"
	setAPI        = "/apis/config.porch.kpt.dev/v1alpha2"

	// requestTimeout is above the ten seconds for which kube-apiserver waits for a webhook.
	requestTimeout = 15 * time.Second
	pageSize       = "500"
)

// server asks a cluster by path, since discovery is among the things that may be broken.
type server struct {
	rest *rest.RESTClient
	// header is that of the last answer. Requests go one at a time.
	header http.Header
}

type headerKeeper struct {
	http.RoundTripper
	into *http.Header
}

func (k headerKeeper) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := k.RoundTripper.RoundTrip(request)
	if err == nil {
		*k.into = response.Header
	}
	return response, err
}

func connect(config *rest.Config) (_ *server, err error) {
	s, scheme := &server{}, runtime.NewScheme()
	metav1.AddToGroupVersion(scheme, schema.GroupVersion{Version: "v1"})
	config = rest.CopyConfig(config)
	config.QPS, config.WarningHandlerWithContext = -1, rest.NoWarnings{}
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	if config.Timeout == 0 {
		config.Timeout = requestTimeout
	}
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return headerKeeper{next, &s.header} })
	s.rest, err = rest.UnversionedRESTClientFor(config)
	return s, err
}

func (s *server) get(path string) *rest.Request { return s.rest.Get().AbsPath(path).MaxRetries(0) }

func read[T any](ctx context.Context, request *rest.Request) (value T, _ error) {
	result := request.Do(ctx)
	if err := result.Error(); err != nil {
		return value, err
	}
	body, _ := result.Raw()
	return value, json.Unmarshal(body, &value)
}

func list[T any](ctx context.Context, s *server, path, selector string) (items []T, _ error) {
	type page struct {
		Metadata metav1.ListMeta
		Items    []T
	}
	for next := ""; ; {
		got, err := read[page](ctx,
			s.get(path).Param("labelSelector", selector).Param("limit", pageSize).Param("continue", next))
		if items, next = append(items, got.Items...), got.Metadata.Continue; err != nil || next == "" {
			return items, err
		}
	}
}

// in is the path of a resource in one namespace, or with an empty one in all.
func in(api, namespace, resource string) string {
	if namespace == "" {
		return api + "/" + resource
	}
	return api + "/namespaces/" + namespace + "/" + resource
}

// now is by the cluster's clock, which wrote the times that it is compared with.
func (s *server) now() time.Time {
	if at, err := http.ParseTime(s.header.Get("Date")); err == nil {
		return at
	}
	return time.Now()
}

// build is a release of Porch.
type build struct{ version, commit string }

var errNoVersion = errors.New("the server does not say its version, so it is an older release, or upstream Porch")

// build needs no role: every user may read an API's list of resources.
func (s *server) build(ctx context.Context) (build, error) {
	if err := s.get(aggregatedAPI).Do(ctx).Error(); err != nil {
		return build{}, err
	}
	found := build{s.header.Get(version.Header), s.header.Get(version.CommitHeader)}
	if found.version == "" {
		return found, errNoVersion
	}
	return found, nil
}
