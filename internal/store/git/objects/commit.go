// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package objects

import (
	"bytes"
	"fmt"
	"io"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// ReadCommit returns a commit.
func ReadCommit(r Reader, hash Hash) (*object.Commit, error) {
	commit := &object.Commit{}
	return commit, decode(r, hash, plumbing.CommitObject, commit)
}

// Skim returns a commit's parents, and whether it holds some text. That is far quicker than to decode it.
func Skim(r Reader, hash Hash, text string) (parents []Hash, found bool, _ error) {
	data, err := readStructure(r, hash, plumbing.CommitObject)
	// The parents follow the tree, which is the first line.
	_, rest, _ := bytes.Cut(data, []byte("\n"))
	for line := range bytes.Lines(rest) {
		parent, isParent := bytes.CutPrefix(line, []byte("parent "))
		if !isParent {
			break
		}
		parents = append(parents, plumbing.NewHash(string(bytes.TrimSpace(parent))))
	}
	return parents, bytes.Contains(data, []byte(text)), err
}

// Peel follows annotated tags to a commit. It returns nil if they lead to something else.
func Peel(r Reader, hash Hash) (*object.Commit, error) {
	for {
		kind, _, err := r.Stat(hash)
		if kind == plumbing.CommitObject {
			return ReadCommit(r, hash)
		}
		if kind != plumbing.TagObject {
			return nil, err
		}
		tag, err := ReadTag(r, hash)
		if err != nil {
			return nil, err
		}
		hash = tag.Target
	}
}

// ReadTag reads an annotated tag.
func ReadTag(r Reader, hash Hash) (*object.Tag, error) {
	tag := &object.Tag{}
	return tag, decode(r, hash, plumbing.TagObject, tag)
}

func decode(r Reader, hash Hash, kind plumbing.ObjectType, into object.Object) error {
	data, err := readStructure(r, hash, kind)
	if err != nil {
		return err
	}
	var encoded plumbing.MemoryObject
	encoded.SetType(kind)
	if _, err := encoded.Write(data); err != nil {
		return err
	}
	if err := into.Decode(&encoded); err != nil {
		return fmt.Errorf("%s %s is malformed: %w", kind, hash, err)
	}
	return nil
}

// Sign returns the signature of an object's bytes.
type Sign = func(payload []byte) (string, error)

// AddCommit adds a commit, with a signature unless sign is nil.
func (o *Overlay) AddCommit(commit *object.Commit, sign Sign) (Hash, error) {
	return o.addSigned(commit, &commit.PGPSignature, sign)
}

// AddTag is AddCommit for an annotated tag.
func (o *Overlay) AddTag(tag *object.Tag, sign Sign) (Hash, error) {
	return o.addSigned(tag, &tag.PGPSignature, sign)
}

func (o *Overlay) addSigned(added object.Object, signature *string, sign Sign) (Hash, error) {
	data, err := encode(added)
	if err == nil && sign != nil {
		if *signature, err = sign(data); err != nil {
			return Hash{}, fmt.Errorf("signing the %s: %w", added.Type(), err)
		}
		data, err = encode(added)
	}
	if err != nil {
		return Hash{}, err
	}
	return o.add(added.Type(), data), nil
}

func encode(from object.Object) ([]byte, error) {
	var encoded plumbing.MemoryObject
	if err := from.Encode(&encoded); err != nil {
		return nil, err
	}
	reader, err := encoded.Reader()
	if err != nil {
		return nil, err
	}
	return io.ReadAll(reader)
}
