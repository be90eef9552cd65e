// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package main

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

const widget = "urn:alm:descriptor:com.tectonic.ui:"

var wordBoundary = regexp.MustCompile(`([a-z])([A-Z])`)

// describe takes all its words from the CRD's schema, and so from the comments in api/.
func describe(crd apiextensionsv1.CustomResourceDefinition) []olm.CRDDescription {
	descriptions := make([]olm.CRDDescription, len(crd.Spec.Versions))
	for i, version := range crd.Spec.Versions {
		schema := version.Schema.OpenAPIV3Schema
		description := olm.CRDDescription{
			Name:            crd.Name,
			Version:         version.Name,
			Kind:            crd.Spec.Names.Kind,
			DisplayName:     displayName(crd.Spec.Names.Kind),
			Description:     firstSentence(schema.Description),
			SpecDescriptors: specDescriptors("", schema.Properties["spec"]),
		}
		status := schema.Properties["status"].Properties
		for _, name := range slices.Sorted(maps.Keys(status)) {
			descriptor := olm.StatusDescriptor{
				Path: name, DisplayName: displayName(name), Description: firstSentence(status[name].Description),
			}
			if name == "conditions" {
				descriptor.XDescriptors = []string{"urn:alm:descriptor:io.kubernetes.conditions"}
			} else if kind := status[name].Type; kind == "array" || kind == "object" {
				continue // Consoles cannot show these.
			}
			description.StatusDescriptors = append(description.StatusDescriptors, descriptor)
		}
		descriptions[i] = description
	}
	return descriptions
}

// specDescriptors goes two levels deep, which is as far as a form stays readable.
func specDescriptors(prefix string, parent apiextensionsv1.JSONSchemaProps) (descriptors []olm.SpecDescriptor) {
	for _, name := range slices.Sorted(maps.Keys(parent.Properties)) {
		field := parent.Properties[name]
		descriptor := olm.SpecDescriptor{
			Path: prefix + name, DisplayName: displayName(name), Description: firstSentence(field.Description),
		}
		switch {
		case name == "secretRef":
			descriptor.Path += ".name"
			descriptor.XDescriptors = []string{"urn:alm:descriptor:io.kubernetes:Secret"}
		case field.Type == "boolean":
			descriptor.XDescriptors = []string{widget + "booleanSwitch"}
		}
		for _, choice := range field.Enum {
			descriptor.XDescriptors = append(descriptor.XDescriptors,
				widget+"select:"+strings.Trim(string(choice.Raw), `"`))
		}
		descriptors = append(descriptors, descriptor)
		if prefix == "" {
			descriptors = append(descriptors, specDescriptors(name+".", field)...)
		}
	}
	return descriptors
}

func displayName(name string) string {
	return strings.ToUpper(name[:1]) + wordBoundary.ReplaceAllString(name, "$1 $2")[1:]
}

func firstSentence(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	if sentence, _, more := strings.Cut(text, ". "); more {
		return sentence + "."
	}
	return text
}
