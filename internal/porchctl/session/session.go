// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package session is what porchctl's commands share: the connection, its flags, and the completion of names.
package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/client-go/rest"

	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/terminal"
)

const (
	defaultTimeout = 2 * time.Minute
	defaultServer  = "http://localhost:8080"
	kubectlMark    = "kubectl"
)

// Session is one run of porchctl.
type Session struct {
	*terminal.Console
	// TruncateOutput shortens what functions printed.
	TruncateOutput bool
	// APIVersion is the flag's value.
	APIVersion string

	connection *genericclioptions.ConfigFlags
	wait       bool
	timeout    time.Duration
}

// New reads no configuration yet.
func New(out *terminal.Console) *Session {
	return &Session{Console: out, connection: genericclioptions.NewConfigFlags(true), wait: true}
}

// Connects gives a command, and those below it, the flags that reach a cluster.
func (s *Session) Connects(cmd *cobra.Command) {
	flags := cmd.PersistentFlags()
	s.connection.AddFlags(flags)
	MarkKubectlFlags(flags)
	flags.DurationVar(&s.timeout, "timeout", defaultTimeout, "How long each wait may take. 0 means no limit.")
}

// Group makes a command the parent of others that connect to a cluster.
func (s *Session) Group(group *cobra.Command, commands ...*cobra.Command) *cobra.Command {
	s.Connects(group)
	group.PersistentFlags().BoolVar(&s.wait, "wait", true, "Wait for the outcome of a change.")
	// By itself, cobra answers a mistyped command with the help and exit code 0.
	group.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return cmd.Help()
		}
		return fmt.Errorf("unknown command %q for %q", args[0], cmd.CommandPath())
	}
	group.AddCommand(commands...)
	return group
}

// MarkKubectlFlags says that the flags so far are kubectl's, which the reference only names.
func MarkKubectlFlags(flags *pflag.FlagSet) {
	flags.VisitAll(func(f *pflag.Flag) { _ = flags.SetAnnotation(f.Name, kubectlMark, []string{}) })
}

// IsKubectlFlag reports whether MarkKubectlFlags saw the flag.
func IsKubectlFlag(f *pflag.Flag) bool {
	_, marked := f.Annotations[kubectlMark]
	return marked
}

// HasNamespace reports whether the command line names a namespace.
func (s *Session) HasNamespace() bool { return *s.connection.Namespace != "" }

// ErrNoCluster means that neither the flags nor a kubeconfig name one.
var ErrNoCluster = errors.New("no cluster is configured; set KUBECONFIG, or give --kubeconfig")

// Connection returns the cluster and the namespace that the flags and the kubeconfig name.
func (s *Session) Connection() (*rest.Config, string, error) {
	config, err := s.connection.ToRESTConfig()
	if err != nil {
		return nil, "", err
	}
	loader := s.connection.ToRawKubeConfigLoader()
	// client-go would try a port of this machine.
	if raw, _ := loader.RawConfig(); len(raw.Clusters) == 0 && *s.connection.APIServer == "" &&
		config.Host == defaultServer {
		return nil, "", ErrNoCluster
	}
	namespace, _, err := loader.Namespace()
	return config, namespace, err
}

// Client connects as the flags and the kubeconfig say.
func (s *Session) Client() (*cluster.Client, error) {
	config, namespace, err := s.Connection()
	if err != nil {
		return nil, err
	}
	return cluster.New(config, s.Console, cluster.Options{
		Namespace:  namespace,
		APIVersion: cmp.Or(s.APIVersion, os.Getenv("PORCHCTL_API_VERSION")),
		Wait:       s.wait,
		Timeout:    s.timeout,
	})
}

// Run makes a command's RunE from a function that needs a client. Checks that need none belong in the command's Args.
func (s *Session) Run(
	run func(ctx context.Context, c *cluster.Client, args []string) error,
) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		c, err := s.Client()
		if err != nil {
			return err
		}
		return run(cmd.Context(), c, args)
	}
}
