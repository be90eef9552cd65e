// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package function

import (
	"cmp"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// Image is an image reference in its parts.
type Image struct {
	Name, Tag, Digest string
	// stepTag says that Tag is a step's own field, which alone may be a semver constraint.
	stepTag bool
}

// ParseImage splits a reference, and checks nothing.
func ParseImage(reference string) Image {
	var image Image
	image.Name, image.Digest, _ = strings.Cut(reference, "@")
	// A colon before the last slash belongs to the registry's port.
	if colon := strings.LastIndex(image.Name, ":"); colon > strings.LastIndex(image.Name, "/") {
		image.Name, image.Tag = image.Name[:colon], image.Name[colon+1:]
	}
	return image
}

// StepImage returns the image that a step means by its image and tag.
func StepImage(reference, tag, defaultPrefix string) Image {
	image := ParseImage(reference)
	if !strings.Contains(image.Name, "/") {
		image.Name = strings.TrimSuffix(defaultPrefix, "/") + "/" + image.Name
	}
	if tag != "" {
		image.Tag, image.Digest, image.stepTag = tag, "", true
	}
	if image.Digest == "" {
		image.Tag = cmp.Or(image.Tag, "latest")
	}
	return image
}

func (i Image) String() string {
	text := i.Name
	if i.Tag != "" {
		text += ":" + i.Tag
	}
	if i.Digest != "" {
		text += "@" + i.Digest
	}
	return text
}

// At returns the image with a literal tag.
func (i Image) At(tag string) Image { return Image{Name: i.Name, Tag: tag} }

// Constraint returns nil if the tag is a version or plain text.
func (i Image) Constraint() *semver.Constraints {
	if _, err := semver.NewVersion(i.Tag); err == nil || !i.stepTag {
		return nil
	}
	constraint, err := semver.NewConstraint(i.Tag)
	if err != nil {
		return nil
	}
	return constraint
}

// HighestTag returns the tag of the highest version that fits, or nothing. Tags of signatures and of single commits
// don't count, and of v1 and v1.0.0 the fuller one wins.
func HighestTag(constraint *semver.Constraints, tags []string) (best string) {
	var highest *semver.Version
	for _, tag := range tags {
		version, err := semver.NewVersion(tag)
		if err != nil || strings.Contains(tag, "-git-") || !constraint.Check(version) {
			continue
		}
		if highest == nil || cmp.Or(version.Compare(highest), len(tag)-len(best)) > 0 {
			best, highest = tag, version
		}
	}
	return best
}
