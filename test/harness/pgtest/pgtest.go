// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build unix

// Package pgtest runs a PostgreSQL server on loopback for a test.
package pgtest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"k8s.io/apimachinery/pkg/util/wait"
)

// binVariable names the folder of initdb, postgres and psql. If it is set, a test is never skipped.
const binVariable = "PORCH_POSTGRES"

const name = "porch"

// Server has one database, and a user who owns it.
type Server struct {
	bin, dir, port, password string
	// account is nil unless the test runs as root, which PostgreSQL refuses.
	account *syscall.Credential
	process *exec.Cmd
}

// Find returns the folder of PostgreSQL's programs, or a reason to skip the test.
func Find() (string, error) {
	if bin := os.Getenv(binVariable); bin != "" {
		return bin, nil
	}
	if initdb, err := exec.LookPath("initdb"); err == nil {
		initdb, err = filepath.EvalSymlinks(initdb)
		return filepath.Dir(initdb), err
	}
	if debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(debian) > 0 {
		return filepath.Dir(debian[len(debian)-1]), nil
	}
	return "", errors.New("PostgreSQL is not installed: put initdb on PATH, or set " + binVariable + " to its folder")
}

// Start runs a server until the test ends, and skips the test if there is no PostgreSQL.
func Start(t testing.TB) *Server {
	t.Helper()
	bin, err := Find()
	if err != nil {
		t.Skip(err)
	}
	// The test's own folder is closed to other accounts.
	dir, err := os.MkdirTemp("", "porch-postgres-")
	must(t, err)
	s := &Server{bin: bin, dir: dir, password: rand.Text()}
	t.Cleanup(func() {
		s.Stop()
		_ = os.RemoveAll(dir)
	})
	passwordFile := filepath.Join(dir, "password")
	must(t, os.WriteFile(passwordFile, []byte(s.password), 0o600))
	if os.Geteuid() == 0 {
		nobody, err := user.Lookup("nobody")
		must(t, err)
		uid, _ := strconv.Atoi(nobody.Uid)
		gid, _ := strconv.Atoi(nobody.Gid)
		s.account = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		must(t, errors.Join(os.Chown(dir, uid, gid), os.Chown(passwordFile, uid, gid)))
	}
	initdb := s.command("initdb", "--pgdata=data", "--username="+name, "--pwfile=password", "--auth=scram-sha-256",
		"--encoding=UTF8", "--locale=C", "--no-sync")
	if out, err := initdb.CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, out)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	_, s.port, _ = net.SplitHostPort(listener.Addr().String())
	must(t, listener.Close())
	s.Resume(t)
	s.psql(t, "postgres", "CREATE DATABASE "+name)
	return s
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (s *Server) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(s.bin, program), args...)
	cmd.Dir, cmd.SysProcAttr = s.dir, &syscall.SysProcAttr{Credential: s.account}
	return cmd
}

func (s *Server) url(database string) string {
	return fmt.Sprintf("postgres://%s:%s@127.0.0.1:%s/%s?sslmode=disable", name, s.password, s.port, database)
}

// Variables are the DB_* variables that lead to the server.
func (s *Server) Variables() map[string]string {
	return map[string]string{
		"DB_HOST": "127.0.0.1", "DB_PORT": s.port, "DB_NAME": name, "DB_USER": name, "DB_PASSWORD": s.password,
	}
}

// Getenv reads Variables.
func (s *Server) Getenv(key string) string {
	return s.Variables()[key]
}

// Stop shuts the server down, and keeps its data.
func (s *Server) Stop() {
	if s.process != nil {
		_ = s.process.Process.Signal(syscall.SIGINT)
		_ = s.process.Wait()
		s.process = nil
	}
}

// Resume starts a stopped server on the same port, and waits until it answers.
func (s *Server) Resume(t testing.TB) {
	t.Helper()
	if s.process != nil {
		return
	}
	log, err := os.Create(filepath.Join(s.dir, "log"))
	must(t, err)
	defer func() { _ = log.Close() }()
	cmd := s.command("postgres", "-D", "data", "-h", "127.0.0.1", "-p", s.port, "-k", "", "-F")
	cmd.Stderr = log
	must(t, cmd.Start())
	s.process = cmd
	err = wait.PollUntilContextTimeout(context.Background(), 50*time.Millisecond, time.Minute, true,
		func(ctx context.Context) (bool, error) {
			conn, err := pgx.Connect(ctx, s.url("postgres"))
			return err == nil && conn.Close(ctx) == nil, nil
		})
	if err != nil {
		out, _ := os.ReadFile(log.Name())
		t.Fatalf("PostgreSQL did not start: %v\n%s", err, out)
	}
}

// SQL runs a script with psql, and returns the rows that it selects.
func (s *Server) SQL(t testing.TB, script string) string {
	t.Helper()
	return s.psql(t, name, script)
}

func (s *Server) psql(t testing.TB, database, script string) string {
	t.Helper()
	cmd := s.command("psql", "--no-psqlrc", "--quiet", "--tuples-only", "--no-align",
		"--set=ON_ERROR_STOP=1", s.url(database))
	cmd.Env = append(os.Environ(), "PGCLIENTENCODING=UTF8", "PGOPTIONS=-c client_min_messages=warning")
	var stderr strings.Builder
	cmd.Stdin, cmd.Stderr = strings.NewReader(script), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("psql: %v\n%s", err, &stderr)
	}
	return strings.TrimSpace(string(out))
}
