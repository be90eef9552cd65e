// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package kpt_test

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestKrmignoreAsEditorsSaveIt(t *testing.T) {
	for name, rules := range map[string]string{"CR": "# c\ra*\r", "UTF-16": "\xff\xfea\x00*\x00\r\x00\n\x00"} {
		files := texts{"Kptfile": mutating("{image: f}"), ".krmignore": rules, "a.yaml": configMap("a"), "b.yaml": configMap("b")}
		NewWithT(t).Expect(calls(NewWithT(t), files)).To(Equal([]string{"f: b@b.yaml"}), name)
	}
}
