// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package wire

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"

	"github.com/porch-operator/porch/internal/store"
)

const maxReportBytes = 8 << 20

func (s *Session) demultiplex(reply io.Reader, words *heard) io.Reader {
	if !s.can(sideband64k) && s.version != 2 {
		return reply
	}
	return &bands{lines: pktline.NewScanner(reply), words: words}
}

// bands gives the data of a multiplexed reply. Unlike go-git's reader, it tells a cut reply from a whole one,
// and keeps the server's last words apart from the error, so that they can be cleaned.
type bands struct {
	lines *pktline.Scanner
	words *heard
	data  []byte
}

func (b *bands) Read(p []byte) (int, error) {
	for len(b.data) == 0 {
		if !b.lines.Scan() {
			return 0, endOf(b.lines)
		}
		line := b.lines.Bytes()
		if len(line) == 0 {
			return 0, io.EOF
		}
		switch sideband.Channel(line[0]) {
		case sideband.PackData:
			b.data = line[1:]
		case sideband.ProgressMessage:
			_, _ = b.words.Write(line[1:])
		default:
			return 0, &pktline.ErrorLine{Text: b.words.String() + string(line[1:])}
		}
	}
	n := copy(p, b.data)
	b.data = b.data[n:]
	return n, nil
}

// Update moves a ref, if it is still at Old. The zero hash stands for a ref that does not exist.
type Update struct {
	Name     string
	Old, New plumbing.Hash
}

// Report is a server's answer to a push. A ref that is in neither set may or may not have moved.
type Report struct {
	Accepted map[string]bool
	Refused  map[string]bool
}

// Atomic reports whether the server promises to make all the updates of a push, or none.
func (s *Session) Atomic() bool {
	return s.can("atomic")
}

// Push sends updates with their pack. It fails unless the server accepts each one: with store.ErrRefused
// if the server declined, store.ErrAuth if it did not let us try, and otherwise with the outcome unknown.
func (s *Session) Push(updates []Update, pack []byte) (Report, error) {
	report := Report{Accepted: map[string]bool{}, Refused: map[string]bool{}}
	lines := make([]string, 0, len(updates)+1)
	capabilities := "\x00" + s.ask("report-status", sideband64k, "atomic", "quiet")
	for _, u := range updates {
		lines, capabilities = append(lines, fmt.Sprintf("%s %s %s%s", u.Old, u.New, u.Name, capabilities)), ""
	}
	var commands bytes.Buffer
	if err := pktline.NewEncoder(&commands).EncodeString(append(lines, pktline.FlushString)...); err != nil {
		return report, err
	}
	if !slices.ContainsFunc(updates, func(u Update) bool { return !u.New.IsZero() }) {
		pack = nil
	}
	var words heard
	var reasons []string
	request := io.MultiReader(&commands, bytes.NewReader(pack))
	err := s.transfer(request, commands.Len()+len(pack), func(reply *bufio.Reader) error {
		status, err := io.ReadAll(io.LimitReader(s.demultiplex(reply, &words), maxReportBytes))
		reasons = report.read(status)
		return err
	})
	switch {
	case !slices.ContainsFunc(updates, func(u Update) bool { return !report.Accepted[u.Name] }):
		return report, nil
	case len(reasons) > 0:
		said := strings.TrimSpace(s.secrets.quote(words.String()) + " (" +
			s.secrets.quote(strings.Join(reasons, "; ")) + ")")
		return report, fmt.Errorf("%w: %s", store.ErrRefused, said)
	case err != nil:
		return report, err
	}
	return report, s.explain(errors.New(strings.TrimSpace(
		"the Git server did not report on the push " + s.secrets.quote(words.String()))))
}

// read takes in the lines of a report, and returns the reasons that it gives for refusing.
func (r Report) read(status []byte) (reasons []string) {
	for lines := pktline.NewScanner(bytes.NewReader(status)); lines.Scan(); {
		verdict, rest, _ := strings.Cut(strings.TrimSuffix(string(lines.Bytes()), "\n"), " ")
		switch {
		case verdict == "unpack" && rest != "ok":
			reasons = append(reasons, "unpack: "+rest)
		case verdict == "ok":
			r.Accepted[rest] = true
		case verdict == "ng":
			name, reason, _ := strings.Cut(rest, " ")
			r.Refused[name] = true
			reasons = append(reasons, name+": "+reason)
		}
	}
	return reasons
}
