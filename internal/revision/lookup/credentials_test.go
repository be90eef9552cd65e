// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package lookup

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"
	corev1 "k8s.io/api/core/v1"

	"github.com/porch-operator/porch/internal/store"
)

func TestSecretValuesAsEditorsSaveThem(t *testing.T) {
	const file = "one\ntwo\n"
	want := store.Credentials{
		Username: "ann", Password: " pass word ", BearerToken: "token", Proxy: "http://proxy.example",
		Identity: []byte(file), KnownHosts: []byte(file), CA: []byte(file), ClientCert: []byte(file),
		ClientKey: []byte(file),
	}
	accounts := map[string]bool{}
	for name, save := range map[string]func(string) string{
		"as they are":     func(text string) string { return text },
		"CRLF":            strings.NewReplacer("\n", "\r\n").Replace,
		"CR":              strings.NewReplacer("\n", "\r").Replace,
		"byte-order mark": func(text string) string { return "\uFEFF" + text },
		"UTF-16": func(text string) string {
			text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
			return text
		},
	} {
		t.Run(name, func(t *testing.T) {
			secret := &corev1.Secret{Type: corev1.SecretTypeBasicAuth, Data: map[string][]byte{}}
			for key, value := range map[string]string{
				"username": "ann \n", "password": " pass word \n  \n", bearerKey: "token \n\n",
				proxyKey:    "http://proxy.example\n",
				identityKey: file, hostsKey: file, caKey: file, "tls.crt": file, "tls.key": file,
			} {
				secret.Data[key] = []byte(save(value))
			}
			got, err := parseSecret(secret)
			accounts[got.Account], got.Account = true, ""
			NewWithT(t).Expect(got, err).To(Equal(want))
		})
	}
	NewWithT(t).Expect(accounts).To(HaveLen(1), "it is one login")
}
