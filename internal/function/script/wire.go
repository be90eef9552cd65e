// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package script

// The worker reads a request and then its items, and writes one reply for each item, all as gob.
// YAML would cost the worker several times the memory, and would lose which value came from where.

type request struct {
	Name, Source string
	Config       value
	Items        int
	// MaxNewValues is how many more values the output may have than the input. A script can list
	// one dict a million times at no cost to itself, and the reader would pay for each.
	MaxNewValues int
}

type reply struct {
	Item    value
	Failure string
}

type kind uint8

const (
	kindNull kind = iota
	kindBool
	kindInt
	kindFloat
	kindString
	kindList
	kindMap
)

// value is a YAML value without its formatting.
type value struct {
	Kind kind
	// Origin numbers the lists and maps of the input from 1. It is 0 for one that the script made.
	Origin int32
	// Text is a scalar in the form that strconv writes.
	Text string
	// Items are a list's elements, or a map's keys and values in turn.
	Items []value
}

// scalar is the comparable part of a value.
type scalar struct {
	kind kind
	text string
}

func (v value) scalar() scalar { return scalar{v.Kind, v.Text} }

func (v value) isCollection() bool { return v.Kind == kindList || v.Kind == kindMap }
