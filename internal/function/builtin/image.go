// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package builtin

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/yamldoc"
)

var imageFields = below(ownPodSpecs,
	"containers/image", "initContainers/image", "ephemeralContainers/image", "volumes/image/reference")

type imageChange struct {
	Name    string `yaml:"name"`
	NewName string `yaml:"newName"`
	NewTag  string `yaml:"newTag"`
	Digest  string `yaml:"digest"`
}

func setImage(_ context.Context, in *invocation) error {
	var config struct {
		Image  imageChange `yaml:"image"`
		Fields []fieldSpec `yaml:"additionalImageFields"`
	}
	if err := in.decodeConfig(&config, &config.Image, "SetImage"); err != nil {
		return err
	}
	change := config.Image
	if change.Name == "" {
		return errors.New("the config must give the name of the image to change")
	}
	if cmp.Or(change.NewName, change.NewTag, change.Digest) == "" {
		return errors.New("the config must give at least one of newName, newTag and digest")
	}

	// A field that is not there holds no image to match.
	specs := slices.Concat(imageFields, creating(config.Fields, false))
	count := 0
	for _, item := range in.items {
		fields, err := findFields(item, specs)
		if err != nil {
			return err
		}
		for _, image := range fields {
			old := yamldoc.Text(image.value)
			if updated := change.apply(old); updated != old {
				if err := in.growth.add(len(updated)); err != nil {
					return err
				}
				yamldoc.SetString(image.value, updated)
				count++
			}
		}
	}
	in.report(function.SeverityInfo, "summary: updated a total of %d image(s)", count)
	return nil
}

// apply returns the new reference, or the old one if it is of another image.
func (c imageChange) apply(image string) string {
	ref := function.ParseImage(image)
	if ref.Name != c.Name && image != c.Name {
		return image
	}
	ref.Name = cmp.Or(c.NewName, ref.Name)
	switch {
	case c.Digest != "":
		ref.Tag, ref.Digest = "", c.Digest
	case c.NewTag != "":
		ref.Tag, ref.Digest = c.NewTag, ""
	}
	return ref.String()
}
