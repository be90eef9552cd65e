// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package modules has what a Starlark script may load. Nothing here reaches a file or the network.
package modules

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"go.starlark.net/lib/json"
	"go.starlark.net/lib/math"
	"go.starlark.net/lib/time"
	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
)

var available = map[string]starlark.StringDict{
	"krmfn.star":           krmfnMembers(),
	"encoding/base64.star": members(map[string]function{"encode": base64Encode, "decode": base64Decode}),
	"encoding/csv.star":    members(map[string]function{"read_all": csvReadAll, "write_all": csvWriteAll}),
	"encoding/json.star":   json.Module.Members,
	"encoding/yaml.star":   members(map[string]function{"dumps": yamlDumps, "loads": yamlLoads}),
	"hash.star":            hashMembers(),
	"math.star":            math.Module.Members,
	"re.star":              reMembers(),
	"time.star":            time.Module.Members,
}

// Load is a Starlark thread's Load. Each file defines one symbol, named like itself.
func Load(_ *starlark.Thread, file string) (starlark.StringDict, error) {
	found, ok := available[file]
	if !ok {
		return nil, fmt.Errorf("the module %q is not available: use one of %s",
			file, strings.Join(slices.Sorted(maps.Keys(available)), ", "))
	}
	name := strings.TrimSuffix(path.Base(file), ".star")
	return starlark.StringDict{name: &starlarkstruct.Module{Name: name, Members: found}}, nil
}

// call is one call of a module's function.
type call struct {
	name   string
	args   starlark.Tuple
	kwargs []starlark.Tuple
}

// unpack takes names and pointers in turn, as starlark.UnpackArgs does.
func (c call) unpack(pairs ...any) error {
	return starlark.UnpackArgs(c.name, c.args, c.kwargs, pairs...)
}

type function func(call) (starlark.Value, error)

func members(functions map[string]function) starlark.StringDict {
	builtins := starlark.StringDict{}
	for name, f := range functions {
		builtins[name] = starlark.NewBuiltin(name,
			func(
				_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple,
			) (starlark.Value, error) {
				return f(call{name: name, args: args, kwargs: kwargs})
			})
	}
	return builtins
}

func tupleOf(texts []string) starlark.Tuple {
	tuple := make(starlark.Tuple, len(texts))
	for i, text := range texts {
		tuple[i] = starlark.String(text)
	}
	return tuple
}
