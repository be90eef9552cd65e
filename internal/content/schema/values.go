// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package schema

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content/finding"
	"github.com/porch-operator/porch/internal/yamldoc"
)

const keyStatus = "status"

// step is a key, or else a position in a list. A path becomes text only for a finding.
type step struct {
	key   *yaml.Node
	index int
}

func (c *checker) invalid(message string) {
	var field strings.Builder
	for _, at := range c.path {
		if at.key == nil {
			fmt.Fprintf(&field, "[%d]", at.index)
		} else {
			field.WriteString("." + at.key.Value)
		}
	}
	c.report(finding.InvalidResource, strings.TrimPrefix(field.String(), "."), message)
}

func (c *checker) enter(at step) { c.path = append(c.path, at) }
func (c *checker) leave()        { c.path = c.path[:len(c.path)-1] }

func (c *checker) checkValue(n *yaml.Node, s *Schema) {
	if c.full || s.typ == Any || yamldoc.IsNull(n) {
		return
	}
	switch actual := TypeOf(n); {
	case !s.typ.Takes(actual):
		c.invalid(mismatch(s.typ, actual))
	case actual == Object:
		c.checkObject(n, s)
	case actual == List:
		for i, element := range n.Content {
			c.enter(step{index: i})
			c.checkValue(element, s.others)
			c.leave()
		}
	case actual == String && !s.typ.parses(n):
		c.invalid(fmt.Sprintf("the value must be %s", s.typ))
	}
}

func (c *checker) checkObject(n *yaml.Node, s *Schema) {
	for i := 0; i+1 < len(n.Content); i += 2 {
		c.enter(step{key: n.Content[i]})
		if child := s.Child(n.Content[i].Value); child != nil {
			c.checkValue(n.Content[i+1], child)
		} else {
			c.invalid("there is no such field; correct its spelling or its indentation, or remove it")
		}
		c.leave()
	}
	// A status is the cluster's to fill in.
	if c.deployment && len(s.required) > 0 && (len(c.path) == 0 || c.path[0].key.Value != keyStatus) {
		c.checkRequired(n, s.required)
	}
}

func (c *checker) checkRequired(n *yaml.Node, required []string) {
	present := make([]bool, len(required))
	for key, value := range yamldoc.Fields(n) {
		if i, found := slices.BinarySearch(required, key.Value); found {
			present[i] = !yamldoc.IsNull(value)
		}
	}
	for i, name := range required {
		if !present[i] && (len(c.path) > 0 || name != keyStatus) {
			c.enter(step{key: &yaml.Node{Value: name}})
			c.invalid("this field is required; add it")
			c.leave()
		}
	}
}

func mismatch(wanted, actual Type) string {
	message := fmt.Sprintf("the value must be %s, and is %s", wanted, actual)
	switch {
	case actual == Object || actual == List:
	case wanted.Takes(String):
		message += "; put it in quotes"
	case actual == String && slices.Contains([]Type{Integer, Number, Boolean}, wanted):
		message += "; write one without quotes"
	}
	return message
}

// No real quantity is this long or has such an exponent, and the parser would take minutes over some that do.
const maxQuantityBytes = 64

var hugeExponent = regexp.MustCompile(`[eE][-+]?[0-9]{4}`)

// parses reports whether a string has the form that its type asks for.
func (t Type) parses(n *yaml.Node) bool {
	var err error
	switch {
	case t == Bytes:
		_, err = base64.StdEncoding.DecodeString(n.Value)
	case t == Quantity && (len(n.Value) > maxQuantityBytes || hugeExponent.MatchString(n.Value)):
		return false
	case t == Quantity:
		_, err = resource.ParseQuantity(strings.TrimSpace(n.Value))
	}
	return err == nil
}
