// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package script

import (
	"encoding/json"
	"errors"

	starlarkjson "go.starlark.net/lib/json"
	"go.starlark.net/starlark"
	"sigs.k8s.io/kustomize/kyaml/openapi"
)

const (
	attrEnvironment  = "environment"
	attrOpenAPI      = "open_api"
	attrResourceList = "resource_list"
)

// scriptContext is the script's ctx. It is not a plain struct so that
// the Kubernetes schema, which is slow to load, waits until a script asks for it.
type scriptContext struct {
	resourceList, environment *starlark.Dict
	openAPI                   starlark.Value
}

var _ starlark.HasAttrs = (*scriptContext)(nil)

func (*scriptContext) String() string        { return "ctx" }
func (*scriptContext) Type() string          { return "struct" }
func (*scriptContext) Freeze()               {}
func (*scriptContext) Truth() starlark.Bool  { return true }
func (*scriptContext) Hash() (uint32, error) { return 0, errors.New("unhashable type: struct") }

func (*scriptContext) AttrNames() []string {
	return []string{attrEnvironment, attrOpenAPI, attrResourceList}
}

func (c *scriptContext) Attr(name string) (starlark.Value, error) {
	switch name {
	case attrResourceList:
		return c.resourceList, nil
	case attrEnvironment:
		return c.environment, nil
	case attrOpenAPI:
		var err error
		if c.openAPI == nil {
			c.openAPI, err = loadOpenAPI()
		}
		return c.openAPI, err
	default:
		return nil, nil
	}
}

func loadOpenAPI() (starlark.Value, error) {
	schema, err := json.Marshal(openapi.Schema())
	if err != nil {
		return nil, err
	}
	return starlark.Call(&starlark.Thread{}, starlarkjson.Module.Members["decode"], starlark.Tuple{
		starlark.String(schema),
	}, nil)
}
