// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package lineage

import (
	"maps"
	"slices"

	"github.com/porch-operator/porch/internal/porchctl/cluster"
)

// Node is a package, and the packages that come from it.
type Node struct {
	// Revision stands for the package: the latest, else the branch's, else the newest draft.
	Revision *cluster.Revision
	// Origin is nil if the upstream is not among the revisions.
	Origin *Origin
	// Newer is the upstream's latest revision, if the package is known to be behind it.
	Newer *cluster.Revision
	// Upgrade is an unpublished revision of the package that has Newer already, or nil.
	Upgrade  *cluster.Revision
	Children []*Node
}

// Forest returns the packages that come from no other, in order.
func (x *Index) Forest() []*Node {
	keys := slices.Sorted(maps.Keys(x.byPackage))
	nodes := map[string]*Node{}
	for _, key := range keys {
		nodes[key] = x.newNode(x.byPackage[key])
	}
	var roots []*Node
	parents := map[*Node]*Node{}
	for _, key := range keys {
		node := nodes[key]
		var parent *Node
		if node.Origin != nil {
			parent = nodes[node.Origin.PackageKey()]
		}
		// Upgrades can make packages each other's upstream. Such a ring is cut where it closes.
		ancestor := parent
		for ancestor != nil && ancestor != node {
			ancestor = parents[ancestor]
		}
		if parent == nil || ancestor == node {
			roots = append(roots, node)
		} else {
			parents[node], parent.Children = parent, append(parent.Children, node)
		}
	}
	return roots
}

func (x *Index) newNode(revisions []*cluster.Revision) *Node {
	node := &Node{Revision: slices.MaxFunc(revisions, byAge)}
	origin, err := x.Origin(node.Revision)
	if err != nil {
		return node
	}
	node.Origin = &origin
	if origin.Taken == "" || len(x.Updates(origin)) == 0 {
		return node
	}
	node.Newer = x.Latest(origin.Revision)
	for _, rev := range revisions {
		if other, err := x.Origin(rev); err == nil && rev.Number == 0 && other.Revision == node.Newer {
			node.Upgrade = rev
		}
	}
	return node
}

// Find returns the node of rev's package, or nil.
func Find(nodes []*Node, rev *cluster.Revision) *Node {
	for _, node := range nodes {
		if node.Revision.PackageKey() == rev.PackageKey() {
			return node
		}
		if found := Find(node.Children, rev); found != nil {
			return found
		}
	}
	return nil
}
