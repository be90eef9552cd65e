// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package prr is the aggregated API server, which serves PackageRevisionResources from Git. It has no etcd.
package prr

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"sync/atomic"

	"go.opentelemetry.io/otel"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apiserver/pkg/endpoints/openapi"
	genericserver "k8s.io/apiserver/pkg/server"
	genericoptions "k8s.io/apiserver/pkg/server/options"
	"k8s.io/apiserver/pkg/util/compatibility"
	restclient "k8s.io/client-go/rest"
	"k8s.io/component-base/tracing"
	"sigs.k8s.io/controller-runtime/pkg/client"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/memory"
	"github.com/porch-operator/porch/internal/prr/generated"
	"github.com/porch-operator/porch/internal/revision/lookup"
)

// Options configure a Server.
type Options struct {
	BindAddress       net.IP
	Port              int
	CertFile, KeyFile string
	// Kubeconfig leads to the server that authenticates and authorizes. Empty means the pod's own cluster.
	Kubeconfig string
	// Cluster is where the admission policies and webhook configurations are read.
	Cluster *restclient.Config

	Client  client.Client
	Locator *lookup.Locator
	Engine  *engine.Engine
	Limits  content.Limits
	Budget  *memory.Budget
	// Extension may be nil.
	Extension Extension
}

// Server runs on every replica.
type Server struct {
	generic *genericserver.GenericAPIServer
	serving atomic.Bool
}

// NewServer opens the port. Requests wait until Start.
func NewServer(options Options) (*Server, error) {
	scheme, err := newScheme()
	if err != nil {
		return nil, err
	}
	codecs := serializer.NewCodecFactory(scheme)
	config, err := newConfig(options, scheme, codecs)
	if err != nil {
		return nil, err
	}
	policies, err := addAdmission(config, options.Cluster)
	if err != nil {
		return nil, err
	}
	generic, err := config.Complete(policies).New("porch", genericserver.NewEmptyDelegate())
	if err != nil {
		return nil, err
	}
	group := genericserver.NewDefaultAPIGroupInfo(porchv1alpha1.SchemeGroupVersion.Group, scheme,
		metav1.ParameterCodec, codecs)
	group.NegotiatedSerializer = textCodecs{codecs}
	contents := &storage{
		client: options.Client, locator: options.Locator, engine: options.Engine, extension: options.Extension,
	}
	resources := contents.reports()
	resources[resource.Resource] = contents
	if options.Extension != nil {
		maps.Copy(resources, options.Extension.Resources(&contents.busy))
	}
	group.VersionedResourcesStorageMap[porchv1alpha1.SchemeGroupVersion.Version] = resources
	server := &Server{generic: generic}
	started := func(ctx genericserver.PostStartHookContext) error {
		policies.Start(ctx.Done())
		policies.WaitForCacheSync(ctx.Done())
		server.serving.Store(true)
		return nil
	}
	return server, errors.Join(generic.InstallAPIGroup(&group), generic.AddPostStartHook("porch-serving", started))
}

// Start serves until the context ends.
func (s *Server) Start(ctx context.Context) error {
	return s.generic.PrepareRun().RunWithContext(ctx)
}

// Ready is a readiness check. The manager starts the server only once its caches are filled.
func (s *Server) Ready(*http.Request) error {
	if !s.serving.Load() {
		return errors.New("the aggregated API has not started, or cannot list the cluster's admission policies")
	}
	return nil
}

// NeedLeaderElection implements manager.LeaderElectionRunnable.
func (*Server) NeedLeaderElection() bool { return false }

func newConfig(options Options, scheme *runtime.Scheme, codecs serializer.CodecFactory) (*genericserver.Config, error) {
	config := genericserver.NewConfig(codecs)
	config.EffectiveVersion = compatibility.DefaultBuildEffectiveVersion()
	config.EnableProfiling = false
	config.BuildHandlerChainFunc = func(api http.Handler, config *genericserver.Config) http.Handler {
		return droppingStalled(handlerChain(withinBudget(compressingLists(api), options.Budget, codecs), config))
	}
	if provider, tracingOn := otel.GetTracerProvider().(tracing.TracerProvider); tracingOn {
		config.TracerProvider = provider
	}
	// Base64 and JSON's escapes make a body larger than its package, whose own limit gives the better message.
	config.MaxRequestBodyBytes = 2*options.Limits.Bytes + 4<<20
	config.JSONPatchMaxCopyBytes = options.Limits.Bytes

	namer := openapi.NewDefinitionNamer(scheme)
	config.OpenAPIConfig = genericserver.DefaultOpenAPIConfig(generated.GetOpenAPIDefinitions, namer)
	config.OpenAPIV3Config = genericserver.DefaultOpenAPIV3Config(generated.GetOpenAPIDefinitions, namer)
	config.OpenAPIConfig.Info.Title, config.OpenAPIV3Config.Info.Title = "Porch", "Porch"

	serving := genericoptions.NewSecureServingOptions().WithLoopback()
	serving.BindAddress, serving.BindPort = options.BindAddress, options.Port
	serving.ServerCert.CertKey = genericoptions.CertKey{CertFile: options.CertFile, KeyFile: options.KeyFile}
	if err := serving.ApplyTo(&config.SecureServing, &config.LoopbackClientConfig); err != nil {
		return nil, fmt.Errorf("serving the aggregated API: %w", err)
	}
	authentication := genericoptions.NewDelegatingAuthenticationOptions()
	authentication.RemoteKubeConfigFile = options.Kubeconfig
	if err := authentication.ApplyTo(&config.Authentication, config.SecureServing, config.OpenAPIConfig); err != nil {
		return nil, fmt.Errorf("delegating authentication: %w", err)
	}
	authorization := genericoptions.NewDelegatingAuthorizationOptions()
	authorization.RemoteKubeConfigFile = options.Kubeconfig
	// A new role binding should work at once, as it does for every other resource.
	authorization.DenyCacheTTL = 0
	if err := authorization.ApplyTo(&config.Authorization); err != nil {
		return nil, fmt.Errorf("delegating authorization: %w", err)
	}
	return config, nil
}

func newScheme() (*runtime.Scheme, error) {
	scheme := runtime.NewScheme()
	if err := porchv1alpha1.AddToScheme(scheme); err != nil {
		return nil, err
	}
	// There is one version, so it serves as the internal one too.
	internal := schema.GroupVersion{Group: resource.Group, Version: runtime.APIVersionInternal}
	scheme.AddKnownTypes(internal, &porchv1alpha1.PackageRevisionResources{},
		&porchv1alpha1.PackageRevisionResourcesList{},
		&porchv1alpha1.PackageRevision{}, &porchv1alpha1.PackageRevisionList{}, &porchv1alpha1.PorchPackage{},
		&porchv1alpha1.PorchPackageList{}, &porchv1alpha1.PackageRevisionLog{}, &porchv1alpha1.PackageRevisionCharts{})

	core := schema.GroupVersion{Version: "v1"}
	metav1.AddToGroupVersion(scheme, core)
	scheme.AddUnversionedTypes(core, &metav1.Status{}, &metav1.APIVersions{}, &metav1.APIGroupList{},
		&metav1.APIGroup{}, &metav1.APIResourceList{})

	// List checks the field selector itself, and has the better message.
	asGiven := func(label, value string) (string, string, error) { return label, value, nil }
	for _, name := range []string{kind, "PackageRevision", "PorchPackage"} {
		if err := scheme.AddFieldLabelConversionFunc(porchv1alpha1.SchemeGroupVersion.WithKind(name),
			asGiven); err != nil {
			return nil, err
		}
	}
	return scheme, nil
}

// textCodecs leaves out protobuf, which our types cannot be encoded in.
type textCodecs struct {
	serializer.CodecFactory
}

func (c textCodecs) SupportedMediaTypes() []runtime.SerializerInfo {
	var supported []runtime.SerializerInfo
	for _, info := range c.CodecFactory.SupportedMediaTypes() {
		if info.EncodesAsText {
			supported = append(supported, info)
		}
	}
	return supported
}
