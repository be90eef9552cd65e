// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package wire

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"
)

// ErrNotServed means that the server lacks a wanted object, does not serve it by its name, or refuses the filter.
var ErrNotServed = errors.New("the Git server does not serve the object")

// Filter leaves objects out of a pack, except those that are wanted by name.
type Filter string

// The filters that GitHub, GitLab and Gitea all serve.
const (
	NoFilter Filter = ""
	NoFiles  Filter = "blob:none"
	NoTrees  Filter = "tree:0"
)

// delimiter parts a version 2 command from its arguments. go-git has no encoding for it.
const delimiter = "0001"

// FetchRequest asks for a pack.
type FetchRequest struct {
	Want []plumbing.Hash
	// Have names commits that the client holds with their history.
	Have []plumbing.Hash
	// Shallow leaves out the history, and Filter some objects, if the server can.
	Shallow bool
	Filter  Filter
}

// ServesAnyObject reports whether Fetch may want an object at which no ref points.
func (s *Session) ServesAnyObject() bool {
	return s.version == 2 || s.can("allow-reachable-sha1-in-want")
}

// Filters reports whether the server heeds a Filter.
func (s *Session) Filters() bool {
	return s.can("filter")
}

// Fetch writes a pack. It negotiates in one round, so the pack may repeat objects that the client has.
func (s *Session) Fetch(request FetchRequest, pack io.Writer) error {
	body, err := s.encode(request)
	if err != nil {
		return err
	}
	lacking := false
	err = s.transfer(body, body.Len(), func(reply *bufio.Reader) error {
		if err := skipNegotiation(reply); err != nil {
			// The protocol has nothing but these words for it.
			line, refused := errors.AsType[*pktline.ErrorLine](err)
			lacking = refused && (strings.Contains(line.Text, "not our ref") || strings.Contains(line.Text, "filter"))
			return err
		}
		_, err := io.Copy(pack, s.demultiplex(reply, &heard{}))
		return err
	})
	if lacking {
		return fmt.Errorf("%w: %w", ErrNotServed, err)
	}
	return err
}

func (s *Session) encode(request FetchRequest) (*bytes.Buffer, error) {
	var body bytes.Buffer
	encoder := pktline.NewEncoder(&body)
	var lines []string
	capabilities := " " + s.ask("multi_ack_detailed", sideband64k, "ofs-delta", "no-progress", "shallow", "filter")
	if s.version == 2 {
		if err := encoder.EncodeString("command=fetch\n"); err != nil {
			return nil, err
		}
		body.WriteString(delimiter)
		lines, capabilities = []string{"ofs-delta\n", "no-progress\n"}, ""
	}
	for _, hash := range request.Want {
		lines, capabilities = append(lines, "want "+hash.String()+capabilities+"\n"), ""
	}
	if request.Shallow && s.can("shallow") {
		lines = append(lines, "deepen 1\n")
	}
	if request.Filter != NoFilter && s.Filters() {
		lines = append(lines, "filter "+string(request.Filter)+"\n")
	}
	if s.version != 2 {
		lines = append(lines, pktline.FlushString)
	}
	for _, hash := range request.Have {
		lines = append(lines, "have "+hash.String()+"\n")
	}
	if lines = append(lines, "done\n"); s.version == 2 {
		lines = append(lines, pktline.FlushString)
	}
	return &body, encoder.EncodeString(lines...)
}

// skipNegotiation reads up to the pack, past acknowledgements that have no use after a single round.
func skipNegotiation(reply *bufio.Reader) error {
	lines := pktline.NewScanner(reply)
	for {
		next, err := reply.Peek(len(delimiter) + 1)
		switch {
		case err == nil && (string(next[:4]) == "PACK" || next[4] <= byte(sideband.ErrorMessage)):
			return nil
		case bytes.HasPrefix(next, []byte(delimiter)):
			_, _ = reply.Discard(len(delimiter)) // these bytes are in the buffer
		case !lines.Scan():
			return endOf(lines)
		}
	}
}
