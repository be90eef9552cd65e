// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package porchctl assembles the command line.
package porchctl

import (
	"flag"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/porch-operator/porch/internal/porchctl/check"
	"github.com/porch-operator/porch/internal/porchctl/console"
	"github.com/porch-operator/porch/internal/porchctl/repo"
	"github.com/porch-operator/porch/internal/porchctl/rollout"
	"github.com/porch-operator/porch/internal/porchctl/rpkg"
	"github.com/porch-operator/porch/internal/porchctl/session"
	"github.com/porch-operator/porch/internal/porchctl/terminal"
)

const programName = "porchctl"

// Run carries out a command line, which starts with the program's name.
func Run(out *terminal.Console, commandLine []string) error {
	log.SetLogger(klog.Background())
	cobra.EnableCommandSorting = false
	root, args := newRoot(out), commandLine[1:]
	switch strings.TrimSuffix(filepath.Base(commandLine[0]), ".exe") {
	case "kubectl-porch":
		rename(root, "kubectl porch")
	case "kubectl_complete-porch":
		args = append([]string{cobra.ShellCompRequestCmd}, args...)
	}
	root.SetArgs(args)
	return root.Execute()
}

func newRoot(out *terminal.Console) *cobra.Command {
	root := &cobra.Command{
		Use:   programName,
		Short: "Manage kpt packages in Git, through Porch",
		Example: `  porchctl repo get
  porchctl rpkg clone blueprints.web.first shop --repository deployments`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetOut(out.Out)
	s := session.New(out)
	flags := root.PersistentFlags()
	logging := flag.NewFlagSet("", flag.ContinueOnError)
	klog.InitFlags(logging)
	flags.AddGoFlag(logging.Lookup("v"))
	flags.Lookup("v").Usage = "Log `LEVEL`. 6 shows each request."
	flags.BoolVar(&s.TruncateOutput, "truncate-output", true, "Show only the first lines that a function printed.")
	flags.Bool("stack-trace", false, "Accepted for compatibility.")
	flags.Lookup("stack-trace").Hidden = true

	root.AddCommand(repo.NewCommand(s), rpkg.NewCommand(s), rollout.NewCommand(s), check.NewCommand(s),
		check.NewVersion(s), newReference(out))
	root.AddCommand(console.NewCommand(s))
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpCmd()
	addStockExamples(root)
	return root
}

// addStockExamples covers the commands that cobra supplies.
func addStockExamples(root *cobra.Command) {
	for path, example := range map[string]string{
		"help":                  "porchctl help rpkg clone",
		"completion":            "source <(porchctl completion bash)",
		"completion bash":       "source <(porchctl completion bash)",
		"completion zsh":        "source <(porchctl completion zsh)",
		"completion fish":       "porchctl completion fish | source",
		"completion powershell": "porchctl completion powershell | Out-String | Invoke-Expression",
	} {
		cmd, _, _ := root.Find(strings.Fields(path))
		cmd.Example = "  " + example
	}
}

func rename(root *cobra.Command, name string) {
	root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: name}
	walk(root, func(cmd *cobra.Command) { cmd.Example = strings.ReplaceAll(cmd.Example, programName+" ", name+" ") })
}

// walk visits a command and those below it, apart from hidden ones.
func walk(cmd *cobra.Command, visit func(*cobra.Command)) {
	if cmd.Hidden {
		return
	}
	visit(cmd)
	for _, child := range cmd.Commands() {
		walk(child, visit)
	}
}
