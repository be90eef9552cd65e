// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package evaluator

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/health"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/function/evaluator/evaluatorpb"
	"github.com/porch-operator/porch/internal/function/resourcelist"
)

const (
	serviceName = "evaluator.FunctionEvaluator"
	methodName  = "EvaluateFunction"
	// envelopeBytes is room for all of a message but its ResourceList.
	envelopeBytes = 1 << 20
	// maxStatusRunes bounds an error, which travels in a header.
	maxStatusRunes = 4096
)

// ErrBadRequest means that the caller is at fault.
var ErrBadRequest = errors.New("bad request")

// ServerOptions configure a server.
type ServerOptions struct {
	Credentials credentials.TransportCredentials
	// MaxBytes bounds a ResourceList.
	MaxBytes           int
	DefaultImagePrefix string
}

// NewServer returns a server of the evaluator and of grpc.health.v1.
func NewServer(evaluator Evaluator, options ServerOptions) *grpc.Server {
	server := NewHealthServer(grpc.Creds(options.Credentials), grpc.MaxRecvMsgSize(options.MaxBytes+envelopeBytes))
	handle := func(_ any, ctx context.Context, decode func(any) error, _ grpc.UnaryServerInterceptor) (any, error) {
		request := &evaluatorpb.EvaluateFunctionRequest{}
		if err := decode(request); err != nil {
			return nil, err
		}
		response, err := evaluator.Evaluate(ctx, Request{
			Image:        function.StepImage(request.Image, request.Tag, options.DefaultImagePrefix),
			ResourceList: request.ResourceList,
			Tenant:       request.Tenant,
			ExecPath:     request.ExecPath,
			SkipBuiltins: request.SkipBuiltins,
			Timeout:      time.Duration(request.TimeoutMillis) * time.Millisecond,
		})
		return reply(request, response, err)
	}
	server.RegisterService(&grpc.ServiceDesc{
		ServiceName: serviceName,
		Methods:     []grpc.MethodDesc{{MethodName: methodName, Handler: handle}},
	}, nil)
	return server
}

// NewHealthServer returns a server of grpc.health.v1 alone.
func NewHealthServer(options ...grpc.ServerOption) *grpc.Server {
	server, checks := grpc.NewServer(options...), health.NewServer()
	checks.SetServingStatus(serviceName, healthpb.HealthCheckResponse_SERVING)
	healthpb.RegisterHealthServer(server, checks)
	return server
}

func reply(
	request *evaluatorpb.EvaluateFunctionRequest, response Response, err error,
) (*evaluatorpb.EvaluateFunctionResponse, error) {
	message := &evaluatorpb.EvaluateFunctionResponse{ResourceList: response.ResourceList, Log: response.Log}
	switch {
	case errors.Is(err, function.ErrUnknownImage):
		return nil, statusError(codes.NotFound, err)
	case errors.Is(err, ErrBadRequest):
		return nil, statusError(codes.InvalidArgument, err)
	case function.IsUnavailable(err):
		return nil, statusError(codes.Unavailable, err)
	case request.ReportFailure:
		message.Image, message.ExitCode = response.Image, int32(response.ExitCode)
		if err != nil {
			message.Error = strings.ToValidUTF8(err.Error(), "?")
		}
		return message, nil
	case err == nil && response.ExitCode != 0:
		// A function that failed need not have written a list.
		list, _ := resourcelist.Decode(response.ResourceList)
		err = resourcelist.Failure(response.ExitCode, list.Results, string(response.Log))
	}
	if err != nil {
		return nil, statusError(codes.Internal, fmt.Errorf("function %q: %w", request.Image, err))
	}
	return message, nil
}

func statusError(code codes.Code, err error) error {
	return status.Errorf(code, "%.*s", maxStatusRunes, err.Error())
}
