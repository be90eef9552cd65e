// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Command chart makes a Helm chart of the install manifests on stdin, so that the two cannot differ.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

const (
	// namespace is the one in config/. The release's takes its place.
	namespace = "porch-system"

	pod       = "spec template spec "
	container = pod + "containers [name=manager] "
)

// values are fields of the Deployment. Each has what config/ gives it, or else its empty value.
var values = []struct{ name, path, empty, comment string }{
	{"image", container + "image", "", "The manager's image."},
	{"imagePullSecrets", pod + "imagePullSecrets", "[]", "Such as [{name: registry}]."},
	{"replicas", "spec replicas", "", "All of them serve, and one reconciles."},
	{"args", container + "args", "", "The manager's flags. Keep the first when you add to them."},
	{"envFrom", container + "envFrom", "[]", "Secrets and ConfigMaps with more settings, such as a database's."},
	{"resources", container + "resources", "", "Change goMemLimit along with the memory limit."},
	{"goMemLimit", container + "env [name=GOMEMLIMIT] value", "", "The rest of the memory is for authors' code."},
	{"nodeSelector", pod + "nodeSelector", "{}", "Where the pods may run."},
	{"tolerations", pod + "tolerations", "[]", "The taints that they put up with."},
}

var placeholder = regexp.MustCompile(`VALUE_(\w+)`)

const chartFile = `apiVersion: v2
name: porch-operator
description: Package orchestration for Kubernetes. An independent implementation, compatible with Porch.
version: %[1]q
appVersion: %[1]q
kubeVersion: ">=1.32.0-0"
`

const notes = `Porch Operator is installed in {{ .Release.Namespace }}. To see that it works, run "porchctl check".

"helm uninstall" leaves Git, the CRDs and their objects alone. To remove the last two, run the release's uninstall.sh.
`

func main() {
	log.SetFlags(0)
	version := flag.String("version", "", "The chart's version, without a v.")
	dir := flag.String("dir", "", "The folder to replace with the chart.")
	flag.Parse()
	if *version == "" || *dir == "" {
		log.Fatal("-version and -dir are required")
	}
	if err := generate(os.Stdin, *dir, *version); err != nil {
		log.Fatal(err)
	}
}

func generate(manifests io.Reader, dir, version string) error {
	objects, err := (&kio.ByteReader{Reader: manifests, OmitReaderAnnotations: true}).Read()
	if err != nil {
		return err
	}
	files := map[string]string{"Chart.yaml": fmt.Sprintf(chartFile, version), "templates/NOTES.txt": notes}
	for _, object := range objects {
		switch object.GetKind() {
		case "Namespace":
			if object.GetName() == namespace {
				continue
			}
		case "CustomResourceDefinition":
			// As templates, they are upgraded. To delete one would ask for the deletion of all its objects.
			err = object.PipeE(yaml.SetAnnotation("helm.sh/resource-policy", "keep"))
		case "Deployment":
			files["values.yaml"], err = takeValues(object)
		}
		text, templateErr := template(object)
		if err := errors.Join(err, templateErr); err != nil {
			return fmt.Errorf("%s %s: %w", object.GetKind(), object.GetName(), err)
		}
		files["templates/"+strings.ToLower(object.GetKind())+".yaml"] += "---\n" + text
	}
	err = errors.Join(os.RemoveAll(dir), os.MkdirAll(filepath.Join(dir, "templates"), 0o755))
	for name, text := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	return err
}

// takeValues puts a placeholder in each of their fields, and returns values.yaml.
func takeValues(deployment *yaml.RNode) (string, error) {
	var text strings.Builder
	for _, value := range values {
		path := strings.Fields(value.path)
		parent, err := deployment.Pipe(yaml.Lookup(path[:len(path)-1]...))
		if err != nil || parent == nil {
			return "", errors.Join(err, fmt.Errorf("there is no place for the value %s", value.name))
		}
		field, entry := path[len(path)-1], yaml.NewMapRNode(nil)
		if found := parent.Field(field); found != nil {
			err = entry.PipeE(yaml.SetField(value.name, found.Value.Copy()))
		} else {
			entry, err = yaml.Parse(value.name + ": " + value.empty)
		}
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&text, "# %s\n%s\n", value.comment, entry.MustString())
		if err := parent.PipeE(yaml.Clear(field)); err != nil {
			return "", err
		}
		if err := parent.PipeE(yaml.SetField(field, yaml.NewScalarRNode("VALUE_"+value.name))); err != nil {
			return "", err
		}
	}
	return strings.TrimSuffix(text.String(), "\n"), nil
}

func template(object *yaml.RNode) (string, error) {
	text, err := object.String()
	text = strings.NewReplacer(
		"{{", `{{ "{{" }}`,
		": "+namespace+"\n", ": {{ quote .Release.Namespace }}\n",
		`: "`+namespace+"\"\n", ": {{ quote .Release.Namespace }}\n",
		"managed-by: kustomize", "managed-by: {{ .Release.Service }}",
	).Replace(text)
	return placeholder.ReplaceAllString(text, "{{ toJson .Values.$1 }}"), err
}
