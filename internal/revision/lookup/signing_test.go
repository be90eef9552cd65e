// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package lookup

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"
	corev1 "k8s.io/api/core/v1"

	"github.com/porch-operator/porch/test/harness/gittest"
)

func TestSigningKeysAsUsersSaveThem(t *testing.T) {
	const email, phrase = "porch@example.com", "pass phrase"
	for name, key := range map[string]gittest.Key{
		identityKey: gittest.SSHKey(t, "ed25519", email, phrase),
		openPGPKey:  gittest.OpenPGPKey(t, "ed25519", email, phrase),
	} {
		g := NewWithT(t)
		parse := func(key, password string) error {
			_, err := parseSigner(&corev1.Secret{
				Data: map[string][]byte{name: []byte(key), "password": []byte(password)},
			})
			return err
		}
		private := string(key.Private)
		for how, save := range map[string]func(string) string{
			"CRLF":             strings.NewReplacer("\n", "\r\n").Replace,
			"no final newline": strings.TrimSpace,
			"byte-order mark":  func(text string) string { return "\uFEFF" + text },
			"UTF-16": func(text string) string {
				text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
				return text
			},
		} {
			g.Expect(parse(save(private), save(phrase+"\n"))).To(Succeed(), "%s, %s", name, how)
		}
		g.Expect(parse(private, "")).To(MatchError(ContainSubstring("has no password")), name)
		g.Expect(parse(private, "wrong")).To(MatchError(ContainSubstring("password")), name)
		g.Expect(parse(string(key.Public), phrase)).To(MatchError(ContainSubstring("private key")), name)
		g.Expect(parse(private[:len(private)/2], phrase)).NotTo(Succeed(), name)
		g.Expect(parse("", phrase)).To(MatchError(ContainSubstring("neither")), name)
	}
}
