// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package evaluator

import (
	"context"
	"errors"
	"fmt"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/function/evaluator/evaluatorpb"
)

// ErrUnreachable means that the connection failed or broke. The function may or may not have run.
var ErrUnreachable = errors.New("no answer")

// Client calls one server.
type Client struct {
	conn *grpc.ClientConn
}

// NewClient connects on the first call. maxBytes bounds a ResourceList.
func NewClient(address string, creds credentials.TransportCredentials, maxBytes int) (*Client, error) {
	conn, err := grpc.NewClient(address,
		grpc.WithTransportCredentials(creds),
		// A proxy that is set for Git remotes cannot reach into the cluster.
		grpc.WithNoProxy(),
		grpc.WithDisableServiceConfig(),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxBytes+envelopeBytes)),
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff: backoff.Config{
				BaseDelay: 50 * time.Millisecond, Multiplier: 1.5, Jitter: 0.2, MaxDelay: time.Second,
			},
			MinConnectTimeout: 10 * time.Second,
		}),
	)
	return &Client{conn: conn}, err
}

// Close ends the connection.
func (c *Client) Close() error { return c.conn.Close() }

// Check asks once whether the server answers, and says why not.
func (c *Client) Check(ctx context.Context) error {
	_, err := healthpb.NewHealthClient(c.conn).Check(ctx, &healthpb.HealthCheckRequest{})
	return c.plainError(err)
}

// Evaluate implements Evaluator.
func (c *Client) Evaluate(ctx context.Context, request Request) (Response, error) {
	message := &evaluatorpb.EvaluateFunctionRequest{
		ResourceList:  request.ResourceList,
		Image:         request.Image.String(),
		ExecPath:      request.ExecPath,
		Tenant:        request.Tenant,
		ReportFailure: true,
		SkipBuiltins:  request.SkipBuiltins,
		TimeoutMillis: request.Timeout.Milliseconds(),
	}
	if request.Image.Constraint() != nil {
		message.Image, message.Tag = request.Image.Name, request.Image.Tag
	}
	answer := &evaluatorpb.EvaluateFunctionResponse{}
	err := c.conn.Invoke(ctx, "/"+serviceName+"/"+methodName, message, answer)
	if status.Code(err) == codes.Internal {
		// This is all that upstream's servers say of a non-zero exit.
		return Response{ExitCode: 1, Log: []byte(status.Convert(err).Message())}, nil
	}
	response := Response{
		Image: answer.Image, ResourceList: answer.ResourceList, Log: answer.Log, ExitCode: int(answer.ExitCode),
	}
	if answer.Error != "" {
		return response, errors.New(answer.Error)
	}
	return response, c.plainError(err)
}

func (c *Client) plainError(err error) error {
	switch message := status.Convert(err).Message(); status.Code(err) {
	case codes.OK:
		return nil
	case codes.NotFound:
		return fmt.Errorf("%w: %s does not know it", function.ErrUnknownImage, c.conn.Target())
	case codes.Unavailable, codes.Canceled:
		return fmt.Errorf("%w from %s: %s", ErrUnreachable, c.conn.Target(), message)
	case codes.DeadlineExceeded:
		return fmt.Errorf("%w at %s: %s", context.DeadlineExceeded, c.conn.Target(), message)
	default:
		return fmt.Errorf("%s: %s", c.conn.Target(), message)
	}
}
