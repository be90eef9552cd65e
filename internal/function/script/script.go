// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package script runs a package's Starlark script in a worker.
package script

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/subprocess"
)

// bytesPerValue is about what one value of the output costs the process that reads it.
const bytesPerValue = 256

// Script is a program and the function config that it came in.
type Script struct {
	// Name stands for the file name in error messages.
	Name   string
	Source string
	Config *yaml.Node
}

// Outcome is what a script did.
type Outcome struct {
	Items   []*yaml.Node
	Printed string
	// Failure is the script's error, with its line. There are no Items then.
	Failure string
}

// Run returns an error if the worker could not run the script to its end. It does not change the items.
func (s Script) Run(ctx context.Context, pool *subprocess.Pool, items []*yaml.Node) (Outcome, error) {
	var known originals
	var input bytes.Buffer
	if err := s.writeRequest(&input, &known, items, pool.MemoryBytes()); err != nil {
		return Outcome{}, fmt.Errorf("preparing the script's input: %w", err)
	}
	result, err := pool.Run(ctx, JobName, &input)
	outcome := Outcome{Printed: result.Log}
	if err != nil {
		return outcome, err
	}

	for decoder := gob.NewDecoder(bytes.NewReader(result.Output)); ; {
		var next reply
		switch err := decoder.Decode(&next); {
		case errors.Is(err, io.EOF):
			return outcome, nil
		case err != nil:
			return Outcome{Printed: result.Log}, fmt.Errorf("reading the script's output: %w", err)
		case next.Failure != "":
			return Outcome{Printed: result.Log, Failure: next.Failure}, nil
		}
		outcome.Items = append(outcome.Items, known.restore(next.Item, nil))
	}
}

func (s Script) writeRequest(w io.Writer, known *originals, items []*yaml.Node, memoryBytes int64) error {
	encoder := gob.NewEncoder(w)
	header := request{
		Name: s.Name, Source: s.Source, Config: known.flatten(s.Config),
		Items: len(items), MaxNewValues: int(memoryBytes / bytesPerValue),
	}
	if err := encoder.Encode(header); err != nil {
		return err
	}
	for _, item := range items {
		if err := encoder.Encode(known.flatten(item)); err != nil {
			return err
		}
	}
	return nil
}
