// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package modules

import "go.starlark.net/starlark"

func krmfnMembers() starlark.StringDict {
	return members(map[string]function{
		"match_gvk":       matchGVK,
		"match_name":      matchMetadata("name"),
		"match_namespace": matchMetadata("namespace"),
	})
}

func matchGVK(c call) (starlark.Value, error) {
	var resource *starlark.Dict
	var apiVersion, kind string
	if err := c.unpack("resource", &resource, "apiVersion", &apiVersion, "kind", &kind); err != nil {
		return nil, err
	}
	return starlark.Bool(textAt(resource, "apiVersion") == apiVersion && textAt(resource, "kind") == kind), nil
}

func matchMetadata(key string) function {
	return func(c call) (starlark.Value, error) {
		var resource *starlark.Dict
		var want string
		if err := c.unpack("resource", &resource, key, &want); err != nil {
			return nil, err
		}
		return starlark.Bool(textAt(resource, "metadata", key) == want), nil
	}
}

// textAt is the string at a path of keys, or "".
func textAt(v starlark.Value, keys ...string) string {
	for _, key := range keys {
		dict, ok := v.(*starlark.Dict)
		if !ok {
			return ""
		}
		// Get fails only for a key that cannot be hashed.
		v, _, _ = dict.Get(starlark.String(key))
	}
	text, _ := starlark.AsString(v)
	return text
}
