// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package kustomize_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/porch-operator/porch/internal/content"
	. "github.com/porch-operator/porch/test/harness/kpttest"
)

func TestMain(m *testing.M) { Main(m) }

const (
	buildStep     = "{image: render-kustomize, configMap: {path: kustomize/prod}}"
	overlay       = "kustomize/prod/kustomization.yaml"
	webDeployment = "generated/prod/deployment_prod-web.yaml"

	web = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 1
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - name: web
        image: web:1
        envFrom:
        - configMapRef: {name: settings}
`
	service  = "apiVersion: v1\nkind: Service\nmetadata:\n  name: web\nspec:\n  ports:\n  - port: 80\n"
	replicas = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\nspec:\n  replicas: 3\n"
)

// shop is a base and an overlay, with files added or replaced.
func shop(changes Texts) content.Files {
	texts := Texts{
		"Kptfile":    Mutating(buildStep),
		".krmignore": "/kustomize/\n",
		"kustomize/base/kustomization.yaml": "resources:\n- web.yaml\n" +
			"configMapGenerator:\n- name: settings\n  envs: [settings.env]\n",
		"kustomize/base/web.yaml":      web + "---\n" + service,
		"kustomize/base/settings.env":  "A=1\nB=1\nC=1\nD=1\nE=1\n",
		overlay:                        "namePrefix: prod-\nresources:\n- ../base\npatches:\n- path: replicas.yaml\n",
		"kustomize/prod/replicas.yaml": replicas,
	}
	maps.Copy(texts, changes)
	return texts.Files()
}

// overlaid is shop with other fields in its overlay.
func overlaid(fields string, files Texts) content.Files {
	return With(shop(files), overlay, content.File{Data: []byte("resources:\n- ../base\n" + fields)})
}

func builtinPlugin(kind, fields string) string {
	return "apiVersion: builtin\nkind: " + kind + "\nmetadata:\n  name: mine\n" + fields + "\n"
}

func generated(files content.Files) []string {
	return slices.DeleteFunc(files.Paths(), func(name string) bool { return !strings.HasPrefix(name, "generated/") })
}
