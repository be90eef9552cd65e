// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rulebook

// These rules are for a branch that the Git host moves. A host merges text, and we judge one package's tree.

func merged(facts Facts) *Refusal {
	if !facts.MergedOther {
		return nil
	}
	return Refuse(ContentChanged, "the merge gave the package other content than was proposed (ContentChanged)")
}

func confined(facts Facts) *Refusal {
	if !facts.Strays {
		return nil
	}
	return Refuse(ContentChanged, "the pull request changes files outside the package, which nobody reviews here; "+
		"take those changes off its branch")
}

// stillThere keeps a host's user from a removal that is about older content. An approval of ours names the tree.
func stillThere(who Actor, facts Facts) *Refusal {
	if !facts.Moved || !who.OnHost {
		return nil
	}
	return Refuse(Outdated, "the package has changed since its removal was proposed; reject that, and propose it again")
}
