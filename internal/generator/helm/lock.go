// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package helm

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/finding"
)

// Lock says where a vendored chart came from.
type Lock struct {
	// Repo has no credentials.
	Repo string `json:"repo"`
	// Requested is the range that resolved to Version, if it was one.
	Requested string `json:"requested,omitempty"`
	Version   string `json:"version"`
	// Digest is that of the archive, and Manifest that of its manifest in an OCI registry.
	Digest   string `json:"digest"`
	Manifest string `json:"manifest,omitempty"`
	// Checksum is that of the files as they were unpacked.
	Checksum string `json:"checksum"`
	// Dropped are the dotted paths of the values that only earlier versions had.
	Dropped []string `json:"dropped,omitempty"`
}

// Pulled is a chart that is ready to be vendored.
type Pulled struct {
	Lock  Lock
	Files content.Files
}

// LockKey is the note that holds the lock of the chart in a folder.
func LockKey(dir string) string {
	return LockNote + strings.ReplaceAll(strings.TrimPrefix(dir, DefaultChartHome+"/"), "/", ".")
}

// ParseLock returns the zero Lock for a note that is absent or unreadable.
func ParseLock(note string) Lock {
	var lock Lock
	if json.Unmarshal([]byte(note), &lock) != nil {
		return Lock{}
	}
	return lock
}

// Note is the lock as the Kptfile holds it.
func (l Lock) Note() string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // A range has < and >.
	_ = encoder.Encode(l)        // Strings always encode.
	return strings.TrimSpace(text.String())
}

// Edited reports whether the chart's files are no longer those that were unpacked.
func (l Lock) Edited(files content.Files) bool {
	return l.Checksum != "" && len(files) > 0 && l.Checksum != Checksum(files)
}

// LostEdits reports that the next version replaces the chart in dir, if its files were edited.
func (l Lock) LostEdits(dir string, files content.Files, next Lock) []finding.Finding {
	had := "the chart had edits of its own"
	if l.Checksum == "" {
		// Without a lock, what the folder holds is the user's unless it is this very chart.
		had, l.Checksum = "the chart was added by hand, so it may have had edits", next.Checksum
	}
	if !l.Edited(files) {
		return nil
	}
	return []finding.Finding{{
		Kind: finding.LostEdit, File: dir, Cause: Checksum(files),
		Message: fmt.Sprintf("%s, and version %s has replaced it. Git's history has the edits; "+
			"to keep one, make it in the values or with a step after %s", had, next.Version, RenderFunction),
	}}
}

// Checksum identifies the names and text of files, whatever their line endings.
func Checksum(files content.Files) string {
	sum := sha256.New()
	for _, name := range files.Paths() {
		text := strings.ReplaceAll(string(files[name].Data), "\r\n", "\n")
		_, _ = fmt.Fprintf(sum, "%q %d %s", name, len(text), text)
	}
	return fmt.Sprintf("%.8x", sum.Sum(nil))
}
