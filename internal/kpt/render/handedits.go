// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package render

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/finding"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/yamldoc"
)

const (
	// maxShown bounds a value or a list in a message.
	maxShown = 200
	// searchBytes bounds what one generation hashes to tell hand edits from other changes.
	searchBytes = 8 << 20
)

func (g *generation) checksum(r *resource, n *yaml.Node) string {
	return g.terms.Checksum(krm.Relative(g.pkg.dir, r.file), n)
}

// settleOutput stamps the generated resources, and reports what they replace: hand edits, and secrets.
// After a failed render, a file that got no new output stays as it was.
func (g *generation) settleOutput(passed bool) {
	resources, output := g.pkg.resources, map[string][]*resource{}
	var secrets []newSecret
	for i, r := range resources {
		if !g.made(r) {
			continue
		}
		chosen := krm.AnnotationOf(r.node, g.terms.ChosenMark())
		n := yamldoc.Set(r.node, nil, krm.KeyMetadata, krm.KeyAnnotations, g.terms.ChosenMark())
		resources[i] = r.with(krm.SetAnnotation(n, g.terms.ChecksumMark(), g.checksum(r, r.storedForm())))
		output[r.file] = append(output[r.file], resources[i])
		if values := krm.SecretValues(n); values != nil {
			secrets = append(secrets,
				newSecret{resource: resources[i], values: values, chosen: strings.Split(chosen, ",")})
		}
	}
	var untouched []*resource
	budget := int64(searchBytes)
	for _, old := range g.earlier {
		switch replacements := output[old.file]; {
		case !passed && len(replacements) == 0:
		case g.losesEdit(old, replacements):
			g.findEdits(old, replacements, &budget)
		default:
			untouched = append(untouched, old)
		}
	}
	g.findChangedSecrets(untouched, secrets)
	if passed {
		g.reportDeleted(output)
	}
}

func (g *generation) losesEdit(old *resource, replacements []*resource) bool {
	// The usual case needs no second checksum.
	if len(replacements) == 1 && yamldoc.Equal(old.node, replacements[0].node) {
		return false
	}
	sum := g.checksum(old, old.node)
	same := func(r *resource) bool { return krm.AnnotationOf(r.node, g.terms.ChecksumMark()) == sum }
	return !same(old) && !slices.ContainsFunc(replacements, same)
}

// findEdits reports each field of a resource that was edited by hand.
func (g *generation) findEdits(old *resource, replacements []*resource, budget *int64) {
	report := func(field, what string) {
		g.find(old, finding.Finding{Kind: finding.LostEdit, Field: field, Message: fmt.Sprintf(
			"%s. To keep it, make it in %s or with a step after %s, such as apply-patches; "+
				"or make it again and remove the annotation %s, which makes the resource yours",
			what, g.terms.Settings, g.terms.Function, g.terms.Mark)})
	}
	id := krm.IDOf(old.node)
	if len(replacements) == 0 {
		report("", "a hand edit went with the resource, since "+g.terms.Source+" no longer makes it")
		return
	}
	at := slices.IndexFunc(replacements, func(r *resource) bool { return krm.IDOf(r.node) == id })
	bare := func(n *yaml.Node) *yaml.Node { return g.terms.WithoutMarks(krm.WithoutMergeKey(n)) }
	whole := difference{edited: bare(old.node), generated: bare(replacements[max(at, 0)].storedForm())}
	edits, sure := handEdits(whole, budget, func(n *yaml.Node) bool {
		return g.checksum(old, n) == krm.AnnotationOf(old.node, g.terms.ChecksumMark())
	})
	for _, edit := range edits {
		what := "a hand edit was overwritten"
		if !sure {
			what = "the resource was edited by hand while its input changed too, and this may have been the edit"
		}
		switch {
		case edit.edited == nil:
			what += ": it was absent"
		case id.Kind != krm.SecretKind && krm.IDOf(whole.generated).Kind != krm.SecretKind:
			what += ": it was " + content.Clip(yamldoc.Inline(edit.edited), maxShown)
		}
		report(edit.field, what)
	}
}

// handEdits tells the differences that a person made from those that follow from a change of the input. Only a checksum
// is left of the last output, so it looks for the fewest differences whose undoing gives that checksum. There are none
// if the input changed an edited field too. Then it returns them all, and is not sure.
func handEdits(whole difference, budget *int64, isLastOutput func(*yaml.Node) bool) (edits []difference, sure bool) {
	all := differences(whole.edited, whole.generated)
	if len(all) == 1 || isLastOutput(whole.generated) {
		return all, true
	}
	cost := yamldoc.Size(whole.edited) + yamldoc.Size(whole.generated)
	var search func(picked []difference, from, more int) bool
	search = func(picked []difference, from, more int) bool {
		if more == 0 {
			*budget -= cost
			edits = picked
			return isLastOutput(blend(whole, func(d difference) bool { return slices.Contains(picked, d) }))
		}
		for i := from; i+more <= len(all) && *budget > 0; i++ {
			if search(append(picked, all[i]), i+1, more-1) {
				return true
			}
		}
		return false
	}
	for size := 1; size < len(all); size++ {
		if search(nil, 0, size) {
			return edits, true
		}
	}
	return all, false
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
	if g.notes[key] == note {
		for _, file := range missing {
			g.find(output[file][0], finding.Finding{Kind: finding.LostEdit, Message: fmt.Sprintf(
				"it was deleted by hand, and is back. To keep it out, switch it off in %s, or drop it with a step "+
					"after %s",
				g.terms.Settings, g.terms.Function)})
		}
	}
	g.notes[key], g.written[key] = note, true
}
