// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package builtin

import (
	"context"
	"errors"
	"slices"

	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/yamldoc"
)

const (
	labelsPath       = "metadata/labels"
	selectorPath     = "spec/selector"
	matchLabelsPath  = selectorPath + "/matchLabels"
	spreadLabelsPath = "spec/topologySpreadConstraints/labelSelector/matchLabels"
)

var (
	// labelFields get every label, in all versions.
	labelFields = creating(slices.Concat(
		[]fieldSpec{
			{Path: labelsPath},
			{Group: groupApps, Kind: kindStatefulSet, Path: "spec/volumeClaimTemplates[]/" + labelsPath},
		},
		ofKinds(matchLabelsPath, kindDeployment, kindReplicaSet, kindDaemonSet, kindStatefulSet),
	), true)

	// plainSelectors are maps of labels, with no matchLabels level.
	plainSelectors = creating([]fieldSpec{
		{Version: "v1", Kind: kindService, Path: selectorPath},
		{Version: "v1", Kind: kindReplicationController, Path: selectorPath},
	}, true)

	// optionalSelectors are never created.
	optionalSelectors = append([]fieldSpec{
		{Group: groupBatch, Kind: kindJob, Path: matchLabelsPath},
		{Group: groupBatch, Kind: kindCronJob, Path: jobTemplatePath + "/" + matchLabelsPath},
		{Group: groupPolicy, Kind: "PodDisruptionBudget", Path: matchLabelsPath},
	}, below([]fieldSpec{{Group: groupNetworking, Kind: "NetworkPolicy", Path: "spec"}},
		"podSelector/matchLabels", "ingress/from/podSelector/matchLabels", "egress/to/podSelector/matchLabels")...)

	spreadSelectors = below(podTemplates, spreadLabelsPath)

	affinityWorkloads = ofKinds(podTemplatePath, kindDeployment, kindStatefulSet)

	// commonLabelFields are those of kustomize's commonLabels.
	commonLabelFields = slices.Concat(
		labelFields, plainSelectors, optionalSelectors,
		creating(below(templates, labelsPath), true),
		below(affinityWorkloads, spreadLabelsPath),
		below(below(affinityWorkloads, "spec/affinity/podAffinity", "spec/affinity/podAntiAffinity"),
			"preferredDuringSchedulingIgnoredDuringExecution/podAffinityTerm/labelSelector/matchLabels",
			"requiredDuringSchedulingIgnoredDuringExecution/labelSelector/matchLabels"),
	)
)

type labelsConfig struct {
	Labels map[string]string `yaml:"labels"`
	Fields []fieldSpec       `yaml:"additionalLabelFields"`
}

// setCommonLabels is set-labels v0.1.
func setCommonLabels(_ context.Context, in *invocation) error {
	var config labelsConfig
	if err := in.decodeConfig(&config, &config.Labels, "SetLabels", "SetLabelConfig"); err != nil {
		return err
	}
	if len(config.Labels) == 0 {
		return errors.New("the config has no labels to set")
	}
	specs := slices.Concat(commonLabelFields, config.Fields)
	count := 0
	for _, item := range in.items {
		fields, err := in.setEntries(item, specs, config.Labels)
		if err != nil {
			return err
		}
		count += len(fields) * len(config.Labels)
	}
	in.report(function.SeverityInfo, "set %d labels in total", count)
	return nil
}

// setLabels is set-labels v0.2.
func setLabels(_ context.Context, in *invocation) error {
	var config labelsConfig
	if err := in.decodeConfig(&config, &config.Labels, "SetLabels"); err != nil {
		return err
	}
	if len(config.Fields) > 0 {
		in.report(function.SeverityWarning, "additionalLabelFields is ignored: only set-labels v0.1 reads it")
	}
	if len(config.Labels) == 0 {
		in.report(function.SeverityWarning, "the config has no labels to set")
		return nil
	}
	count := 0
	for _, item := range withoutLocal(in.items) {
		added, err := in.addLabels(item, config.Labels)
		if err != nil {
			return err
		}
		updated, err := updateSelectors(item, config.Labels)
		if err != nil {
			return err
		}
		count += added + updated
	}
	in.report(function.SeverityInfo, "set %d labels in total", count)
	return nil
}

// addLabels writes every label where it belongs, and returns how many it wrote.
func (in *invocation) addLabels(item resource, labels map[string]string) (int, error) {
	specs := slices.Clone(labelFields)
	// Other groups have a Service too, such as Knative's, and theirs has no selector.
	if item.groupKind().group == "" {
		specs = append(specs, plainSelectors...)
	}
	for _, template := range templates {
		present, err := findFields(item, []fieldSpec{template})
		if err != nil {
			return 0, err
		}
		if len(present) > 0 {
			specs = append(specs, fieldSpec{Path: template.Path + "/" + labelsPath, Create: true})
		}
	}
	fields, err := in.setEntries(item, specs, labels)
	return len(fields) * len(labels), err
}

// updateSelectors changes the labels that selectors already have. A new key would narrow what they select.
func updateSelectors(item resource, labels map[string]string) (int, error) {
	selectors, err := findFields(item, slices.Concat(optionalSelectors, spreadSelectors))
	count := 0
	for _, selector := range selectors {
		for key, value := range labels {
			if node := yamldoc.Get(selector.value, key); node != nil {
				yamldoc.SetString(node, value)
				count++
			}
		}
	}
	return count, err
}
