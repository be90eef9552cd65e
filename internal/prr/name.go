// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package prr

import (
	"fmt"
	"slices"
	"strings"
)

const (
	optionFile     = "file"
	optionPathOnly = "path-only"
	optionPartial  = "partial"
)

// nameOptions follow a "?" in the object's name.
type nameOptions struct {
	// files is nil for all of them.
	files    []string
	pathOnly bool
	partial  bool
}

// parseName does not use net/url: the options were decoded with the path, so "+" and ";" are plain characters.
func parseName(full string, accepted ...string) (string, nameOptions, error) {
	name, query, _ := strings.Cut(full, "?")
	var options nameOptions
	var seen []string
	for pair := range strings.FieldsFuncSeq(query, func(r rune) bool { return r == '&' }) {
		key, value, _ := strings.Cut(pair, "=")
		switch {
		case !slices.Contains(accepted, key):
			return "", options, fmt.Errorf("unknown option %q in the name; this request takes %s", key,
				strings.Join(accepted, " and "))
		case key == optionFile:
			path, err := unescapePath(value)
			if err != nil {
				return "", options, err
			}
			options.files = append(options.files, path)
		case slices.Contains(seen, key):
			return "", options, fmt.Errorf("option %q is given twice", key)
		default:
			on, err := parseSwitch(key, value)
			if err != nil {
				return "", options, err
			}
			options.partial = options.partial || (on && key == optionPartial)
			options.pathOnly = options.pathOnly || (on && key == optionPathOnly)
			seen = append(seen, key)
		}
	}
	return name, options, nil
}

// parseSwitch refuses a typing mistake, because reading partial as off would delete files.
func parseSwitch(key, value string) (bool, error) {
	switch strings.ToLower(value) {
	case "", "true", "yes", "1":
		return true, nil
	case "false", "no", "0":
		return false, nil
	}
	return false, fmt.Errorf("option %q must be true or false, not %q", key, value)
}

// unescapePath reads ":" as "/", which a name cannot hold.
func unescapePath(value string) (string, error) {
	var path strings.Builder
	for i := 0; i < len(value); i++ {
		switch char := value[i]; {
		case char == ':':
			path.WriteByte('/')
		case char != '\\':
			path.WriteByte(char)
		case i+1 < len(value) && (value[i+1] == ':' || value[i+1] == '\\'):
			i++
			path.WriteByte(value[i])
		default:
			return "", fmt.Errorf(
				`bad escape in file %q: write ":" for a slash, "\:" for a colon and "\\" for a backslash`, value)
		}
	}
	if value == "" {
		return "", fmt.Errorf("option %q needs a path", optionFile)
	}
	return path.String(), nil
}
