// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package porchctl_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

const (
	catalog      = "ghcr.io/kptdev/krm-functions-catalog/"
	starlark     = catalog + "starlark:v0.5.0"
	setNamespace = catalog + "set-namespace:v0.4.1"
	metadataFile = ".KptRevisionMetadata"
)

// files maps a path to its text.
type files = map[string]string

func kptfile(fields string) string {
	return "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: app\n  annotations:\n" +
		"    config.kubernetes.io/local-config: \"true\"\n" + fields
}

func configMap(name, value string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: %s\n  namespace: example\ndata:\n"+
		"  value: %s\n", name, value)
}

func settings(value string) files { return files{"settings.yaml": configMap("settings", value)} }

// namespaced is a package whose render changes settings.yaml.
func namespaced(value string) files {
	pkg := settings(value)
	pkg["Kptfile"] = kptfile("pipeline:\n  mutators:\n  - image: " + setNamespace +
		"\n    configMap:\n      namespace: shop\n")
	return pkg
}

// scripted is a package whose pipeline is one line of Starlark.
func scripted(source string) files {
	return files{
		"Kptfile": kptfile("pipeline:\n  mutators:\n  - image: " + starlark + "\n    configPath: script.yaml\n"),
		"script.yaml": "apiVersion: fn.kpt.dev/v1alpha1\nkind: StarlarkRun\nmetadata:\n  name: script\nsource: |\n  " +
			source + "\n",
	}
}

func local(path ...string) string { return filepath.Join(home, filepath.Join(path...)) }

func save(dir string, pkg files) {
	GinkgoHelper()
	for name, text := range pkg {
		Expect(os.MkdirAll(filepath.Dir(local(dir, name)), 0o755)).To(Succeed())
		Expect(os.WriteFile(local(dir, name), []byte(text), 0o644)).To(Succeed())
	}
}

// load reads the regular files of a directory, apart from the metadata.
func load(dir string) files {
	GinkgoHelper()
	pkg, root := files{}, os.DirFS(local(dir))
	Expect(fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || name == metadataFile {
			return err
		}
		data, err := fs.ReadFile(root, name)
		pkg[name] = string(data)
		return err
	})).To(Succeed())
	return pkg
}

// start makes an empty draft, given its name.
func start(name string, flags ...string) {
	GinkgoHelper()
	parts := strings.Split(name, ".")
	Expect(porchctl(fmt.Sprintf("rpkg init %s --repository %s --workspace %s", parts[1], parts[0], parts[2]),
		flags...)).To(prints(name + " created"))
}

// edit changes files of a draft, as someone else would.
func edit(name string, pkg files) {
	GinkgoHelper()
	dir := filepath.Join("edits", name)
	must("rpkg pull", name, dir)
	save(dir, pkg)
	must("rpkg push", name, dir)
}

func publish(names ...string) {
	GinkgoHelper()
	must("rpkg propose", names...)
	must("rpkg approve", names...)
}

// release publishes a new package.
func release(name string, pkg files) {
	GinkgoHelper()
	start(name)
	edit(name, pkg)
	publish(name)
}

// revise publishes an edited copy.
func revise(from, workspace string, pkg files) {
	GinkgoHelper()
	name := strings.Fields(must("rpkg copy", from, "--workspace", workspace))[0]
	edit(name, pkg)
	publish(name)
}

// names lists the revisions that rpkg get shows.
func names(args ...string) []string {
	GinkgoHelper()
	return strings.Fields(must(`rpkg get -o jsonpath={.metadata.name}{"\n"}`, args...))
}
