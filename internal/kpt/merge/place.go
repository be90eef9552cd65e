// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package merge

import (
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// Fields of conflicts that are about no value.
const (
	commentsField = "(comments)"
	modeField     = "(mode)"
	fileField     = "(file)"
	renderField   = "(render)"
	// orderField follows the path of a list.
	orderField = "(order)"
)

// lineRange is the lines [from, to) of a text file, from 0, as the field of a conflict.
type lineRange struct{ from, to int }

func (r lineRange) String() string {
	if r.to <= r.from+1 {
		return fmt.Sprintf("(line %d)", r.from+1)
	}
	return fmt.Sprintf("(lines %d-%d)", r.from+1, r.to)
}

func parseLineRange(field string) (r lineRange, ok bool) {
	if _, err := fmt.Sscanf(field, "(line %d)", &r.to); err == nil {
		return lineRange{r.to - 1, r.to}, true
	}
	_, err := fmt.Sscanf(field, "(lines %d-%d)", &r.from, &r.to)
	return lineRange{r.from - 1, r.to}, err == nil
}

// valuesAt returns what a document has at the field of a conflict. Keys may have dots, so it is not split but matched.
func (d document) valuesAt(n *yaml.Node, field string) []*yaml.Node {
	return d.descend(n, location{schema: d.known.of(n)}, "."+field)
}

func (d document) descend(n *yaml.Node, at location, rest string) (found []*yaml.Node) {
	switch {
	case n == nil:
		return nil
	case rest == "":
		return []*yaml.Node{n}
	case yamldoc.IsList(n):
		return d.descendList(n, at, rest)
	case !yamldoc.IsMap(n) && krm.IsYAML(at.key):
		if file, err := new(yamldoc.Parser).Parse(at.key, []byte(n.Value)); err == nil && len(file.Documents) == 1 {
			return d.descend(file.Documents[0].Node, location{path: at.path}, rest)
		}
	case strings.HasPrefix(rest, ".(") && strings.HasSuffix(rest, ")"):
		for field := range strings.SplitSeq(rest[2:len(rest)-1], "|") {
			found = append(found, yamldoc.List(d.descend(n, at, "."+field)...))
		}
	}
	for key, value := range yamldoc.Fields(n) {
		if below, ok := strings.CutPrefix(rest, "."+key.Value); ok &&
			(below == "" || strings.Contains(".[", below[:1])) {
			found = append(found, d.descend(value, at.field(key.Value), below)...)
		}
	}
	return found
}

func (d document) descendList(list *yaml.Node, at location, rest string) (found []*yaml.Node) {
	for _, key := range slices.Concat(d.listKeys(at), []listKey{byName, {id: nodePortOf}}) {
		labels, unique := key.labels(list)
		for i, item := range list.Content {
			label := key.id(item)
			if unique {
				label = labels[i]
			}
			if rest == "."+orderField {
				found = append(found, yamldoc.String(label))
			} else if below, ok := strings.CutPrefix(rest, "["+label+"]"); ok {
				found = append(found, d.descend(item, d.entry(at, label, item), below)...)
			}
		}
		if len(found) > 0 {
			break
		}
	}
	return found
}
