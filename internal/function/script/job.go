// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package script

import (
	"cmp"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/porch-operator/porch/internal/function/script/modules"
)

// JobName is the name under which a worker must serve Job.
const JobName = "starlark"

const (
	itemsKey = starlark.String("items")

	maxFailureBytes = 8 << 10
	maxFrames       = 10
)

var dialect = &syntax.FileOptions{Set: true, While: true, TopLevelControl: true, GlobalReassign: true, Recursion: true}

// Job runs in the worker.
func Job(input io.Reader, output, log io.Writer) error {
	decoder, encoder := gob.NewDecoder(input), gob.NewEncoder(output)
	var header request
	if err := decoder.Decode(&header); err != nil {
		return err
	}
	values := newConverter(header.MaxNewValues)
	resourceList, err := readResourceList(decoder, header, values)
	if err == nil {
		err = execute(header, resourceList, log)
	}
	if err == nil {
		err = writeItems(encoder, resourceList, values)
	}
	if err != nil {
		return encoder.Encode(reply{Failure: describe(err)})
	}
	return nil
}

func readResourceList(decoder *gob.Decoder, header request, values *converter) (*starlark.Dict, error) {
	config, err := values.in(header.Config)
	if err != nil {
		return nil, err
	}
	items := make([]starlark.Value, header.Items)
	for i := range items {
		var item value
		if err := decoder.Decode(&item); err != nil {
			return nil, err
		}
		if items[i], err = values.in(item); err != nil {
			return nil, err
		}
	}
	list := starlark.NewDict(4)
	return list, errors.Join(
		list.SetKey(starlark.String("apiVersion"), starlark.String("config.kubernetes.io/v1")),
		list.SetKey(starlark.String("kind"), starlark.String("ResourceList")),
		list.SetKey(itemsKey, starlark.NewList(items)),
		list.SetKey(starlark.String("functionConfig"), config),
	)
}

func execute(header request, resourceList *starlark.Dict, log io.Writer) error {
	thread := &starlark.Thread{
		Print: func(_ *starlark.Thread, message string) { _, _ = fmt.Fprintln(log, message) },
		Load:  modules.Load,
	}
	predeclared := starlark.StringDict{
		"ctx": &scriptContext{resourceList: resourceList, environment: starlark.NewDict(0)},
	}
	_, program, err := starlark.SourceProgramOptions(dialect, cmp.Or(header.Name, "source"),
		header.Source, predeclared.Has)
	if err != nil {
		return err
	}
	// Unlike ExecFile, Init does not go on to freeze the globals, which would walk every resource.
	_, err = program.Init(thread, predeclared)
	return err
}

func writeItems(encoder *gob.Encoder, resourceList *starlark.Dict, values *converter) error {
	found, _, err := resourceList.Get(itemsKey)
	if err != nil || found == starlark.None {
		return cmp.Or(err, errors.New(`ctx.resource_list["items"] is gone: set it to [] to delete every resource`))
	}
	items, ok := found.(starlark.Indexable)
	if !ok {
		return fmt.Errorf(`ctx.resource_list["items"] must be a list, not a %s`, found.Type())
	}
	for i := range items.Len() {
		item, err := values.out(items.Index(i), 0)
		if err == nil && item.Kind != kindMap {
			err = fmt.Errorf("a resource must be a dict, not a %s", items.Index(i).Type())
		}
		if err != nil {
			return fmt.Errorf(`ctx.resource_list["items"][%d]: %w`, i, err)
		}
		if err := encoder.Encode(reply{Item: item}); err != nil {
			return err
		}
	}
	return nil
}

// describe starts with the place of the error, and adds the calls that led there.
func describe(err error) string {
	text := err.Error()
	if failure, ok := errors.AsType[*starlark.EvalError](err); ok {
		var frames []string
		for i := range failure.CallStack {
			// Builtins have no line.
			if frame := failure.CallStack.At(i); frame.Pos.Line > 0 && len(frames) < maxFrames {
				frames = append(frames, frame.Pos.String())
			}
		}
		if len(frames) > 0 {
			frames[0] += ": " + failure.Msg
			text = strings.Join(frames, "\n  called from ")
		}
	}
	if len(text) > maxFailureBytes {
		text = text[:maxFailureBytes] + "..."
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
