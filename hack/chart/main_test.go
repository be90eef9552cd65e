// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package main

import (
	"bytes"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/kio"
)

// byName returns each object as JSON.
func byName(g Gomega, manifests string) map[string]string {
	nodes, err := (&kio.ByteReader{Reader: strings.NewReader(manifests), OmitReaderAnnotations: true}).Read()
	g.Expect(err).NotTo(HaveOccurred())
	objects := map[string]string{}
	for _, node := range nodes {
		data, err := node.MarshalJSON()
		g.Expect(err).NotTo(HaveOccurred())
		objects[node.GetKind()+" "+node.GetName()] = string(data)
	}
	return objects
}

func TestHelmRendersWhatConfigHas(t *testing.T) {
	helm := os.Getenv("PORCH_HELM")
	if helm == "" {
		t.Skip("PORCH_HELM is not set")
	}
	g, dir := NewWithT(t), t.TempDir()
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), "../../config/default")
	g.Expect(err).NotTo(HaveOccurred())
	manifests, err := built.AsYaml()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(generate(bytes.NewReader(manifests), dir, "1.2.3")).To(Succeed())
	run := func(args ...string) string {
		out, err := exec.Command(helm, slices.Concat(args, []string{dir, "--kube-version=1.34.0"})...).CombinedOutput()
		g.Expect(err).NotTo(HaveOccurred(), "%s", out)
		return string(out)
	}
	run("lint", "--strict")

	want := byName(g, strings.NewReplacer(": "+namespace, ": elsewhere", ": kustomize\n", ": Helm\n").
		Replace(string(manifests)))
	delete(want, "Namespace elsewhere")
	got := byName(g, run("template", "--namespace=elsewhere"))
	g.Expect(got).To(HaveLen(len(want)))
	added := strings.NewReplacer(`,"helm.sh/resource-policy":"keep"`, "",
		`"envFrom":[],`, "", `"imagePullSecrets":[],`, "", `"nodeSelector":{},`, "", `"tolerations":[],`, "")
	for name, object := range want {
		g.Expect(added.Replace(got[name])).To(MatchJSON(object), name)
		g.Expect(strings.Contains(got[name], `"keep"}`)).To(Equal(strings.HasPrefix(name, "CustomResource")), name)
	}

	g.Expect(byName(g, run("template", "--set=replicas=3,image=example.com/porch:v2,nodeSelector.pool=ops"))).To(
		HaveKeyWithValue("Deployment porch-controllers", And(ContainSubstring(`"replicas":3`),
			ContainSubstring(`"image":"example.com/porch:v2"`), ContainSubstring(`"nodeSelector":{"pool":"ops"}`))))
}
