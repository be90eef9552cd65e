// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package main

import (
	"os"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/sandbox"
)

// commandVariable makes the test binary act as porch-sandbox.
const commandVariable = "PORCH_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	sandbox.Reexec()
	if os.Getenv(commandVariable) != "" {
		main()
		return
	}
	m.Run()
}

func TestArgumentsAfterTheDashesGoToTheManager(t *testing.T) {
	NewWithT(t).Expect(parseFlags([]string{"--dir", "here", "--", "--dir=there", "-v"})).To(Equal(
		sandbox.Options{Dir: "here", Replicas: 1, ManagerArgs: []string{"--dir=there", "-v"}, Log: os.Stderr}))
}

func TestMistakenArgumentsAreRefused(t *testing.T) {
	for situation, c := range map[string]struct {
		args []string
		want string
	}{
		"a directory without its flag":   {[]string{"here"}, `"here"`},
		"a stray word before the dashes": {[]string{"here", "--", "-v"}, `"here"`},
		"a manager's flag too early":     {[]string{"--reconcilers=repositories"}, "--reconcilers"},
		"no managers":                    {[]string{"--replicas=0"}, "at least 1"},
	} {
		_, err := parseFlags(c.args)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(c.want)), situation)
	}
}
