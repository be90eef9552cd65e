// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package modules

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"encoding/csv"
	"encoding/hex"
	"fmt"
	"hash"
	"strings"

	"go.starlark.net/starlark"
)

func hashMembers() starlark.StringDict {
	return members(map[string]function{
		"md5": hexDigest(md5.New), "sha1": hexDigest(sha1.New), "sha256": hexDigest(sha256.New),
	})
}

func hexDigest(newHash func() hash.Hash) function {
	return func(c call) (starlark.Value, error) {
		var text string
		if err := c.unpack("string", &text); err != nil {
			return nil, err
		}
		digest := newHash()
		digest.Write([]byte(text))
		return starlark.String(hex.EncodeToString(digest.Sum(nil))), nil
	}
}

var base64Encodings = map[string]*base64.Encoding{
	"": base64.StdEncoding, "standard": base64.StdEncoding, "standard_raw": base64.RawStdEncoding,
	"url": base64.URLEncoding, "url_raw": base64.RawURLEncoding,
}

func base64Arguments(c call) (string, *base64.Encoding, error) {
	var data, name string
	if err := c.unpack("data", &data, "encoding?", &name); err != nil {
		return "", nil, err
	}
	encoding, ok := base64Encodings[name]
	if !ok {
		return "", nil, fmt.Errorf("%s: the encoding must be standard, standard_raw, url or url_raw, not %q", c.name,
			name)
	}
	return data, encoding, nil
}

func base64Encode(c call) (starlark.Value, error) {
	data, encoding, err := base64Arguments(c)
	if err != nil {
		return nil, err
	}
	return starlark.String(encoding.EncodeToString([]byte(data))), nil
}

func base64Decode(c call) (starlark.Value, error) {
	data, encoding, err := base64Arguments(c)
	if err != nil {
		return nil, err
	}
	decoded, err := encoding.DecodeString(data)
	return starlark.String(decoded), err
}

// character is an argument of at most one character. An empty one leaves the default.
type character rune

// Unpack implements starlark.Unpacker.
func (c *character) Unpack(v starlark.Value) error {
	text, ok := starlark.AsString(v)
	runes := []rune(text)
	if !ok || len(runes) > 1 {
		return fmt.Errorf("got %s, want one character", v)
	}
	if len(runes) == 1 {
		*c = character(runes[0])
	}
	return nil
}

func csvReadAll(c call) (starlark.Value, error) {
	var source string
	var lazyQuotes, trimSpace bool
	var fields, skip, limit int
	comma, comment := character(','), character(0)
	err := c.unpack("source", &source, "comma?", &comma, "comment?", &comment, "lazy_quotes?", &lazyQuotes,
		"trim_leading_space?", &trimSpace, "fields_per_record?", &fields, "skip?", &skip, "limit?", &limit)
	if err != nil {
		return nil, err
	}
	reader := csv.NewReader(strings.NewReader(source))
	reader.Comma, reader.Comment, reader.FieldsPerRecord = rune(comma), rune(comment), fields
	reader.LazyQuotes, reader.TrimLeadingSpace = lazyQuotes, trimSpace
	records, err := reader.ReadAll()
	if err != nil {
		return nil, err
	}
	records = records[min(max(skip, 0), len(records)):]
	if limit > 0 {
		records = records[:min(limit, len(records))]
	}
	rows := make([]starlark.Value, len(records))
	for i, record := range records {
		rows[i] = starlark.NewList(tupleOf(record))
	}
	return starlark.NewList(rows), nil
}

func csvWriteAll(c call) (starlark.Value, error) {
	var rows starlark.Iterable
	comma := character(',')
	if err := c.unpack("source", &rows, "comma?", &comma); err != nil {
		return nil, err
	}
	var records [][]string
	for row := range starlark.Elements(rows) {
		cells, ok := row.(starlark.Iterable)
		if !ok {
			return nil, fmt.Errorf("%s: a row must be a list, not a %s", c.name, row.Type())
		}
		var record []string
		for cell := range starlark.Elements(cells) {
			text, ok := starlark.AsString(cell)
			if !ok {
				text = cell.String()
			}
			record = append(record, text)
		}
		records = append(records, record)
	}
	var text strings.Builder
	writer := csv.NewWriter(&text)
	writer.Comma = rune(comma)
	err := writer.WriteAll(records)
	return starlark.String(text.String()), err
}
