// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package receiver

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// signatureAge is how far the signed time of a Standard Webhook may be from ours.
const signatureAge = 5 * time.Minute

// proof is one way in which a host shows that it knows the token. The body streams through it, so none is kept.
type proof struct {
	body  io.Writer
	holds func() bool
}

// proofsIn returns the proofs that a delivery offers. Any one of them will do.
func proofsIn(header http.Header, token string) []proof {
	var proofs []proof
	if given := header.Get("X-Gitlab-Token"); given != "" {
		// Digests have one length, so the comparison does not give away the token's.
		a, b := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(token))
		proofs = append(proofs, proof{io.Discard, func() bool { return hmac.Equal(a[:], b[:]) }})
	}
	if given, ok := strings.CutPrefix(header.Get("X-Hub-Signature-256"), "sha256="); ok {
		proofs = append(proofs, hexSignature(given, token))
	}
	for _, name := range []string{"X-Gitea-Signature", "X-Forgejo-Signature"} {
		if given := header.Get(name); given != "" {
			signature := hexSignature(given, token)
			if strings.HasPrefix(header.Get("Content-Type"), "application/x-www-form-urlencoded") {
				signature.body = &formValue{to: signature.body}
			}
			proofs = append(proofs, signature)
			break
		}
	}
	if signature, ok := standardSignature(header, token); ok {
		proofs = append(proofs, signature)
	}
	return proofs
}

func hexSignature(given, token string) proof {
	mac := hmac.New(sha256.New, []byte(token))
	return proof{mac, func() bool {
		sum, err := hex.DecodeString(given)
		return err == nil && hmac.Equal(sum, mac.Sum(nil))
	}}
}

// standardSignature is that of Standard Webhooks, which GitLab sends for a signing token.
func standardSignature(header http.Header, token string) (proof, bool) {
	signedAt := header.Get("Webhook-Timestamp")
	seconds, err := strconv.ParseInt(signedAt, 10, 64)
	if err != nil || time.Since(time.Unix(seconds, 0)).Abs() > signatureAge {
		return proof{}, false
	}
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(token, "whsec_"))
	if err != nil || len(key) == 0 {
		return proof{}, false
	}
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(header.Get("Webhook-Id") + "." + signedAt + "."))
	return proof{mac, func() bool {
		want := []byte("v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil)))
		return slices.ContainsFunc(strings.Fields(header.Get("Webhook-Signature")), func(given string) bool {
			return hmac.Equal([]byte(given), want)
		})
	}}, true
}

// proven reads a body to its end, and reports whether one of the proofs holds.
func proven(proofs []proof, body io.Reader) (bool, error) {
	writers := make([]io.Writer, len(proofs))
	for i, p := range proofs {
		writers[i] = p.body
	}
	if _, err := io.Copy(io.MultiWriter(writers...), body); err != nil {
		return false, err
	}
	return slices.ContainsFunc(proofs, func(p proof) bool { return p.holds() }), nil
}

// formValue passes on the value of a form that has one field. Gitea signs the JSON, also if it sends that in a form.
type formValue struct {
	to      io.Writer
	inValue bool
	// pending is the start of an escape that the last write cut.
	pending []byte
}

func (f *formValue) Write(chunk []byte) (int, error) {
	text := slices.Concat(f.pending, chunk)
	if !f.inValue {
		_, text, f.inValue = bytes.Cut(text, []byte("="))
	}
	end := len(text)
	if escape := bytes.LastIndexByte(text, '%'); escape >= 0 && end-escape < len("%00") {
		end = escape
	}
	f.pending = text[end:]
	value, err := url.QueryUnescape(string(text[:end]))
	if err != nil {
		return 0, err
	}
	_, err = io.WriteString(f.to, value)
	return len(chunk), err
}
