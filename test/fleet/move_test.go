// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package fleet_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	config "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/test/harness"
)

var _ = DescribeTable("A variant carries on when both its repositories move", func(api harness.RepositoryOption) {
	old := map[string]harness.Remote{
		"blueprints": addBlueprints(api), "edge": t.AddRepository("edge", harness.Deployment, api),
	}
	applyVariant("app", fromLatest, toEdge)
	approve("app", first)
	moved, requests := map[string]harness.Remote{}, map[string]int{}
	for name, remote := range old {
		moved[name] = t.NewRemote(name + "-moved")
		remote.Git("push", "--mirror", moved[name].URL)
		Expect(t.MergePatch(t.Repository(name), fmt.Sprintf(`{"spec":{"git":{"repo":%q}}}`, moved[name].URL))).
			To(Succeed())
		t.AwaitRepository(name, config.ReasonReady)
		requests[name] = remote.Requests()
	}
	awaitTarget("app", first, published)
	Expect(moved["edge"].Refs()).To(Equal(old["edge"].Refs()))

	release(moved["blueprints"], "v2", blueprint("two"))
	approve("app", second)
	Expect(moved["edge"].Git("show", "app/v2:app/Kptfile")).To(has(moved["blueprints"].URL, "ref: app/v2"))
	for name, remote := range old {
		Expect(remote.Requests()).To(Equal(requests[name]), name)
	}
},
	Entry("on v1alpha2", onV1alpha2),
	Entry("on v1alpha1", Label("v1alpha1"), harness.NotMigrated),
)
