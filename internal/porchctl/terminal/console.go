// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package terminal is porchctl's streams. Scripts compare what porchctl prints, so hints and progress appear only on
// a terminal.
package terminal

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/term"

	"github.com/porch-operator/porch/internal/content"
)

const eraseLine = "\r\x1b[K"

// Console may be used from several goroutines, except for direct writes to Out.
type Console struct {
	In  io.Reader
	Out io.Writer

	err io.Writer
	mu  sync.Mutex
	// progressing says that the cursor is on a progress line, which the next output replaces.
	progressing bool
	// midLine says that the last note had no line end.
	midLine atomic.Bool
}

// New wraps a process's streams.
func New(in io.Reader, out, err io.Writer) *Console {
	return &Console{In: in, Out: out, err: err}
}

// Interactive reports whether a person is reading stderr.
func (c *Console) Interactive() bool { return width(c.err) > 0 }

// OutIsTerminal reports whether a person is reading stdout.
func (c *Console) OutIsTerminal() bool { return width(c.Out) > 0 }

// width is 0 for anything but a terminal that understands escape sequences.
func width(stream io.Writer) int {
	file, ok := stream.(*os.File)
	if !ok || os.Getenv("TERM") == "dumb" {
		return 0
	}
	columns, _, err := term.GetSize(int(file.Fd()))
	if err != nil {
		return 0
	}
	// A new pseudo-terminal has no size.
	return cmp.Or(columns, 80)
}

// Printf writes a line to stdout.
func (c *Console) Printf(format string, args ...any) {
	c.write(c.Out, fmt.Sprintf(format+"\n", args...), false)
}

// Notef writes a line to stderr.
func (c *Console) Notef(format string, args ...any) {
	c.Note(fmt.Sprintf(format+"\n", args...))
}

// Note writes text to stderr.
func (c *Console) Note(text string) {
	if c.Interactive() {
		text = content.Visible(text)
	}
	c.midLine.Store(!strings.HasSuffix(text, "\n"))
	c.write(c.err, text, false)
}

// EndLine makes the next note start on a line of its own.
func (c *Console) EndLine() {
	if c.midLine.Load() {
		c.Note("\n")
	}
}

// Hintf writes a line to stderr, on a terminal.
func (c *Console) Hintf(format string, args ...any) {
	if c.Interactive() {
		c.Notef(format, args...)
	}
}

// Progress shows what is being waited for, on a terminal, until the next output. Empty text removes it.
func (c *Console) Progress(text string) {
	if columns := width(c.err); columns > 0 {
		line := []rune(content.Visible(strings.Join(strings.Fields(text), " ")))
		c.write(c.err, string(line[:min(len(line), columns-1)]), text != "")
	}
}

func (c *Console) write(to io.Writer, text string, progressing bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.progressing {
		_, _ = io.WriteString(c.err, eraseLine)
	}
	c.progressing = progressing
	_, _ = io.WriteString(to, text)
}
