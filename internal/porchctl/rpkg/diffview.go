// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rpkg

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/porchctl/session"
	"github.com/porch-operator/porch/internal/porchctl/terminal"
	"github.com/porch-operator/porch/internal/review"
)

const (
	colorAuto   = "auto"
	colorAlways = "always"

	outputText  = "text"
	outputPatch = "patch"
	outputJSON  = "json"
)

var (
	colorModes  = []string{colorAuto, colorAlways, "never"}
	diffOutputs = []string{outputText, outputPatch, outputJSON}
)

// diffView is the flags that say how a diff looks.
type diffView struct {
	*session.Session
	options       review.Options
	color, output string
	stat, all     bool
}

func newDiffView(s *session.Session, cmd *cobra.Command) *diffView {
	v := &diffView{Session: s}
	flags := cmd.Flags()
	flags.StringVarP(&v.output, "output", "o", outputText,
		"`FORMAT` of the diff: text, patch for git apply, or json.")
	flags.BoolVar(&v.stat, "stat", false, "Show only how many lines of each file differ.")
	flags.BoolVar(&v.options.Rendered, "rendered", false, "Show only what a site applies.")
	flags.BoolVar(&v.all, "unfold", false, "Also show a generator's input, CRD schemas, and comments.")
	flags.BoolVar(&v.options.Raw, "raw", false,
		"Also compare kpt's merge keys and the Kptfile's record of the last render. A patch always does.")
	flags.BoolVar(&v.options.ShowSecrets, "show-secrets", false,
		"Show the values of Secrets, which are otherwise hidden.")
	flags.StringVar(&v.color, "color", colorAuto,
		"`WHEN` to colour the diff: always, never, or auto for a terminal unless NO_COLOR is set.")
	session.CompleteFlag(cmd, "color", session.Choices(colorModes...))
	session.CompleteFlag(cmd, "output", session.Choices(diffOutputs...))
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if v.stat && v.output != outputText {
			return errors.New("give --stat or --output, not both")
		}
		v.options.Raw = v.options.Raw || v.output == outputPatch
		return cmp.Or(checkChoice("color", v.color, colorModes), checkChoice("output", v.output, diffOutputs))
	}
	return v
}

func checkChoice(what, value string, choices []string) error {
	if !slices.Contains(choices, value) {
		return fmt.Errorf("invalid %s %q; must be one of: %v", what, value, choices)
	}
	return nil
}

func (v *diffView) style() review.Style {
	// Whoever names a path wants to see it.
	style := review.Style{Terminal: v.OutIsTerminal(), Unfolded: v.all || v.options.Raw || len(v.options.Paths) > 0}
	style.Color = v.color == colorAlways || (v.color == colorAuto && style.Terminal && os.Getenv("NO_COLOR") == "")
	return style
}

func (v *diffView) show(before, after content.Files) error {
	change := review.Compare(before, after, v.options)
	if v.output == outputJSON {
		return printJSON(v.Session, change)
	}
	return v.print(change)
}

func (v *diffView) print(change review.Change) error {
	const hidden = "Secret values are hidden; --show-secrets shows them."
	switch withheld := change.Withheld(); {
	case change.Empty():
		v.Hintf("No differences.")
		return nil
	case v.stat:
		return v.Print(change.Stat(v.style()))
	case v.output == outputPatch && len(withheld) > 0:
		defer v.Notef("Warning: git apply refuses this patch, which leaves out %s. %s",
			terminal.OneLine(strings.Join(withheld, ", ")), hidden)
	case v.output != outputPatch && change.HidesSecrets:
		defer v.Hintf(hidden)
	}
	if v.output == outputPatch {
		return v.Print(change.Patch(v.style()))
	}
	return v.Print(change.Text(v.style()))
}

// noteLeftOut is for a diff that an approval will follow, since that is for the whole revision.
func (v *diffView) noteLeftOut(files int) {
	if files > 0 {
		v.Hintf("This leaves out %s, which an approval covers too.", review.Count(files, "changed file"))
	}
}

// unescaped are the control characters that package json writes as they are.
var unescaped = regexp.MustCompile(`[\x{7f}-\x{9f}\x{61c}\x{200e}\x{200f}\x{202a}-\x{202e}\x{2066}-\x{2069}]`)

func printJSON[T any](s *session.Session, value T) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	return s.Print(unescaped.ReplaceAllStringFunc(text.String(), func(char string) string {
		return fmt.Sprintf(`\u%04x`, []rune(char)[0])
	}))
}
