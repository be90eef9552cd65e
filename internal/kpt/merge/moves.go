// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package merge

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// placed is a document and its file. The zero value is absent.
type placed struct {
	file string
	doc  *yamldoc.Document
}

// A trail is where one resource is in each version.
type trail = versions[placed]

// mover finds the resources that are in different files in different versions, and brings each into one.
// Files then merge one by one.
type mover struct {
	*merger
	parsed map[string]versions[*yamldoc.File]
	// trails are those that lack a version.
	trails []*trail
	// docs has the new documents of each file that changes.
	docs versions[map[string][]*yamldoc.Document]
}

func (m *merger) followMoves(names []string) error {
	v := &mover{merger: m, parsed: map[string]versions[*yamldoc.File]{}}
	v.findTrails(names)
	for _, identity := range identities {
		if v.joinMoved(upstreamSide, identity); !m.replace {
			v.joinMoved(localSide, identity)
		}
	}
	if err := v.joinTwins(); err != nil {
		return err
	}
	for _, t := range v.trails {
		if err := v.gather(*t); err != nil {
			return err
		}
	}
	return v.store()
}

func (v *mover) findTrails(names []string) {
	parsers := newParsers()
	for _, name := range names {
		files := v.versionsOf(name)
		if krm.IsKptfile(name) || sameContent(files.base, files.upstream) &&
			(sameContent(files.local, files.base) || sameContent(files.local, files.rendered)) {
			continue
		}
		parsed, ok := v.parse(name, files, parsers)
		if !ok || checkDuplicates(name, parsed) != nil {
			continue
		}
		order, seen := matchResources(name, parsed), map[*match]bool{}
		for _, docs := range slices.Concat(order.base, order.local, order.upstream) {
			whole := docs.base != nil && docs.local != nil && docs.upstream != nil
			if seen[docs] || whole || krm.NameOf(cmp.Or(docs.base, docs.local, docs.upstream).Node) == "" {
				continue
			}
			t := mapVersions(*docs, func(doc *yamldoc.Document) placed {
				if doc == nil {
					return placed{}
				}
				return placed{name, doc}
			})
			seen[docs], v.parsed[name], v.trails = true, parsed, append(v.trails, &t)
		}
	}
}

// join makes one trail of two that have the same id, if no other has it. An empty id keeps a trail out.
func (v *mover) join(idOfFirst, idOfSecond func(*trail) string, joined func(*trail)) {
	firsts, seconds := map[string][]*trail{}, map[string][]*trail{}
	for _, t := range v.trails {
		a, b := idOfFirst(t), idOfSecond(t)
		firsts[a], seconds[b] = append(firsts[a], t), append(seconds[b], t)
	}
	for id, found := range firsts {
		if id == "" || len(found) != 1 || len(seconds[id]) != 1 {
			continue
		}
		a, b := found[0], seconds[id][0]
		if a.local.doc != nil && b.local.doc != nil || a.upstream.doc != nil && b.upstream.doc != nil {
			continue
		}
		*a, *b = trail{
			base: a.base, rendered: cmp.Or(a.rendered, b.rendered), local: cmp.Or(a.local, b.local),
			upstream: cmp.Or(a.upstream, b.upstream),
		}, trail{}
		joined(a)
	}
}

// joinMoved finds what one side took out of a file in another.
func (v *mover) joinMoved(s side, identity func(*yaml.Node) string) {
	idOf := func(p placed, in side) string {
		l := *v.layouts.of(in)
		switch {
		case !l.HoldsResources(p.file):
			return "hidden " + identity(p.doc.Node)
		case krm.IsLocalConfig(p.doc.Node):
			// Each subpackage has its own, under the same name.
			return l.Owner(p.file) + " " + identity(p.doc.Node)
		}
		return identity(p.doc.Node)
	}
	v.join(func(t *trail) string {
		if t.base.doc == nil || t.of(s).doc != nil {
			return ""
		}
		return idOf(t.base, baseSide)
	}, func(t *trail) string {
		if t.base.doc != nil || t.of(s).doc == nil {
			return ""
		}
		return idOf(*t.of(s), s)
	}, func(*trail) {})
}

// joinTwins finds what both sides added: a local resource that upstream's would be once the pipeline has run.
func (v *mover) joinTwins() (err error) {
	only := func(t *trail, s side) bool {
		return t.base.doc == nil && t.of(s).doc != nil && (t.local.doc == nil || t.upstream.doc == nil)
	}
	localKinds := map[string]bool{}
	for _, t := range v.trails {
		if only(t, localSide) {
			localKinds[krm.IDOf(t.local.doc.Node).Kind] = true
		}
	}
	v.join(func(t *trail) string {
		if !only(t, localSide) {
			return ""
		}
		return v.scopeOf(t.local.file, localSide) + idText(krm.IDOf(t.local.doc.Node))
	}, func(t *trail) string {
		if !only(t, upstreamSide) || !localKinds[krm.IDOf(t.upstream.doc.Node).Kind] {
			return ""
		}
		n := t.upstream.doc.Node
		if v.layouts.upstream.HoldsResources(t.upstream.file) {
			n = cmp.Or(v.ahead.find(t.upstream.file, n), n)
		}
		return v.scopeOf(t.upstream.file, upstreamSide) + idText(krm.IDOf(n))
	}, func(t *trail) {
		if hasMergeKey(t.upstream.doc.Node) && err == nil {
			old, keyed := t.local, krm.SetMergeKey(t.local.doc.Node, krm.MergeID(t.upstream.doc.Node))
			t.local.doc, err = v.parsed[old.file].local.Write(old.doc, keyed)
			docs := v.docsOf(old.file, localSide)
			docs[slices.Index(docs, old.doc)] = t.local.doc
		}
	})
	return err
}

// scopeOf returns the folder within which one identity is one resource: that of a package, or of a kustomization.
func (v *mover) scopeOf(name string, s side) string {
	l, files, dir := *v.layouts.of(s), *v.files.of(s), path.Dir(name)
	if !l.HoldsResources(name) {
		return name + " "
	}
	for ; !l.IsPackage(dir); dir = path.Dir(dir) {
		if slices.ContainsFunc(kustomizationNames, func(own string) bool {
			return files[path.Join(dir, own)].Data != nil
		}) {
			break
		}
	}
	return dir + " "
}

// gather moves the versions of a resource to the file that the side which moved it chose.
func (v *mover) gather(t trail) error {
	home := upstreamSide
	if t.upstream.doc == nil || t.upstream.file == t.base.file {
		home = localSide
	} else if t.base.doc != nil && t.local.doc != nil && t.local.file != t.base.file &&
		t.local.file != t.upstream.file {
		home = v.winningSide()
		files := mapVersions(t, func(p placed) string { return p.file })
		v.conflicts = append(v.conflicts,
			newConflict(*files.of(home), krm.IDOf(t.local.doc.Node).String(), fileField, files, v.preferLocal))
	}
	target := t.of(home).file
	for s := range upstreamSide + 1 {
		p := *t.of(s)
		if target == "" || p.doc == nil || p.file == target {
			continue
		}
		// This turns YAML into JSON and back, where that is needed.
		doc, err := yamldoc.NewFile(target).Write(p.doc, p.doc.Node)
		if err != nil {
			return err
		}
		rest := slices.DeleteFunc(v.docsOf(p.file, s), func(d *yamldoc.Document) bool { return d == p.doc })
		more := append(v.docsOf(target, s), doc)
		(*v.docs.of(s))[p.file], (*v.docs.of(s))[target] = rest, more
	}
	return nil
}

func (v *mover) docsOf(name string, s side) []*yamldoc.Document {
	docs, parsed := v.docs.of(s), v.parsed[name]
	if *docs == nil {
		*docs = map[string][]*yamldoc.Document{}
	}
	if _, changed := (*docs)[name]; !changed {
		(*docs)[name] = slices.Clone((*parsed.of(s)).Documents)
	}
	return (*docs)[name]
}

func (v *mover) store() error {
	original := v.files
	for s := range upstreamSide + 1 {
		if *v.docs.of(s) == nil {
			continue
		}
		files := maps.Clone(*original.of(s))
		for name, docs := range *v.docs.of(s) {
			// A version that lacks the file gets it in the form, and with the loose comments, of a side that has it.
			parsed, model := v.parsed[name], s
			for _, other := range []side{upstreamSide, localSide} {
				if _, has := (*original.of(model))[name]; !has {
					model = other
				}
			}
			data, err := (*parsed.of(model)).Assemble(docs)
			if err != nil {
				return err
			}
			files[name] = content.File{Data: data, Mode: (*original.of(model))[name].Mode}
			if len(docs) == 0 && (s != localSide || !hasOwnComments(name, data, parsed)) {
				delete(files, name)
			}
		}
		*v.files.of(s) = files
	}
	return nil
}

// hasOwnComments reports whether the user wrote some of what is left in a file without resources.
func hasOwnComments(name string, data []byte, parsed versions[*yamldoc.File]) bool {
	parsed.local, _ = new(yamldoc.Parser).Parse(name, data)
	return len(addedComments(parsed)) > 0
}
