// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package script

import (
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"unicode/utf8"

	"go.starlark.net/starlark"
)

const (
	maxDepth = 200
	maxWords = 1 << 14
)

var (
	errTooDeep  = fmt.Errorf("a value is nested more than %d deep, or contains itself", maxDepth)
	errTooLarge = errors.New(
		"the script's output is too large: it adds more values than --function-memory-bytes allows")
)

// converter turns values into Starlark's and back.
type converter struct {
	origins map[starlark.Value]int32
	// words are shared between resources, which mostly repeat the same few keys and values.
	words map[string]starlark.Value
	// allowance is how many more values may go out. Each that comes in adds one.
	allowance int
}

func newConverter(maxNewValues int) *converter {
	return &converter{origins: map[starlark.Value]int32{}, words: map[string]starlark.Value{}, allowance: maxNewValues}
}

func (c *converter) in(v value) (starlark.Value, error) {
	c.allowance++
	switch v.Kind {
	case kindNull:
		return starlark.None, nil
	case kindBool:
		return starlark.Bool(v.Text == "true"), nil
	case kindInt:
		n, _ := new(big.Int).SetString(v.Text, 10)
		return starlark.MakeBigInt(n), nil
	case kindFloat:
		f, err := strconv.ParseFloat(v.Text, 64)
		return starlark.Float(f), err
	case kindString:
		return c.word(v.Text), nil
	}

	items := make([]starlark.Value, len(v.Items))
	for i, item := range v.Items {
		var err error
		if items[i], err = c.in(item); err != nil {
			return nil, err
		}
	}
	if v.Kind == kindList {
		list := starlark.NewList(items)
		c.origins[list] = v.Origin
		return list, nil
	}
	dict := starlark.NewDict(len(items) / 2)
	for i := 0; i < len(items); i += 2 {
		if err := dict.SetKey(items[i], items[i+1]); err != nil {
			return nil, fmt.Errorf("a resource has a key that Starlark cannot use: %w", err)
		}
	}
	c.origins[dict] = v.Origin
	return dict, nil
}

func (c *converter) word(text string) starlark.Value {
	word, ok := c.words[text]
	if !ok {
		if word = starlark.String(text); len(c.words) < maxWords {
			c.words[text] = word
		}
	}
	return word
}

func (c *converter) out(v starlark.Value, depth int) (value, error) {
	if c.allowance--; c.allowance < 0 {
		return value{}, errTooLarge
	}
	if depth > maxDepth {
		return value{}, errTooDeep
	}
	switch v := v.(type) {
	case starlark.NoneType:
		return value{Kind: kindNull}, nil
	case starlark.Bool:
		return value{Kind: kindBool, Text: strconv.FormatBool(bool(v))}, nil
	case starlark.Int:
		return value{Kind: kindInt, Text: v.String()}, nil
	case starlark.Float:
		return floatValue(float64(v)), nil
	case starlark.String:
		if !utf8.ValidString(string(v)) {
			return value{}, errors.New("a string is not valid UTF-8")
		}
		return value{Kind: kindString, Text: string(v)}, nil
	case *starlark.Dict:
		return c.outEntries(v, depth)
	case *starlark.List:
		return c.outElements(v, c.origins[v], depth)
	case starlark.Sequence:
		return c.outElements(v, 0, depth)
	default:
		return value{}, fmt.Errorf("a resource cannot hold a value of type %s", v.Type())
	}
}

func (c *converter) outEntries(dict *starlark.Dict, depth int) (value, error) {
	flat := value{Kind: kindMap, Origin: c.origins[dict], Items: make([]value, 0, 2*dict.Len())}
	for k, v := range dict.Entries() {
		key, err := c.out(k, depth+1)
		if err != nil {
			return value{}, err
		}
		if key.isCollection() {
			return value{}, fmt.Errorf("a resource cannot have a key of type %s", k.Type())
		}
		entry, err := c.out(v, depth+1)
		if err != nil {
			return value{}, err
		}
		flat.Items = append(flat.Items, key, entry)
	}
	return flat, nil
}

func (c *converter) outElements(list starlark.Iterable, origin int32, depth int) (value, error) {
	flat := value{Kind: kindList, Origin: origin}
	for v := range starlark.Elements(list) {
		element, err := c.out(v, depth+1)
		if err != nil {
			return value{}, err
		}
		flat.Items = append(flat.Items, element)
	}
	return flat, nil
}
