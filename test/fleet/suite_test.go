// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package fleet_test uses PackageVariants and PackageVariantSets from outside, in a sandbox.
package fleet_test

import (
	"fmt"
	"os"
	"path"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	config "github.com/porch-operator/porch/api/config/v1alpha1"
	configv1alpha2 "github.com/porch-operator/porch/api/config/v1alpha2"
	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/sandbox"
	"github.com/porch-operator/porch/test/harness"
	"github.com/porch-operator/porch/test/harness/helmtest"
)

var (
	cluster *harness.Cluster
	// t is the administrator of the spec's own namespace.
	t *harness.Tenant
)

func TestMain(m *testing.M) {
	sandbox.Reexec()
	os.Exit(m.Run())
}

func TestFleet(test *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(test, "Fleets")
}

var _ = BeforeSuite(func() { cluster = harness.Start(sandbox.Options{}) })

var _ = BeforeEach(func() { t = cluster.NewTenant() })

const (
	draft            = api.LifecycleDraft
	proposed         = api.LifecycleProposed
	published        = api.LifecyclePublished
	deletionProposed = api.LifecycleDeletionProposed

	first, second, third = "edge.app.packagevariant-1", "edge.app.packagevariant-2", "edge.app.packagevariant-3"
	toEdge               = "downstream: {repo: edge, package: app}"
	fromLatest           = "upstream: {repo: blueprints, package: app, latest: true}"
)

// files maps a path to its text.
type files = map[string]string

// blueprint has a context, an injection point, and a pipeline that carries the injected size to app.yaml.
func blueprint(version string) files {
	const local = "  annotations:\n    config.kubernetes.io/local-config: \"true\"\n"
	const configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: "
	return files{
		"Kptfile": "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: app\n" + local +
			"pipeline:\n  mutators:\n  - image: apply-setters:v0.2.0\n    configPath: site.yaml\n",
		"package-context.yaml": configMap + "kptfile.kpt.dev\n" + local + "data:\n  name: example\n  tier: none\n",
		"site.yaml": configMap + "site\n" + local + "    kpt.dev/config-injection: optional\n" +
			"data:\n  size: example-" + version + "\n",
		"app.yaml": configMap + "app\ndata:\n  size: small # kpt-set: ${size}\n  owner: nobody\n  version: " + version +
			"\n",
	}
}

func readPackage(dir string) files {
	texts := files{}
	for name, file := range helmtest.ReadDir(GinkgoTB(), dir) {
		texts[name] = string(file.Data)
	}
	return texts
}

// push commits packages to the branch with plain git, gives the commit tags, and syncs the Repository.
func push(repository string, remote harness.Remote, packages map[string]files, tags ...string) {
	GinkgoHelper()
	work, all := remote.Clone(), files{}
	for dir, content := range packages {
		for name, text := range content {
			all[path.Join(dir, name)] = text
		}
	}
	work.Commit("Change by hand", all)
	refspecs := append(make([]string, 0, 1+len(tags)), "HEAD:refs/heads/main")
	for _, tag := range tags {
		refspecs = append(refspecs, "HEAD:refs/tags/"+tag)
	}
	work.Push(refspecs...)
	t.Sync(repository)
}

// release publishes a revision of blueprints/app.
func release(remote harness.Remote, tag string, content files) {
	GinkgoHelper()
	push("blueprints", remote, map[string]files{"app": content}, "app/"+tag)
}

// addBlueprints registers the repository blueprints, with app/v1.
func addBlueprints(options ...harness.RepositoryOption) harness.Remote {
	GinkgoHelper()
	remote := t.AddRepository("blueprints", options...)
	release(remote, "v1", blueprint("one"))
	return remote
}

func parse(manifest string) *unstructured.Unstructured {
	GinkgoHelper()
	object := &unstructured.Unstructured{}
	Expect(yaml.UnmarshalStrict([]byte(manifest), object)).To(Succeed())
	object.SetNamespace(t.Namespace)
	return object
}

func tryApply(manifest string) error {
	GinkgoHelper()
	applied := client.ApplyConfigurationFromUnstructured(parse(manifest))
	return t.Client.Apply(t.Ctx, applied, client.FieldOwner("test"), client.ForceOwnership)
}

func apply(manifest string) {
	GinkgoHelper()
	Expect(tryApply(manifest)).To(Succeed())
}

// applyVariant takes the fields of a spec in flow style, as applySet does.
func applyVariant(name string, fields ...string) {
	GinkgoHelper()
	apply(fmt.Sprintf("{apiVersion: %s, kind: PackageVariant, metadata: {name: %s}, spec: {%s}}",
		config.SchemeGroupVersion, name, strings.Join(fields, ", ")))
}

func applySet(name string, fields ...string) {
	GinkgoHelper()
	apply(fmt.Sprintf("{apiVersion: %s, kind: PackageVariantSet, metadata: {name: %s}, spec: {%s}}",
		configv1alpha2.SchemeGroupVersion, name, strings.Join(fields, ", ")))
}

func applyConfigMap(name, labels, data string) {
	GinkgoHelper()
	apply(fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, labels: {%s}}, data: {%s}}",
		name, labels, data))
}

// condition matches a list that has a condition with a reason, and with each phrase in its message.
func condition(kind, reason string, phrases ...string) OmegaMatcher {
	return ContainElement(And(HaveField("Type", kind), HaveField("Reason", reason),
		HaveField("Message", has(phrases...))))
}

func has(phrases ...string) OmegaMatcher {
	matchers := make([]OmegaMatcher, len(phrases))
	for i, phrase := range phrases {
		matchers[i] = ContainSubstring(phrase)
	}
	return And(matchers...)
}

// awaitVariant waits until a variant's status is about its spec, and matches.
func awaitVariant(name string, status OmegaMatcher) (variant *config.PackageVariant) {
	GinkgoHelper()
	Eventually(func(g Gomega) {
		variant = &config.PackageVariant{}
		g.Expect(t.Client.Get(t.Ctx, t.Key(name), variant)).To(Succeed())
		g.Expect(variant.Status.ObservedGeneration).To(Equal(variant.Generation))
		g.Expect(variant.Status).To(status, "%+v", variant.Status)
	}).Should(Succeed(), "PackageVariant %s", name)
	return variant
}

func awaitReason(name, reason string, phrases ...string) {
	GinkgoHelper()
	awaitVariant(name, HaveField("Conditions", condition(config.ConditionReady, reason, phrases...)))
}

// awaitTarget waits until a variant is Ready, with one target in a state.
func awaitTarget(name, target string, state api.Lifecycle) *config.PackageVariant {
	GinkgoHelper()
	return awaitVariant(name, And(
		HaveField("Conditions", condition(config.ConditionReady, config.ReasonNoErrors)),
		HaveField("DownstreamTargets",
			HaveExactElements(And(HaveField("Name", target), HaveField("Lifecycle", state))))))
}

func deleteVariant(name string, options ...client.DeleteOption) {
	GinkgoHelper()
	Expect(t.Client.Delete(t.Ctx, &config.PackageVariant{ObjectMeta: t.Meta(name)}, options...)).To(Succeed())
}

func awaitNoVariant(name string) {
	GinkgoHelper()
	Eventually(func() error { return t.Client.Get(t.Ctx, t.Key(name), &config.PackageVariant{}) }).
		Should(MatchError(apierrors.IsNotFound, "IsNotFound"))
}

// stub names a revision on the API that serves its repository.
func stub(name string) *unstructured.Unstructured {
	GinkgoHelper()
	version := "v1alpha1"
	if repository, _, _ := strings.Cut(name, "."); t.Repository(repository).Migrated() {
		version = "v1alpha2"
	}
	return parse(fmt.Sprintf("{apiVersion: porch.kpt.dev/%s, kind: PackageRevision, metadata: {name: %s}}", version,
		name))
}

func revision(name string) *unstructured.Unstructured {
	GinkgoHelper()
	object := stub(name)
	Expect(t.Client.Get(t.Ctx, t.Key(name), object)).To(Succeed())
	return object
}

func lifecycle(name string) api.Lifecycle {
	GinkgoHelper()
	state, _, _ := unstructured.NestedString(revision(name).Object, "spec", "lifecycle")
	return api.Lifecycle(state)
}

func variantOwners(name string) []metav1.OwnerReference {
	GinkgoHelper()
	var owners []metav1.OwnerReference
	for _, owner := range revision(name).GetOwnerReferences() {
		if owner.Kind == "PackageVariant" {
			owners = append(owners, owner)
		}
	}
	return owners
}

// tryMove asks for a state on either API.
func tryMove(name string, state api.Lifecycle) error {
	object, patch := stub(name), fmt.Sprintf(`{"spec":{"lifecycle":%q}}`, state)
	if object.GetAPIVersion() == api.SchemeGroupVersion.String() || state == proposed {
		return t.MergePatch(object, patch)
	}
	return t.Client.SubResource("approval").Patch(t.Ctx, object, client.RawPatch(client.Merge.Type(), []byte(patch)))
}

// settle waits for a v1alpha2 revision. A v1alpha1 one is done when a write returns.
func settle(name string) {
	GinkgoHelper()
	if stub(name).GetAPIVersion() == api.SchemeGroupVersion.String() {
		t.Ready(name)
	}
}

func move(name string, states ...api.Lifecycle) {
	GinkgoHelper()
	for _, state := range states {
		Expect(tryMove(name, state)).To(Succeed())
		settle(name)
	}
}

// approve waits until a variant has finished a draft, and publishes that.
func approve(variant, name string) {
	GinkgoHelper()
	awaitTarget(variant, name, draft)
	move(name, proposed, published)
	awaitTarget(variant, name, published)
}

// replace edits one file of a draft.
func replace(name, file, old, text string) {
	GinkgoHelper()
	before := t.Files(name)[file]
	Expect(before).To(ContainSubstring(old))
	Expect(t.Push(name, files{file: strings.Replace(before, old, text, 1)})).To(Succeed())
	settle(name)
}

// awaitSet waits until a set's status is about its spec, and matches.
func awaitSet(name string, status ...OmegaMatcher) (set *configv1alpha2.PackageVariantSet) {
	GinkgoHelper()
	Eventually(func(g Gomega) {
		set = &configv1alpha2.PackageVariantSet{}
		g.Expect(t.Client.Get(t.Ctx, t.Key(name), set)).To(Succeed())
		g.Expect(meta.FindStatusCondition(set.Status.Conditions, config.ConditionReady)).
			To(HaveValue(HaveField("ObservedGeneration", set.Generation)))
		g.Expect(set.Status).To(And(status...), "%+v", set.Status)
	}).Should(Succeed(), "PackageVariantSet %s", name)
	return set
}

func counts(field string, count int) OmegaMatcher { return HaveField(field, BeEquivalentTo(count)) }

func onV1alpha2(*config.Repository) {}
