// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package chart

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// Secrets says what may happen to the values that a chart chooses for its Secrets.
type Secrets struct {
	// Store lets a newly generated one go to Git.
	Store bool
	// Renew says that the user has asked for new ones.
	Renew bool
	// NewChart says that the chart may be another than in the last render, and so may have other defaults.
	NewChart bool
}

// secretKey is a key of a Secret in the output. A name can be random too, so the Secret is known by its place.
type secretKey struct {
	template string
	position int
	key      string
}

type secretValue struct {
	// manifest is a position in the output.
	manifest     int
	secret, text string
}

type secretValues map[secretKey]secretValue

// checkSecrets refuses new passwords that have no consent, and tells each manifest which keys the chart chose.
func (r *release) checkSecrets(values map[string]any, manifests []Manifest) error {
	secrets := r.secretsIn(manifests)
	if len(secrets) == 0 {
		return nil
	}
	if !r.Secrets.Store {
		if generated := r.changedBy(r.tape.redrawn(r.tape.isNewRandom), values, secrets); len(generated) > 0 {
			return fmt.Errorf("it generates a password or key for %s, and every draft is stored in Git. "+
				"Give the chart an existing Secret in its values, or set templateOptions.storeGeneratedSecrets: true "+
				"(--store-generated-secrets for an import)", generated)
		}
	}
	var drawn secretValues
	if !r.Secrets.Renew {
		drawn = r.changedBy(r.tape.redrawn(func(use) bool { return true }), values, secrets)
	}
	for key, value := range secrets {
		if _, isDrawn := drawn[key]; isDrawn || r.Secrets.NewChart && r.isDefault(value.text) {
			chosen := &manifests[value.manifest].Chosen
			*chosen = append(*chosen, key.key)
			slices.Sort(*chosen)
		}
	}
	return nil
}

func (r *release) secretsIn(manifests []Manifest) secretValues {
	secrets, positions := secretValues{}, map[string]int{}
	var add func(manifest int, n *yaml.Node)
	add = func(manifest int, n *yaml.Node) {
		if out, _ := r.Hooks.LeavesOut(n); out {
			return
		}
		for _, item := range yamldoc.Items(yamldoc.Get(n, krm.KeyItems)) {
			add(manifest, item)
		}
		template := manifests[manifest].Template
		positions[template]++
		for key, text := range krm.SecretValues(n) {
			secrets[secretKey{template, positions[template], key}] = secretValue{manifest, krm.NameOf(n), text}
		}
	}
	for i, manifest := range manifests {
		if strings.Contains(manifest.Text, krm.SecretKind) {
			for _, doc := range documentsOf(manifest) {
				add(i, doc.Node)
			}
		}
	}
	return secrets
}

// changedBy returns the secrets that come out otherwise with another tape. Running the chart again is the only way to
// follow a value through whatever its templates do to it.
func (r *release) changedBy(other *tape, values map[string]any, secrets secretValues) secretValues {
	if other == nil {
		return nil
	}
	trial := *r
	trial.tape = other
	// If the trial fails, any of them may depend on the tape.
	output, _ := trial.rerun(values)
	manifests, _ := split(output, r.Limits)
	changed, tried := maps.Clone(secrets), r.secretsIn(manifests)
	maps.DeleteFunc(changed, func(key secretKey, value secretValue) bool { return tried[key].text == value.text })
	return changed
}

// isDefault reports whether a value is spelled out in the chart, and not in the user's values.
func (r *release) isDefault(text string) bool {
	encoded := base64.StdEncoding.EncodeToString([]byte(text))
	holds := func(data []byte) bool {
		return bytes.Contains(data, []byte(text)) || bytes.Contains(data, []byte(encoded))
	}
	return text != "" && !slices.ContainsFunc(r.Values, func(layer Values) bool { return holds(layer.YAML) }) &&
		slices.ContainsFunc(r.files.Paths(), func(name string) bool { return holds(r.files[name].Data) })
}

// String names the Secrets and their keys, and shows no value.
func (s secretValues) String() string {
	keys := map[string][]string{}
	for key, value := range s {
		keys[value.secret] = append(keys[value.secret], key.key)
	}
	names := make([]string, 0, len(keys))
	for _, name := range slices.Sorted(maps.Keys(keys)) {
		names = append(names, fmt.Sprintf("Secret %q (%s)", name,
			strings.Join(slices.Sorted(slices.Values(keys[name])), ", ")))
	}
	return strings.Join(names, " and ")
}
