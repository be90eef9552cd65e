// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build bench

package bench_test

import (
	"fmt"
	"strings"

	"github.com/porch-operator/porch/test/harness"
)

// tagsPerPackage makes six revisions of each package, with the one on the branch.
const tagsPerPackage = 5

const kptfile = `apiVersion: kpt.dev/v1
kind: Kptfile
metadata:
  name: %s
  annotations:
    config.kubernetes.io/local-config: "true"
pipeline:
  mutators:
  - image: set-namespace:v0.4.1
    configMap:
      namespace: shop
  - image: set-labels:v0.2.0
    configMap:
      team: platform
`

func configMap(name, value string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: %s\n  namespace: example\ndata:\n"+
		"  value: %q\n", name, value)
}

// packageFiles is ten small files, with a pipeline of two builtins. Versions differ in one file.
func packageFiles(name string, version int) map[string]string {
	files := map[string]string{"Kptfile": fmt.Sprintf(kptfile, name)}
	for i := range 9 {
		files[fmt.Sprintf("cm%d.yaml", i)] = configMap(fmt.Sprint("cm", i), name)
	}
	files["cm0.yaml"] = configMap("cm0", fmt.Sprint(name, " ", version))
	return files
}

// seed makes a remote with a commit for each tag, packed as a Git host would keep it.
func seed(t *harness.Tenant, name string, packages, versions int) harness.Remote {
	var stream strings.Builder
	data := func(text string) { fmt.Fprintf(&stream, "data %d\n%s\n", len(text), text) }
	mark := 0
	for version := 1; version <= versions; version++ {
		for i := range packages {
			pkg := fmt.Sprint("seeded-", i)
			mark++
			fmt.Fprintf(&stream, "commit refs/heads/main\nmark :%d\ncommitter Seed <seed@example.com> %d +0000\n", mark,
				1_700_000_000+mark)
			data(fmt.Sprintf("Approving package revision %[1]s/%[2]d\n"+
				"\nkpt:{\"package\":%[1]q,\"workspaceName\":\"w%[2]d\",\"revision\":\"%[2]d\"}\n", pkg, version))
			for path, text := range packageFiles(pkg, version) {
				fmt.Fprintf(&stream, "M 100644 inline %s/%s\n", pkg, path)
				data(text)
			}
			fmt.Fprintf(&stream, "reset refs/tags/%s/v%d\nfrom :%d\n\n", pkg, version, mark)
		}
	}
	remote := t.NewRemote(name)
	remote.Pipe(stream.String(), "fast-import", "--quiet")
	remote.Git("gc", "--quiet")
	return remote
}
