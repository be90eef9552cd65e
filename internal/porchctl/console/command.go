// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package console is porchctl's pages for a browser. It holds no rule of its own: it reads and changes the cluster
// with the code of the commands, as the user of the kubeconfig.
package console

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/session"
)

// usualPort is the same for everyone, so that a colleague's link opens in one's own console.
const usualPort = 7460

type command struct {
	*session.Session
	port      uint16
	open, all bool
}

// NewCommand returns "porchctl ui".
func NewCommand(s *session.Session) *cobra.Command {
	c := &command{Session: s}
	cmd := &cobra.Command{
		Use:   "ui",
		Short: "Open the console in a browser",
		Long: `Serves the console on this machine until you press Ctrl-C, and prints its address. The console acts with
your kubeconfig, and the address holds a token that lets a browser do so: keep it to yourself.

It starts with every namespace that it can find and you may read. --namespace takes one, or several with commas.`,
		Example: `  porchctl ui
  porchctl ui --namespace team-a,team-b --open=false`,
		Args: cobra.NoArgs,
		RunE: s.Run(c.run),
	}
	s.Connects(cmd)
	flags := cmd.Flags()
	flags.Uint16Var(&c.port, "port", 0,
		fmt.Sprintf("`PORT` on 127.0.0.1. The default is %d or, if that is taken, any free one.", usualPort))
	flags.BoolVar(&c.open, "open", true, "Open the browser, if porchctl runs in a terminal.")
	flags.BoolVarP(&c.all, "all-namespaces", "A", false, "Start with all namespaces, even if --namespace names some.")
	return cmd
}

func (c *command) run(ctx context.Context, client *cluster.Client, _ []string) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	named, err := parseScope(client.Namespace)
	if err != nil {
		return err
	}
	listener, err := c.listen()
	if err != nil {
		return fmt.Errorf("%w; choose another --port", err)
	}
	s := newServer(ctx, client, named)
	if c.HasNamespace() && !c.all {
		s.usual = named
	}
	door := newGuard(listener.Addr().(*net.TCPAddr).Port, s.routes())
	web := &http.Server{Handler: door, ReadHeaderTimeout: time.Minute}
	context.AfterFunc(ctx, func() { _ = web.Close() })
	go s.warmUp(ctx)

	c.Printf("%s", door.address(door.token))
	c.Hintf("The console runs at that address until you press Ctrl-C.")
	if c.open && c.OutIsTerminal() {
		go c.browse(door.address(door.ticket))
	}
	if err := web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (c *command) listen() (net.Listener, error) {
	on := func(port uint16) (net.Listener, error) {
		return net.Listen("tcp", net.JoinHostPort(loopback, strconv.Itoa(int(port))))
	}
	if c.port == 0 {
		if listener, err := on(usualPort); err == nil {
			return listener, nil
		}
	}
	return on(c.port)
}

func (c *command) browse(address string) {
	opener := exec.Command("xdg-open", address)
	switch runtime.GOOS {
	case "darwin":
		opener = exec.Command("open", address)
	case "windows":
		opener = exec.Command("rundll32", "url.dll,FileProtocolHandler", address)
	}
	if err := opener.Run(); err != nil {
		c.Notef("No browser could be started (%v), so open the address yourself.", err)
	}
}
