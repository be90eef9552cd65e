// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// This is the KRM function of the tests. The key "do" of its config says how it behaves.
//
// It edits its input as text, so that it needs only the standard library, and builds in a moment to a static file.
package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"
)

func main() {
	data, err := io.ReadAll(os.Stdin)
	if err != nil {
		panic(err)
	}
	input := string(data)
	_, config, _ := strings.Cut(input, "\nfunctionConfig:")
	setting := func(key string) string {
		if match := regexp.MustCompile(`(?m)^ +` + key + `: "?([^"\n]*)`).FindStringSubmatch(config); match != nil {
			return match[1]
		}
		return ""
	}
	// The host tells pods apart, and the number tells a run from a cached one.
	fmt.Fprintf(os.Stderr, "host=%s run=%d\n", os.Getenv("HOSTNAME"), rand.Int64())
	if gate := setting("gate"); gate != "" {
		awaitGate(gate)
	}
	do(setting("do"), input)
}

// awaitGate leaves a file in the directory to say that it runs, and waits for the file "open".
func awaitGate(dir string) {
	if _, err := os.CreateTemp(dir, "run-"); err != nil {
		panic(err)
	}
	for !exists(dir + "/open") {
		time.Sleep(20 * time.Millisecond)
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func do(action, input string) {
	switch action {
	case "dawdle":
		// This reaches the pod's log.
		_ = os.WriteFile("/proc/1/fd/1", []byte("dawdling\n"), 0)
		time.Sleep(5 * time.Second)
		fallthrough
	case "mutate":
		fmt.Print(strings.ReplaceAll(input, "PLACEHOLDER", "filled"),
			"results:\n- {message: filled in, severity: info}\n")
	case "inspect":
		fmt.Fprintf(os.Stderr, "uid=%d token=%t args=%q env=%q\n", os.Getuid(),
			exists("/var/run/secrets/kubernetes.io"), os.Args[1:], os.Environ())
		fmt.Print(input)
	case "reject":
		fmt.Fprintln(os.Stderr, "policy says no")
		fmt.Print(input, "results:\n- {message: too few replicas, severity: error, file: {path: cm.yaml}}\n")
		os.Exit(3)
	case "nothing":
	case "garbage":
		fmt.Println("Usage: this is not a function")
	case "nameless":
		fmt.Println(`{"apiVersion": "config.kubernetes.io/v1", "kind": "ResourceList", "items": [{"a": "b"}]}`)
	case "flood":
		for line := []byte(strings.Repeat("#", 1<<20) + "\n"); ; {
			_, _ = os.Stdout.Write(line)
		}
	case "hang":
		time.Sleep(time.Hour)
	case "hog":
		held := make([][]byte, 256)
		for i := range held {
			held[i] = slices.Repeat([]byte{1}, 8<<20)
		}
		runtime.KeepAlive(held)
	default:
		panic("cannot " + action)
	}
}
