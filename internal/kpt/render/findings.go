// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package render

import (
	"encoding/base64"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/porch-operator/porch/internal/content/finding"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
)

// minSecretLength keeps a Secret's "1" or "yes" from blanking out parts of every message.
const minSecretLength = 4

// findErrors makes a finding of each error that a function reported though it passed.
func (r *run) findErrors(p *pkg, record kptfile.Step) {
	name := path.Base(function.ParseImage(record.Image).Name)
	for _, result := range kptfile.ErrorResults(record.Results) {
		found := finding.Finding{
			Kind: finding.FunctionError, File: path.Join(p.dir, krm.KptfileName),
			Message: fmt.Sprintf("%s reported an error, and may have left its work undone: %s. "+
				"Correct the resource, or the step's config", name, strings.TrimRight(result.Message, ". \n")),
		}
		if result.File != nil && result.File.Path != "" {
			found.File = path.Join(p.dir, result.File.Path)
		}
		if ref := result.ResourceRef; ref != nil {
			found.Resource = findingName(krm.ID{Kind: ref.Kind, Name: ref.Name})
		}
		if result.Field != nil {
			found.Field = result.Field.Path
		}
		r.findings = append(r.findings, found)
	}
}

// findingName leaves out the namespace, so that a finding is the same in a blueprint and in its clones.
func findingName(id krm.ID) string { return krm.ID{Kind: id.Kind, Name: id.Name}.String() }

// report returns each finding once. A function may have quoted a Secret, so the package's are blanked out.
func (r *run) report() []finding.Finding {
	if len(r.findings) == 0 {
		return nil
	}
	hide, seen := r.tree.secretHider(), map[string]bool{}
	var findings []finding.Finding
	for _, found := range r.findings {
		if found.Kind == finding.FunctionError || found.Kind == finding.LostEdit {
			found.Message = hide.Replace(found.Message)
		}
		if id := found.ID(); !seen[id] {
			findings, seen[id] = append(findings, found), true
		}
	}
	return findings
}

func (t *tree) secretHider() *strings.Replacer {
	var texts []string
	for _, r := range t.packages[krm.Root].gather(nil) {
		for _, value := range krm.SecretValues(r.node) {
			texts = append(texts, strings.TrimSpace(value), base64.StdEncoding.EncodeToString([]byte(value)))
		}
	}
	// The first match wins, and a secret may begin with another.
	slices.SortFunc(texts, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, text := range texts {
		if len(text) >= minSecretLength {
			pairs = append(pairs, text, "(hidden)")
		}
	}
	return strings.NewReplacer(pairs...)
}
