// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package console

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/porch-operator/porch/internal/porchctl/lineage"
	"github.com/porch-operator/porch/internal/review"
)

// Sizes in the graph, in pixels. The template draws a box of this size.
const (
	boxWidth, boxHeight = 230, 52
	columnStep, rowStep = boxWidth + 56, boxHeight + 12
	boxLetters          = 29
	// More children than maxFan are drawn as one box for all that stand alike.
	maxFan = 8
)

// graph is a package with all that it comes from, on the left, and all that comes from it.
type graph struct {
	Width, Height int
	Boxes         []box
	// Edges are the data of SVG paths.
	Edges []string

	rows int
}

type box struct {
	X, Y                int
	Title, Name, Detail string
	Link                link
	Behind, Current     bool
}

func draw(forest []*lineage.Node, current *lineage.Node) *graph {
	g := &graph{}
	g.place(pathTo(forest, current), current, 0)
	g.Height = g.rows*rowStep - (rowStep - boxHeight)
	return g
}

func pathTo(nodes []*lineage.Node, to *lineage.Node) []*lineage.Node {
	for _, node := range nodes {
		if node == to {
			return []*lineage.Node{node}
		} else if below := pathTo(node.Children, to); below != nil {
			return slices.Insert(below, 0, node)
		}
	}
	return nil
}

// place draws the first of a line of packages, and what follows it. It returns the height of its box.
func (g *graph) place(line []*lineage.Node, current *lineage.Node, column int) int {
	node := line[0]
	var below []int
	if len(line) > 1 {
		below = append(below, g.place(line[1:], current, column+1))
	} else {
		for _, alike := range bundles(node.Children) {
			if len(alike) == 1 {
				below = append(below, g.place(alike, current, column+1))
				continue
			}
			b, name := boxOf(alike[0]), alike[0].Revision.Package
			b.Name = fmt.Sprintf("%s in %d repositories", name, len(alike))
			b.Detail, b.Link = standingOf(alike[0]), link("/catalog").With(scopeParam, node.Revision.Namespace).
				With("q", name)
			if slices.ContainsFunc(alike, func(n *lineage.Node) bool { return n.Revision.Package != name }) {
				b.Name, b.Link = review.Count(len(alike), "package"), b.Link.With("q", "")
			}
			below = append(below, g.add(b, column+1, nil))
		}
	}
	b := boxOf(node)
	b.Current = node == current
	return g.add(b, column, below)
}

// add puts a box level with the middle of its children, or on a row of its own.
func (g *graph) add(b box, column int, children []int) int {
	if b.X, b.Y = column*columnStep, g.rows*rowStep; len(children) == 0 {
		g.rows++
	} else {
		b.Y = (children[0] + children[len(children)-1]) / 2
	}
	from, to := b.X+boxWidth, b.X+columnStep
	for _, y := range children {
		g.Edges = append(g.Edges, fmt.Sprintf("M%[1]d %[2]dC%[3]d %[2]d %[3]d %[4]d %[5]d %[4]d",
			from, b.Y+boxHeight/2, (from+to)/2, y+boxHeight/2, to))
	}
	b.Title, b.Name, b.Detail = b.Name+": "+b.Detail, fit(b.Name, boxLetters), fit(b.Detail, boxLetters+6)
	g.Boxes, g.Width = append(g.Boxes, b), max(g.Width, from)
	return b.Y
}

func boxOf(node *lineage.Node) box {
	rev := node.Revision
	b := box{Name: rev.PackageKey(), Detail: rev.Version(), Link: packageLink(rev), Behind: node.Newer != nil}
	if rev.Number == 0 {
		b.Detail = string(cmp.Or(rev.State, draft))
	}
	if standing := standingOf(node); standing != "" {
		b.Detail += " · " + standing
	}
	return b
}

func standingOf(node *lineage.Node) string {
	switch {
	case node.Origin == nil:
		return ""
	case node.Newer != nil:
		return "from " + node.Origin.Version + ", behind " + node.Newer.Version()
	}
	return "from " + node.Origin.Version
}

// bundles keeps apart each package that has children of its own.
func bundles(nodes []*lineage.Node) (all [][]*lineage.Node) {
	at := map[string]int{}
	for _, node := range nodes {
		if len(nodes) <= maxFan || len(node.Children) > 0 {
			all = append(all, []*lineage.Node{node})
			continue
		}
		standing := standingOf(node)
		if _, known := at[standing]; !known {
			at[standing], all = len(all), append(all, nil)
		}
		all[at[standing]] = append(all[at[standing]], node)
	}
	return all
}

func fit(text string, letters int) string {
	if runes := []rune(text); len(runes) > letters {
		return string(runes[:letters-1]) + "…"
	}
	return text
}
