// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package render

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/yamldoc"
)

const (
	maxEditedFields = 3
	maxEditText     = 140
)

func (g *generation) checksum(r *resource, n *yaml.Node) string {
	return g.terms.Checksum(krm.Relative(g.pkg.dir, r.file), n)
}

// settleOutput stamps the generated resources, and reports the hand edits that they replace.
// After a failed render, a file that got no new output stays as it was.
func (g *generation) settleOutput(passed bool) {
	resources, output := g.pkg.resources, map[string][]*resource{}
	for i, r := range resources {
		if g.made(r) {
			resources[i] = r.with(krm.SetAnnotation(r.node, g.terms.ChecksumMark(), g.checksum(r, r.storedForm())))
			output[r.file] = append(output[r.file], resources[i])
		}
	}
	for _, old := range g.earlier {
		replacements := output[old.file]
		// The usual case needs no second checksum.
		if len(replacements) == 1 && yamldoc.Equal(old.node, replacements[0].node) || !passed &&
			len(replacements) == 0 {
			continue
		}
		sum := g.checksum(old, old.node)
		same := func(r *resource) bool { return krm.AnnotationOf(r.node, g.terms.ChecksumMark()) == sum }
		if !same(old) && !slices.ContainsFunc(replacements, same) {
			g.results = append(g.results, g.lostEdit(old, replacements))
		}
	}
	if passed {
		g.reportDeleted(output)
	}
}

func (g *generation) lostEdit(edited *resource, replacements []*resource) function.Result {
	detail, id := g.terms.Source+" no longer makes it", krm.IDOf(edited.node)
	if len(replacements) > 0 {
		at := slices.IndexFunc(replacements, func(r *resource) bool { return krm.IDOf(r.node) == id })
		fields := differences(g.terms.WithoutMarks(krm.WithoutMergeKey(edited.node)),
			g.terms.WithoutMarks(replacements[max(at, 0)].node), "", id.Kind == krm.SecretKind)
		detail = content.Clip(strings.Join(fields[:min(len(fields), maxEditedFields)], ", "), maxEditText)
	}
	return edited.result(function.SeverityWarning, "a hand edit to generated file %s was overwritten (%s). "+
		"To keep it, make it in %s or with a function after %s; "+
		"or make it again and remove the annotation %s, which makes the resource yours",
		edited.file, detail, g.terms.Settings, g.terms.Function, g.terms.Mark)
}

// differences describes the fields of edited that are otherwise in generated.
func differences(edited, generated *yaml.Node, at string, hide bool) []string {
	var found []string
	switch {
	case yamldoc.Equal(edited, generated):
	case yamldoc.IsMap(edited) && (yamldoc.IsMap(generated) || generated == nil):
		keys := slices.AppendSeq(slices.Collect(maps.Keys(yamldoc.ToMap(edited))), maps.Keys(yamldoc.ToMap(generated)))
		for _, key := range slices.Compact(slices.Sorted(slices.Values(keys))) {
			field := strings.TrimPrefix(at+"."+key, ".")
			found = append(found, differences(yamldoc.Get(edited, key), yamldoc.Get(generated, key), field, hide)...)
		}
	case yamldoc.IsList(edited) && yamldoc.IsList(generated) && len(edited.Content) == len(generated.Content):
		for i, item := range edited.Content {
			found = append(found, differences(item, generated.Content[i], at+"["+strconv.Itoa(i)+"]", hide)...)
		}
	case edited == nil:
		found = []string{at + " was absent"}
	case hide:
		found = []string{at}
	default:
		found = []string{at + " was " + yamldoc.Inline(edited)}
	}
	return found
}

// reportDeleted finds the resources that were deleted by hand. It can tell them from new ones only if the generator
// makes the same list as in the last render.
func (g *generation) reportDeleted(output map[string][]*resource) {
	earlier := map[string]int{}
	for _, r := range g.earlier {
		earlier[r.file]++
	}
	listing := sha256.New()
	var missing []string
	for _, file := range slices.Sorted(maps.Keys(output)) {
		_, _ = fmt.Fprintln(listing, krm.Relative(g.pkg.dir, file), len(output[file]))
		if earlier[file] < len(output[file]) {
			missing = append(missing, file)
		}
	}
	key, note := g.terms.OutputNote(), fmt.Sprintf("sha256:%.8x", listing.Sum(nil))
	if len(missing) > 0 && g.notes[key] == note {
		g.results = append(g.results, output[missing[0]][0].result(function.SeverityWarning,
			"generated output was deleted by hand, and is back (%s). "+
				"To keep it out, switch it off in %s, or drop it with a function after %s",
			content.Clip(strings.Join(missing, ", "), 2*maxEditText), g.terms.Settings, g.terms.Function))
	}
	g.notes[key], g.written[key] = note, true
}
