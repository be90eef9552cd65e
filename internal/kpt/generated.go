// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package kpt

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/generator/helm"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// A generated resource belongs to its chart while it has the marks, and is in the file that its checksum names.
// No function sees the output of the last render, so a render follows from the package's other files alone.

const (
	maxEditedFields = 3
	maxEditText     = 140
)

func isMarked(n *yaml.Node) bool { return annotationOf(n, helm.ChartAnnotation) != "" }

func withoutMarks(n *yaml.Node) *yaml.Node { return withoutAnnotations(n, nil, isHelmKey) }

// isOutput reports whether a stored resource is its chart's. The file is relative to its package.
func isOutput(file string, n *yaml.Node) bool {
	return isMarked(n) && strings.HasPrefix(annotationOf(n, helm.ChecksumAnnotation), placeSum(file))
}

func placeSum(file string) string { return fmt.Sprintf("%.4x-", sha256.Sum256([]byte(file))) }

func checksum(file string, n *yaml.Node) string {
	return fmt.Sprintf("%s%.8x", placeSum(file), yamldoc.Digest(withoutMarks(withoutMergeKey(n))))
}

// isGenerated reports whether this render made the resource from a chart.
func (r *resource) isGenerated() bool { return r.origin == nil && isMarked(r.node) }

func (r *resource) with(n *yaml.Node) *resource {
	return &resource{node: n, file: r.file, index: r.index, origin: r.origin}
}

func (r *resource) result(severity, format string, args ...any) function.Result {
	id := idOf(r.node)
	return function.Result{
		Severity: severity, Message: fmt.Sprintf(format, args...), File: &function.File{Path: r.file},
		ResourceRef: &function.ResourceRef{APIVersion: yamldoc.Text(r.node, keyAPIVersion), Kind: id.kind, Name: id.name, Namespace: id.namespace},
	}
}

// setOutputAside leaves the package with the user's resources. Those that the user took over lose their marks.
func (p *pkg) setOutputAside() {
	var own []*resource
	for _, r := range p.resources {
		switch {
		case isKptfile(r.file):
			own = append(own, r)
		case isOutput(relative(p.dir, r.file), r.node):
			p.helm.earlier = append(p.helm.earlier, r)
		default:
			own = append(own, r.with(withoutMarks(r.node)))
		}
	}
	p.resources = own
}

// keepMarks gives the marks back to a generated resource whose annotations a function replaced.
func keepMarks(before, after []*resource) []*resource {
	generated := map[resourceID]*resource{}
	for _, r := range before {
		if r.isGenerated() {
			generated[idOf(r.node)] = r
		}
	}
	for i, r := range after {
		if len(generated) == 0 || r.origin != nil || isMarked(r.node) {
			continue
		}
		if old := generated[idOf(r.node)]; old != nil {
			n := setAnnotation(r.node, helm.ChartAnnotation, annotationOf(old.node, helm.ChartAnnotation))
			after[i] = r.with(setAnnotation(n, helm.ReleaseAnnotation, annotationOf(old.node, helm.ReleaseAnnotation)))
		}
	}
	return after
}

// withoutShadowed drops each generated resource that the user, or an earlier release, has too. It runs after every
// step, because the user's copy has the namespace and the name that later functions are yet to give the chart's.
func (t *tree) withoutShadowed(resources []*resource) []*resource {
	if !slices.ContainsFunc(resources, (*resource).isGenerated) {
		return resources
	}
	own, generated := map[resourceID]*resource{}, map[resourceID]*resource{}
	for _, r := range resources {
		if !r.isGenerated() && !isLocalConfig(r.node) {
			own[idOf(r.node)] = r
		}
	}
	return slices.DeleteFunc(resources, func(r *resource) bool {
		owner := t.packages[t.owner(r.file)]
		if !r.isGenerated() || !owner.generates() {
			return false
		}
		id, state := idOf(r.node), owner.helm
		if winner := cmp.Or(own[id], own[impliedID(r.node)]); winner != nil {
			state.findings = append(state.findings, winner.result(function.SeverityInfo, "%s in %s takes the place of that of %s", id, winner.file, releaseOf(r.node)))
			return true
		}
		first := cmp.Or(generated[id], r)
		if generated[id] = first; releaseOf(first.node) == releaseOf(r.node) || t.owner(first.file) != owner.dir {
			return false
		}
		state.findings = append(state.findings, first.result(function.SeverityWarning, "%s comes from both %s and %s; the first is kept", id, releaseOf(first.node), releaseOf(r.node)))
		return true
	})
}

// impliedID is the other way to name a resource in its release's namespace, which Helm gives to one that has none.
func impliedID(n *yaml.Node) resourceID {
	id := idOf(n)
	switch namespace, _, _ := strings.Cut(annotationOf(n, helm.ReleaseAnnotation), "/"); id.namespace {
	case "":
		id.namespace = namespace
	case namespace:
		id.namespace = ""
	}
	return id
}

func releaseOf(n *yaml.Node) string {
	return fmt.Sprintf("chart %s (release %s)", annotationOf(n, helm.ChartAnnotation), annotationOf(n, helm.ReleaseAnnotation))
}

func isLocalConfig(n *yaml.Node) bool {
	value := annotationOf(n, localConfigAnnotation)
	return value != "" && value != "false"
}

// settleOutput stamps the generated resources, and reports the hand edits that they replace.
// After a failed render, a file that got no new output stays as it was.
func (p *pkg) settleOutput(passed bool) {
	state, output := p.helm, map[string][]*resource{}
	for i, r := range p.resources {
		if r.isGenerated() {
			p.resources[i] = r.with(setAnnotation(r.node, helm.ChecksumAnnotation, checksum(relative(p.dir, r.file), r.storedForm())))
			output[r.file] = append(output[r.file], p.resources[i])
		}
	}
	for _, old := range state.earlier {
		replacements := output[old.file]
		// The usual case needs no second checksum.
		if len(replacements) == 1 && yamldoc.Equal(old.node, replacements[0].node) || !passed && len(replacements) == 0 {
			continue
		}
		sum := checksum(relative(p.dir, old.file), old.node)
		same := func(r *resource) bool { return annotationOf(r.node, helm.ChecksumAnnotation) == sum }
		if !same(old) && !slices.ContainsFunc(replacements, same) {
			state.findings = append(state.findings, lostEdit(old, replacements))
		}
	}
	if passed {
		p.reportDeleted(output)
	}
}

func lostEdit(edited *resource, replacements []*resource) function.Result {
	detail := "the chart no longer makes it"
	if len(replacements) > 0 {
		at := slices.IndexFunc(replacements, func(r *resource) bool { return idOf(r.node) == idOf(edited.node) })
		fields := differences(withoutMarks(withoutMergeKey(edited.node)), withoutMarks(replacements[max(at, 0)].node), "", idOf(edited.node).kind == secretKind)
		detail = clip(strings.Join(fields[:min(len(fields), maxEditedFields)], ", "), maxEditText)
	}
	return edited.result(function.SeverityWarning, "a hand edit to generated file %s was overwritten (%s). To keep it, make it in the chart's values "+
		"or with a function after %s; or make it again and remove the annotation %s, which makes the resource yours",
		edited.file, detail, helm.RenderFunction, helm.ChartAnnotation)
}

// differences describes the fields of edited that are otherwise in generated.
func differences(edited, generated *yaml.Node, at string, hide bool) []string {
	var found []string
	switch {
	case yamldoc.Equal(edited, generated):
	case yamldoc.IsMap(edited) && (yamldoc.IsMap(generated) || generated == nil):
		keys := slices.Concat(fieldsOf(edited).order, fieldsOf(generated).order)
		for _, key := range slices.Compact(slices.Sorted(slices.Values(keys))) {
			found = append(found, differences(yamldoc.Get(edited, key), yamldoc.Get(generated, key), strings.TrimPrefix(at+"."+key, "."), hide)...)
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

// reportDeleted finds the resources that were deleted by hand. It can tell them from new ones only if the chart
// makes the same list as in the last render.
func (p *pkg) reportDeleted(output map[string][]*resource) {
	state, earlier := p.helm, map[string]int{}
	for _, r := range state.earlier {
		earlier[r.file]++
	}
	listing := sha256.New()
	var missing []string
	for _, file := range slices.Sorted(maps.Keys(output)) {
		_, _ = fmt.Fprintln(listing, relative(p.dir, file), len(output[file]))
		if earlier[file] < len(output[file]) {
			missing = append(missing, file)
		}
	}
	note := fmt.Sprintf("sha256:%.8x", listing.Sum(nil))
	if len(missing) > 0 && state.notes[helm.OutputNote] == note {
		state.findings = append(state.findings, output[missing[0]][0].result(function.SeverityWarning,
			"generated output was deleted by hand, and is back (%s). To keep it out, switch it off in the chart's values, or drop it with a function after %s",
			clip(strings.Join(missing, ", "), 2*maxEditText), helm.RenderFunction))
	}
	state.notes[helm.OutputNote], state.written[helm.OutputNote] = note, true
}
