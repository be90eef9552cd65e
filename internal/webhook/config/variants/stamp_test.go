// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package variants

import (
	"encoding/json"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/revision"
)

func TestTheStampNamesWhoChangedTheSpecAndCannotBeForged(t *testing.T) {
	const stamp, onBehalfOf = configv1alpha1.EditedByAnnotation, porchv1alpha2.OnBehalfOfAnnotation
	type annotations = map[string]string
	type editors = revision.SpecEditors
	stored := eitherKind{metav1.ObjectMeta{Generation: 3, Annotations: annotations{stamp: `{"ann":2}`}}, "old"}
	for name, test := range map[string]struct {
		create     bool
		user, spec string
		sent       annotations
		want       editors
	}{
		"a create":            {true, "bob", "new", nil, editors{"bob": 1}},
		"a stamp in a create": {true, "bob", "new", annotations{stamp: `{"ann":9}`}, editors{"bob": 1}},
		"an edit":             {false, "bob", "new", stored.Annotations, editors{"ann": 2, "bob": 4}},
		"a second edit":       {false, "ann", "new", nil, editors{"ann": 4}},
		"the stamp removed":   {false, "ann", "old", nil, editors{"ann": 2}},
		"the stamp backdated": {false, "ann", "old", annotations{stamp: `{"ann":0}`}, editors{"ann": 2}},
		"a false credit":      {true, "bob", "new", annotations{onBehalfOf: `["cy"]`}, editors{"bob": 1}},
		"a set's edit":        {false, "porch", "new", annotations{onBehalfOf: `["cy"]`}, editors{"ann": 2, "cy": 4}},
		"an unstamped set":    {true, "porch", "new", annotations{stamp: `{"ann":9}`}, editors{}},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			encode := func(value any) []byte {
				encoded, err := json.Marshal(value)
				g.Expect(err).NotTo(HaveOccurred())
				return encoded
			}
			var req admission.Request
			req.Operation, req.UserInfo.Username = admissionv1.Create, test.user
			req.Object.Raw = encode(eitherKind{metav1.ObjectMeta{Annotations: test.sent}, test.spec})
			if !test.create {
				req.Operation, req.OldObject.Raw = admissionv1.Update, encode(stored)
			}
			patch, err := jsonpatch.DecodePatch(encode(stamper{operator: "porch"}.Handle(t.Context(), req).Patches))
			g.Expect(err).NotTo(HaveOccurred())
			patched, err := patch.Apply(req.Object.Raw)
			var admitted eitherKind
			g.Expect(json.Unmarshal(patched, &admitted), err).To(Succeed())
			g.Expect(revision.SpecEditorsOf(&admitted)).To(Equal(test.want))
		})
	}
}
