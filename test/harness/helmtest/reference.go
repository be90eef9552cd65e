// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package helmtest

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/porch-operator/porch/internal/generator/helm/chart"
)

// CorpusCharts returns the folders of the charts below PORCH_CORPUS, if that is set.
func CorpusCharts() []string {
	corpus := os.Getenv("PORCH_CORPUS")
	if corpus == "" {
		return nil
	}
	dirs, _ := filepath.Glob(filepath.Join(corpus, "charts", "*"))
	return dirs
}

// Template returns helm template, for our Kubernetes version. It skips the test if there is no helm.
func Template(t testing.TB, dir string, flags ...string) *exec.Cmd {
	t.Helper()
	binary := os.Getenv("PORCH_HELM")
	if _, err := exec.LookPath("helm"); binary == "" && err != nil {
		t.Skip("there is no helm in PORCH_HELM or PATH")
	}
	args := append([]string{"template", dir, "--kube-version", chart.DefaultKubeVersion}, flags...)
	cmd := exec.CommandContext(t.Context(), cmp.Or(binary, "helm"), args...)
	cmd.Env = []string{"HOME=" + t.TempDir()}
	return cmd
}
