// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package modules

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"go.starlark.net/starlark"
	// Version 2 reads YAML 1.1 and sorts keys, as the catalog's function does: the text must come out the same.
	"go.yaml.in/yaml/v2"
)

const maxYAMLDepth = 200

func yamlLoads(c call) (starlark.Value, error) {
	var source string
	if err := c.unpack("source", &source); err != nil {
		return nil, err
	}
	var parsed any
	if err := yaml.Unmarshal([]byte(source), &parsed); err != nil {
		return nil, err
	}
	return fromGo(parsed)
}

func yamlDumps(c call) (starlark.Value, error) {
	var source starlark.Value
	if err := c.unpack("source", &source); err != nil {
		return nil, err
	}
	plain, err := toGo(source, 0)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.name, err)
	}
	text, err := yaml.Marshal(plain)
	return starlark.String(text), err
}

func fromGo(v any) (starlark.Value, error) {
	switch v := v.(type) {
	case nil:
		return starlark.None, nil
	case bool:
		return starlark.Bool(v), nil
	case int:
		return starlark.MakeInt(v), nil
	case int64:
		return starlark.MakeInt64(v), nil
	case uint64:
		return starlark.MakeUint64(v), nil
	case float64:
		return starlark.Float(v), nil
	case string:
		return starlark.String(v), nil
	case time.Time:
		return starlark.String(v.Format(time.RFC3339Nano)), nil
	case []any:
		return listFromGo(v)
	case map[any]any:
		return dictFromGo(v)
	default:
		return nil, fmt.Errorf("YAML holds a %T, which Starlark has no type for", v)
	}
}

func listFromGo(list []any) (starlark.Value, error) {
	elements := make([]starlark.Value, len(list))
	for i, element := range list {
		var err error
		if elements[i], err = fromGo(element); err != nil {
			return nil, err
		}
	}
	return starlark.NewList(elements), nil
}

func dictFromGo(entries map[any]any) (starlark.Value, error) {
	dict := starlark.NewDict(len(entries))
	byText := func(a, b any) int { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)) }
	for _, k := range slices.SortedFunc(maps.Keys(entries), byText) {
		key, keyErr := fromGo(k)
		entry, entryErr := fromGo(entries[k])
		if err := cmp.Or(keyErr, entryErr); err != nil {
			return nil, err
		}
		if err := dict.SetKey(key, entry); err != nil {
			return nil, err
		}
	}
	return dict, nil
}

func toGo(v starlark.Value, depth int) (any, error) {
	if depth > maxYAMLDepth {
		return nil, errors.New("the value is nested too deeply, or contains itself")
	}
	switch v := v.(type) {
	case starlark.NoneType:
		return nil, nil
	case starlark.Bool:
		return bool(v), nil
	case starlark.Int:
		if n, ok := v.Int64(); ok {
			return n, nil
		}
		return float64(v.Float()), nil
	case starlark.Float:
		return float64(v), nil
	case starlark.String:
		return string(v), nil
	case *starlark.Dict:
		return dictToGo(v, depth)
	case starlark.Sequence:
		list := []any{}
		for element := range starlark.Elements(v) {
			plain, err := toGo(element, depth+1)
			if err != nil {
				return nil, err
			}
			list = append(list, plain)
		}
		return list, nil
	default:
		return nil, fmt.Errorf("YAML cannot hold a value of type %s", v.Type())
	}
}

func dictToGo(dict *starlark.Dict, depth int) (any, error) {
	entries := make(map[any]any, dict.Len())
	for k, v := range dict.Entries() {
		if _, isSequence := k.(starlark.Sequence); isSequence {
			return nil, fmt.Errorf("YAML cannot have a key of type %s", k.Type())
		}
		key, keyErr := toGo(k, depth+1)
		entry, entryErr := toGo(v, depth+1)
		if err := cmp.Or(keyErr, entryErr); err != nil {
			return nil, err
		}
		entries[key] = entry
	}
	return entries, nil
}
