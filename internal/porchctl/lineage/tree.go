// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package lineage

import (
	"fmt"
	"maps"
	"slices"
	"strings"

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

// Current returns the revision that stands for each package that is published: the latest, else the branch's.
func (x *Index) Current() (current []*cluster.Revision) {
	for _, key := range slices.Sorted(maps.Keys(x.byPackage)) {
		if rev := slices.MaxFunc(x.byPackage[key], byAge); rev.Number != 0 {
			current = append(current, rev)
		}
	}
	return current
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

// Standing says which version of its upstream the package has, and how that compares with the latest.
func (node *Node) Standing() (upstream, status string) {
	switch lock := node.Revision.UpstreamLock; {
	case node.Origin == nil && lock.Repo == "":
		return "", ""
	case node.Origin == nil:
		return lock.Ref, "from " + lock.Repo + "/" + strings.TrimPrefix(lock.Directory, "/")
	case node.Upgrade != nil:
		status = fmt.Sprintf("behind %s; %s has it", node.Newer.Version(), node.Upgrade.Name)
	case node.Newer != nil:
		status = "behind " + node.Newer.Version()
	case node.Origin.Taken == "":
		status = "not from a numbered revision"
	default:
		status = "up to date"
	}
	return node.Origin.Version, status
}
