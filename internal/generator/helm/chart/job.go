// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package chart reads and runs charts with the Helm SDK. A chart is its author's code, so all of that happens in a
// worker.
package chart

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"io"

	"github.com/porch-operator/porch/internal/subprocess"
)

const (
	renderJob = "helm-render"
	unpackJob = "helm-unpack"
	indexJob  = "helm-index"
)

// Jobs returns the worker's side of Render, Unpack and ReadIndex.
func Jobs() map[string]subprocess.Job {
	return map[string]subprocess.Job{renderJob: serve(render), unpackJob: serve(unpack), indexJob: serve(readIndex)}
}

// Fault is what is wrong with a chart or its values. Any other error means that the worker did not finish.
type Fault string

func (f Fault) Error() string { return string(f) }

type reply[T any] struct {
	Result T
	Fault  Fault
}

func serve[In, Out any](do func(In) (Out, error)) subprocess.Job {
	return func(input io.Reader, output, _ io.Writer) error {
		var request In
		if err := gob.NewDecoder(input).Decode(&request); err != nil {
			return err
		}
		result, err := do(request)
		if err != nil {
			return gob.NewEncoder(output).Encode(reply[Out]{Fault: Fault(err.Error())})
		}
		return gob.NewEncoder(output).Encode(reply[Out]{Result: result})
	}
}

func call[Out, In any](ctx context.Context, pool *subprocess.Pool, job string, request In) (Out, error) {
	var answer reply[Out]
	var input bytes.Buffer
	if err := gob.NewEncoder(&input).Encode(request); err != nil {
		return answer.Result, err
	}
	result, err := pool.Run(ctx, job, &input)
	if err != nil {
		return answer.Result, err
	}
	if err := gob.NewDecoder(bytes.NewReader(result.Output)).Decode(&answer); err != nil {
		return answer.Result, fmt.Errorf("reading the worker's reply: %w", err)
	}
	if answer.Fault != "" {
		return answer.Result, answer.Fault
	}
	return answer.Result, nil
}
