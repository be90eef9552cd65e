// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// tools are the absolute paths of the programs that a sandbox runs.
type tools struct {
	self, etcd, apiServer, controllerManager, kubectl string
}

func findTools() (tools, error) {
	self, err := os.Executable()
	if err != nil {
		return tools{}, err
	}
	var dirs []string
	if assets := os.Getenv("KUBEBUILDER_ASSETS"); assets != "" {
		dirs = append(dirs, assets)
	}
	dirs = append(dirs, filepath.Dir(self))
	// "go test" and "go run" put the executable far from the checkout that it was built in.
	if _, source, _, _ := runtime.Caller(0); filepath.IsAbs(source) {
		dirs = append(dirs, filepath.Join(filepath.Dir(source), "..", "..", "bin"))
	}
	find := func(name string) string {
		path, findErr := findTool(name, dirs)
		err = errors.Join(err, findErr)
		return path
	}
	found := tools{self, find("etcd"), find("kube-apiserver"), find("kube-controller-manager"), find("kubectl")}
	return found, err
}

// findTool looks in dirs, and then on PATH.
func findTool(name string, dirs []string) (string, error) {
	for _, dir := range dirs {
		path, err := filepath.Abs(filepath.Join(dir, name))
		if err != nil {
			return "", err
		}
		if _, err := exec.LookPath(path); err == nil {
			return path, nil
		}
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf(
			"%s is not next to this program, in KUBEBUILDER_ASSETS or on PATH; `make kube-tools` installs it", name)
	}
	return filepath.Abs(path)
}
