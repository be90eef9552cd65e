// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package fleet_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/test/harness"
)

var _ = It("fans a Helm package out, with each site's values and labels, through a new chart",
	Label("v1alpha1"), func() {
		const page, deployment = "generated/greeter/configmap_greeter.yaml", "generated/greeter/deployment_greeter.yaml"
		t.AddRepository("blueprints")
		t.Release("blueprints.greeter.first", harness.Init(), readPackage("../../examples/greeter"))
		sites := map[string]harness.Remote{
			"paris": t.AddRepository("paris", harness.Deployment),
			"oslo":  t.AddRepository("oslo", harness.Deployment, harness.NotMigrated),
		}
		applyConfigMap("paris", "site: paris", "site: Paris, greeting: Bonjour, replicas: '5'")
		applyConfigMap("oslo", "site: oslo", "site: Oslo, service.enabled: 'false'")
		applySet("web", "upstream: {repo: blueprints, package: greeter, latest: true}", `targets: [{
		objectSelector: {apiVersion: v1, kind: ConfigMap, matchExpressions: [{key: site, operator: Exists}]},
		template: {injectors: [{nameExpr: target.name}], pipeline: {mutators: [
			{image: 'set-labels:v0.2', configMapExprs: [{key: site, valueExpr: target.name}]}]}}}]`)

		publish := func(workspace, tag, word string) {
			GinkgoHelper()
			for site := range sites {
				approve("web-"+site+"-greeter", site+".greeter."+workspace)
			}
			awaitSet("web", counts("Current", 2))
			at := tag + ":greeter/"
			for site, remote := range sites {
				Expect(remote.Git("show", at+deployment)).To(has("site: " + site))
			}
			Expect(sites["paris"].Git("show", at+page, at+deployment, at+"generated/greeter")).
				To(has("Bonjour "+word+" Paris", "replicas: 5", "namespace: greeter", "service_greeter.yaml"))
			Expect(sites["oslo"].Git("show", at+page, at+deployment, at+"generated/greeter")).
				To(And(has("Hello "+word+" Oslo", "replicas: 2"), Not(has("service_greeter.yaml"))))
		}
		publish("packagevariant-1", "greeter/v1", "from")

		const template = "charts/greeter/templates/configmap.yaml"
		t.Release("blueprints.greeter.second", harness.CopyOf("blueprints.greeter.first"),
			files{template: strings.Replace(t.Files("blueprints.greeter.first")[template], " from ", " to ", 1)})
		publish("packagevariant-2", "greeter/v2", "to")
	})
