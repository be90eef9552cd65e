// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package integration_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/kpt/merge"
	"github.com/porch-operator/porch/internal/kpt/render"
	"github.com/porch-operator/porch/internal/yamldoc"
	"github.com/porch-operator/porch/test/harness/kpttest"
)

// mergesPerSubject keeps the spec quick. Raise it after a change to how fields merge.
const mergesPerSubject = 20

// A subject is a resource, and edits that people make to one part of it. An edit is "path=value" pairs between
// semicolons. A number in a path is a position in a list, where 9 adds an entry. An empty value removes.
type subject struct {
	kind, body, at string
	edits          []string
}

// put returns n with a value at a path.
func put(n *kyaml.Node, path []string, value *kyaml.Node) *kyaml.Node {
	if len(path) == 0 || n == nil && value == nil {
		return value
	}
	index, err := strconv.Atoi(path[0])
	if err != nil {
		child := put(yamldoc.Get(n, path[0]), path[1:], value)
		return yamldoc.Set(n, child, path[0])
	}
	items := slices.Clone(yamldoc.Items(n))
	if index >= len(items) {
		index, items = len(items), append(items, nil)
	}
	items[index] = put(items[index], path[1:], value)
	return yamldoc.List(slices.DeleteFunc(items, func(item *kyaml.Node) bool { return item == nil })...)
}

func (s subject) edited(n *kyaml.Node, edit string) *kyaml.Node {
	for change := range strings.SplitSeq(edit, "; ") {
		field, text, _ := strings.Cut(change, "=")
		var value *kyaml.Node
		if text != "" {
			value = kyaml.MustParse(text).YNode()
		}
		n = put(n, strings.Split(strings.TrimPrefix(s.at+"."+field, "."), "."), value)
	}
	return n
}

// apiServer remembers the verdicts of dry runs.
type apiServer map[string]error

func (verdicts apiServer) refusal(text string) error {
	GinkgoHelper()
	if _, asked := verdicts[text]; !asked {
		object := &unstructured.Unstructured{}
		Expect(yaml.Unmarshal([]byte(text), object)).To(Succeed())
		object.SetNamespace(t.Namespace)
		err := t.Client.Create(t.Ctx, object, client.DryRunAll, client.FieldValidation("Strict"))
		if verdicts[text] = err; !apierrors.IsInvalid(err) && !apierrors.IsBadRequest(err) {
			Expect(err).NotTo(HaveOccurred(), text)
		}
	}
	return verdicts[text]
}

func textOf(n *kyaml.Node) string {
	text, err := yamldoc.Encode(n)
	Expect(err).NotTo(HaveOccurred())
	return text
}

var _ = Describe("Three versions that the API server accepts", func() {
	It("merge into one that it accepts, and each conflict names the resource", func() {
		server, clean := apiServer{}, 0
		var failures []string
		for i, s := range mergeSubjects {
			random := rand.New(rand.NewPCG(1, uint64(i)))
			draw := func(n *kyaml.Node, most int) *kyaml.Node {
				for edits, tries := 1+random.IntN(most), 6; edits > 0 && tries > 0; tries-- {
					next := s.edited(n, s.edits[random.IntN(len(s.edits))])
					if !yamldoc.Equal(next, n) && server.refusal(textOf(next)) == nil {
						n, edits = next, edits-1
					}
				}
				return n
			}
			apiVersion, kind, _ := strings.Cut(s.kind, " ")
			seed := kyaml.MustParse(fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata:\n  name: a\n%s", apiVersion, kind,
				s.body))
			Expect(server.refusal(textOf(seed.YNode()))).To(Succeed())
			packageOf := func(n *kyaml.Node) content.Files {
				return kpttest.Texts{"Kptfile": kpttest.BareKptfile, "a.yaml": textOf(n)}.Files()
			}
			for range mergesPerSubject {
				base := draw(seed.YNode(), 3)
				local, upstream := draw(base, 2), draw(base, 2)
				merged, conflicts, err := merge.Upgrade(t.Ctx, render.Renderer{}, merge.Options{
					Base: packageOf(base), Local: packageOf(local), Upstream: packageOf(upstream), Lock: kpttest.LockV2,
					PreferLocal: random.IntN(2) == 0,
				})
				Expect(err).NotTo(HaveOccurred())
				Expect(conflicts).NotTo(ContainElement(Not(HaveField("Resource", kind+"/a"))))
				if len(conflicts) == 0 {
					clean++
				}
				if err := server.refusal(kpttest.TextOf(merged, "a.yaml")); err != nil {
					failures = append(failures, fmt.Sprintf("%v\nbase: %s\nlocal: %s\nupstream: %s", err,
						yamldoc.Inline(base), yamldoc.Inline(local), yamldoc.Inline(upstream)))
				}
			}
		}
		Expect(strings.Join(failures, "\n\n")).To(BeEmpty())
		Expect(clean).To(BeNumerically(">", len(mergeSubjects)*mergesPerSubject/3),
			"a conflict is no way out of merging")
	})
})
