// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package compat_test uses the v1alpha1 API, the migration and the import from outside, on both metadata stores.
package compat_test

import (
	"context"
	"os"
	"slices"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/sandbox"
	"github.com/porch-operator/porch/test/harness"
	"github.com/porch-operator/porch/test/harness/pgtest"
)

var (
	cluster *harness.Cluster
	// database is nil without PostgreSQL.
	database *pgtest.Server
	// t is the administrator of the spec's own namespace.
	t *harness.Tenant
)

func TestMain(m *testing.M) {
	sandbox.Reexec()
	os.Exit(m.Run())
}

func TestCompat(test *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(test, "v1alpha1")
}

var _ = BeforeSuite(func() {
	if _, err := pgtest.Find(); err == nil {
		database = pgtest.Start(GinkgoTB())
		for key, value := range database.Variables() {
			GinkgoT().Setenv(key, value)
		}
	}
	// Two replicas answer, and only the first reconciles. So a spec that kills it does not wait for a lease.
	cluster = harness.Start(sandbox.Options{
		Replicas: 2, ManagerArgs: []string{"--leader-elect=false", "--reconcilers="},
	})
})

var _ = BeforeEach(func() {
	t = cluster.NewTenant()
	DeferCleanup(unregisterAll, t.Namespace)
})

// unregisterAll keeps each restart from syncing the Repositories of all earlier specs.
func unregisterAll(namespace string) error {
	return cluster.Admin.DeleteAllOf(context.Background(), &configv1alpha1.Repository{}, client.InNamespace(namespace))
}

func needDatabase() {
	if _, err := pgtest.Find(); err != nil {
		Skip(err.Error())
	}
}

// restart stops all managers, and starts them with other flags.
func restart(args ...string) {
	GinkgoHelper()
	var stopping, starting errgroup.Group
	for _, manager := range cluster.Managers {
		stopping.Go(func() error { return manager.Stop(context.Background()) })
	}
	Expect(stopping.Wait()).To(Succeed())
	for i, reconcilers := range []string{"--reconcilers=*", "--reconcilers="} {
		starting.Go(func() error {
			return cluster.Managers[i].Start(context.Background(), append(slices.Clone(args), reconcilers)...)
		})
	}
	Expect(starting.Wait()).To(Succeed())
}

var _ = Describe("With the CR store,", Ordered, ContinueOnFailure, func() {
	BeforeAll(func() { restart() })

	storeSpecs()
	requestSpecs()
	guardSpecs()
	rulebookSpecs()
	accidentSpecs()
	clientSpecs()
	importCommandSpecs()
	takeoverSpecs()
})

var _ = Describe("With the DB store,", Ordered, ContinueOnFailure, func() {
	BeforeAll(func() {
		needDatabase()
		restart("--cache-type=db")
	})

	storeSpecs()
	databaseSpecs()
})

// storeSpecs are those whose outcome could depend on the store.
func storeSpecs() {
	lifecycleSpecs()
	metadataSpecs()
	watchSpecs()
	migrationSpecs()
}
