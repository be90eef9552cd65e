// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package builtin

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
)

const annotationsPath = "metadata/annotations"

var annotationFields = creating(append([]fieldSpec{{Path: annotationsPath}}, below(templates, annotationsPath)...),
	true)

func setAnnotations(_ context.Context, in *invocation) error {
	var config struct {
		Annotations map[string]string `yaml:"annotations"`
		Fields      []fieldSpec       `yaml:"additionalAnnotationFields"`
	}
	if err := in.decodeConfig(&config, &config.Annotations, "SetAnnotations", "SetAnnotationConfig"); err != nil {
		return err
	}
	if len(config.Annotations) == 0 {
		return errors.New("the config has no annotations to set")
	}
	listed, err := json.Marshal(config.Annotations)
	if err != nil {
		return err
	}
	message := "set annotations: " + string(listed)

	specs := slices.Concat(annotationFields, config.Fields)
	for _, item := range in.items {
		fields, err := in.setEntries(item, specs, config.Annotations)
		if err != nil {
			return err
		}
		for _, written := range fields {
			in.reportField(item, written.path, message)
		}
	}
	return nil
}
