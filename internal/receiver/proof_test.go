// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package receiver

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	. "github.com/onsi/gomega"
)

const payload = `{"ref": "refs/heads/main", "note": "100% = a+b & ü"}`

func sign(key, body string) []byte {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(body))
	return mac.Sum(nil)
}

func headers(pairs ...string) http.Header {
	header := http.Header{}
	for i := 0; i < len(pairs); i += 2 {
		header.Set(pairs[i], pairs[i+1])
	}
	return header
}

func TestProofs(t *testing.T) {
	const token, form = "s3cret!", "application/x-www-form-urlencoded"
	signature, inForm := hex.EncodeToString(sign(token, payload)), url.Values{"payload": {payload}}.Encode()
	signingToken := "whsec_" + base64.StdEncoding.EncodeToString([]byte("key"))
	standard := func(key string, age time.Duration) http.Header {
		at := strconv.FormatInt(time.Now().Add(-age).Unix(), 10)
		return headers("webhook-id", "1", "webhook-timestamp", at, "webhook-signature",
			"v1,b2xk v1,"+base64.StdEncoding.EncodeToString(sign(key, "1."+at+"."+payload)))
	}
	for _, c := range []struct {
		name, token, body string
		header            http.Header
		want              bool
	}{
		{"GitHub", token, payload, headers("X-Hub-Signature-256", "sha256="+signature), true},
		{"GitHub's form", token, inForm, headers("Content-Type", form,
			"X-Hub-Signature-256", "sha256="+hex.EncodeToString(sign(token, inForm))), true},
		{"Gitea", token, payload, headers("X-Gitea-Signature", signature), true},
		{"Gitea's form", token, inForm, headers("Content-Type", form, "X-Gitea-Signature", signature,
			"X-Hub-Signature-256", "sha256="+signature), true},
		{"Forgejo", token, payload, headers("X-Forgejo-Signature", signature), true},
		{"GitLab's token", token, payload, headers("X-Gitlab-Token", token), true},
		{"GitLab's signature", signingToken, payload, standard("key", time.Second), true},

		{"nothing", token, payload, headers(), false},
		{"another body", token, payload + " ", headers("X-Hub-Signature-256", "sha256="+signature), false},
		{"another token", "other", payload, headers("X-Gitea-Signature", signature), false},
		{"half a signature", token, payload, headers("X-Gitea-Signature", signature[:32]), false},
		{"an empty signature", token, payload, headers("X-Hub-Signature-256", "sha256="), false},
		{"the start of the token", token, payload, headers("X-Gitlab-Token", token[:3]), false},
		{"an old signature", signingToken, payload, standard("key", time.Hour), false},
		{"an empty signing key", "whsec_", payload, standard("", time.Second), false},
	} {
		t.Run(c.name, func(t *testing.T) {
			inBytes := iotest.OneByteReader(strings.NewReader(c.body))
			for _, body := range []io.Reader{strings.NewReader(c.body), inBytes} {
				NewWithT(t).Expect(proven(proofsIn(c.header, c.token), body)).To(Equal(c.want))
			}
		})
	}
}
