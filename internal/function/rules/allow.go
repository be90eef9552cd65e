// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rules

import (
	"fmt"
	"path"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/porch-operator/porch/internal/function"
)

// AllowList holds patterns of the images that may run in pods. An empty one allows all.
type AllowList []function.Image

// ParseAllowList reads patterns between commas or spaces. Each is a glob of a name, and may have a glob of a tag, or
// a digest.
func ParseAllowList(text, defaultPrefix string) (AllowList, error) {
	var list AllowList
	for pattern := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		if !doublestar.ValidatePattern(pattern) {
			return nil, fmt.Errorf("%q is not a valid pattern", pattern)
		}
		allowed := function.ParseImage(pattern)
		if allowed.Name != "**" {
			allowed.Name = function.StepImage(allowed.Name, "", defaultPrefix).Name
		}
		list = append(list, allowed)
	}
	return list, nil
}

// Check says why an image may not run.
func (l AllowList) Check(image function.Image) error {
	for _, allowed := range l {
		if matches(allowed, image) {
			return nil
		}
	}
	if len(l) == 0 {
		return nil
	}
	return fmt.Errorf("the image %s is not allowed; the operator lists those that are in --allowed-function-images",
		image)
}

func matches(allowed, image function.Image) bool {
	// A registry might follow ".." out of the path that is allowed.
	if path.Clean(image.Name) != image.Name || !doublestar.MatchUnvalidated(allowed.Name, image.Name) {
		return false
	}
	switch {
	case allowed.Digest != "":
		return allowed.Digest == image.Digest
	case allowed.Tag == "" || allowed.Tag == AnyTag:
		return true
	}
	// Beside a digest a tag is only a remark, and a constraint may pick any.
	return image.Digest == "" && image.Constraint() == nil && doublestar.MatchUnvalidated(allowed.Tag, image.Tag)
}
