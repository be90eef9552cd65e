// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package compat_test

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	api "github.com/porch-operator/porch/api/porch/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/v1alpha1compat/upstreamdb"
	"github.com/porch-operator/porch/test/harness"
)

const dropUpstream = "DROP TABLE IF EXISTS public.resources, public.package_revisions, public.packages, " +
	"public.repositories;"

func sql(script string) string {
	GinkgoHelper()
	return database.SQL(GinkgoTB(), script)
}

// newUpstreamTables makes the columns that the import reads.
func newUpstreamTables() {
	GinkgoHelper()
	needDatabase()
	DeferCleanup(func() { sql(dropUpstream) })
	sql(`CREATE TABLE packages (k8s_name_space text, k8s_name text PRIMARY KEY, repo_k8s_name text, package_path text);
		CREATE TABLE package_revisions (k8s_name_space text, k8s_name text, package_k8s_name text, revision integer,
			lifecycle text,
			meta text, tasks text, ext_pr_id text DEFAULT '{}', updated timestamptz DEFAULT now());
		CREATE TABLE resources (k8s_name_space text, k8s_name text, resource_key text, resource_value text)`)
}

// addRow stores a revision as upstream Porch would.
func addRow(
	name string, number int, lifecycle api.Lifecycle, meta metav1.ObjectMeta, content files, tasks ...api.Task,
) {
	GinkgoHelper()
	spec := newDraft(name).Spec
	packageName, parents := strings.TrimSuffix(name, "."+spec.WorkspaceName),
		strings.Trim(path.Dir(spec.PackageName), ".")
	metaJSON, _ := json.Marshal(meta)
	tasksJSON, _ := json.Marshal(tasks)
	script := &strings.Builder{}
	fmt.Fprintf(script, "INSERT INTO packages VALUES ('%s', '%s', '%s', '%s') ON CONFLICT DO NOTHING;", t.Namespace,
		packageName, spec.RepositoryName, parents)
	fmt.Fprintf(script, "INSERT INTO package_revisions VALUES ('%s', '%s', '%s', %d, '%s', '%s', '%s');", t.Namespace,
		name, packageName, number, lifecycle, metaJSON, tasksJSON)
	for file, text := range content {
		fmt.Fprintf(script, `INSERT INTO resources VALUES ('%s', '%s', '%s', convert_from('\x%x', 'UTF8'));`,
			t.Namespace, name, file, text)
	}
	sql(script.String())
}

// runImport runs the command as a user who can only read upstream's tables.
func runImport(args ...string) (string, error) {
	GinkgoHelper()
	sql(`DO $$ BEGIN CREATE ROLE reader LOGIN PASSWORD 'reader'; EXCEPTION WHEN duplicate_object THEN END $$;
		GRANT SELECT ON ALL TABLES IN SCHEMA public TO reader`)
	variables := database.Variables()
	maps.Copy(variables, labels{
		"UPSTREAM_DB_USER": "reader", "UPSTREAM_DB_PASSWORD": "reader", "KUBECONFIG": cluster.Kubeconfig,
	})
	var out strings.Builder
	err := upstreamdb.Main(t.Ctx, args, func(name string) string { return variables[name] }, &out)
	GinkgoWriter.Print(out.String())
	return out.String(), err
}

// loadCorpus returns the remote that goes with the database which upstream Porch wrote.
func loadCorpus() harness.Remote {
	GinkgoHelper()
	needDatabase()
	dir := filepath.Join(harness.Corpus(), "upstream-db")
	dump, err := os.ReadFile(filepath.Join(dir, "porch.sql"))
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() { sql(dropUpstream) })
	sql(strings.ReplaceAll(string(dump), "\nteam\t", "\n"+t.Namespace+"\t"))
	remote := t.NewRemote("blueprints")
	remote.Git("fetch", "--quiet", filepath.Join(dir, "blueprints.bundle"), "refs/*:refs/*")
	return remote
}

// expectCorpus compares v1alpha1 with upstream's listing, and every file with its row.
func expectCorpus() {
	GinkgoHelper()
	Expect(listing("blueprints")).
		To(ConsistOf(readListing(filepath.Join(harness.Corpus(), "upstream-db", "listing.tsv"))["/"]))
	stored := map[string]files{}
	for line := range strings.Lines(
		sql("SELECT k8s_name, resource_key, encode(convert_to(resource_value, 'UTF8'), 'hex') FROM resources")) {
		columns := strings.Split(strings.TrimSpace(line), "|")
		text, err := hex.DecodeString(columns[2])
		Expect(err).NotTo(HaveOccurred())
		if stored[columns[0]] == nil {
			stored[columns[0]] = files{}
		}
		stored[columns[0]][columns[1]] = string(text)
	}
	Expect(stored).To(HaveLen(len(names())))
	for name, content := range stored {
		Expect(t.Files(name)).To(Equal(content), name)
	}
	Expect(get("blueprints.web.first").Annotations).To(Equal(labels{"example.com/ticket": "42"}))
	Expect(get("blueprints.web.wip").Spec.Tasks).To(ConsistOf(editOf("blueprints.web.bigger")))
}

func app(more ...string) files {
	content := files{"Kptfile": kptfile("app", "")}
	for _, text := range more {
		content["note.txt"] = text
	}
	return content
}

var labelled = metav1.ObjectMeta{Labels: labels{"from": "upstream"}}

func importCommandSpecs() {
	It("imports the corpus's database to exactly its listing", func() {
		remote := loadCorpus()
		t.Register("blueprints", remote, harness.NotMigrated)
		before := list()
		Expect(runImport("--dry-run")).
			To(And(ContainSubstring("blueprints.web.wip: push 6 file(s) as Draft"), ContainSubstring("[10/10]")))
		Expect(list()).To(Equal(before))
		Expect(remote.Pushes()).To(BeZero())

		Expect(runImport()).To(ContainSubstring("10 imported, 0 unchanged, 0 skipped"))
		expectCorpus()
		publish("blueprints.cache.start")
	})

	It("reports each row that it skips, and undoes nothing when it is repeated", func() {
		newUpstreamTables()
		remote := addRepository("repo")
		release("repo.base.one", nil)
		create("repo.taken.one")
		owned := metav1.ObjectMeta{Finalizers: []string{finalizer}, OwnerReferences: []metav1.OwnerReference{
			repositoryOwner(), repositoryOwner(),
		}}
		owned.OwnerReferences[1].Name, owned.OwnerReferences[1].UID = "gone", "gone"
		saved := files{"Kptfile": "\ufeff" + strings.ReplaceAll(kptfile("app", ""), "\n", "\r\n"), "empty.txt": ""}
		addRow("repo.base.one", 1, deletionProposed, labelled, nil)
		addRow("repo.net.app.one", 0, draft, owned, saved, cloneOf("repo.base.one"))
		addRow("repo.changing.one", 0, draft, labelled, app("first"))
		addRow("repo.deleted.one", 0, draft, labelled, app())
		addRow("repo.base.two", 2, published, labelled, nil)
		addRow("repo.taken.one", 0, draft, labelled, app("other"))
		addRow("repo.empty.one", 0, draft, labelled, files{"README.md": "No Kptfile"})
		addRow("repo.escaping.one", 0, draft, labelled, files{"Kptfile": kptfile("app", ""), "../outside": "text"})
		addRow("missing.app.one", 0, draft, labelled, app())

		out, err := runImport()
		Expect(err).To(MatchError(ContainSubstring("not complete")))
		for _, line := range []string{
			"repo.base.two: SKIPPED: it is Published in the database, but Git has no such",
			"repo.taken.one: SKIPPED: drafts/taken/one has other content in Git",
			"repo.empty.one: SKIPPED: package must contain Kptfile",
			"repo.escaping.one: SKIPPED",
			"missing.app.one: SKIPPED",
			"leave out the owner Repository gone",
			"4 imported, 0 unchanged, 5 skipped",
		} {
			Expect(out).To(ContainSubstring(line))
		}
		Expect(t.Files("repo.net.app.one")).To(Equal(saved))
		Expect(get("repo.net.app.one").ObjectMeta).
			To(And(HaveField("OwnerReferences", owned.OwnerReferences[:1]), HaveField("Finalizers", owned.Finalizers)))
		Eventually(remove).WithArguments("repo.base.one").
			Should(failWith(forbidden, "referenced as upstream by: repo.net.app.one"))

		By("working on both sides, and importing again")
		Expect(remove("repo.deleted.one")).To(Succeed())
		Expect(remove("repo.taken.one")).To(Succeed())
		Expect(setLifecycle(t, "repo.base.one", published)).To(Succeed())
		label("repo.base.one", "from", "us")
		sql(`UPDATE resources SET resource_value = 'second' WHERE k8s_name = 'repo.changing.one'
			AND resource_key = 'note.txt';
			UPDATE package_revisions SET updated = now(), lifecycle = 'Proposed' WHERE k8s_name = 'repo.changing.one'`)
		out, _ = runImport("--repository=repo")
		Expect(out).To(ContainSubstring("2 imported, 3 unchanged, 3 skipped"))
		Expect(v1alpha1States()).To(And(Not(HaveKey("repo.deleted.one")),
			HaveKeyWithValue("repo.base.one", state{Lifecycle: published, Labels: labels{"from": "us"}})))
		Expect(remote.Git("show", "proposed/changing/one:changing/note.txt", "drafts/taken/one:taken/note.txt")).
			To(Equal("secondother"))
	})

	It("pushes nothing to a remote that the database is not about", func() {
		newUpstreamTables()
		remote := addRepository("repo")
		refs := remote.Refs()
		addRow("repo.app.one", 1, published, labelled, nil)
		addRow("repo.app.two", 0, draft, labelled, app())
		for range 2 {
			out, err := runImport()
			Expect(err).To(HaveOccurred())
			Expect(out).
				To(ContainSubstring("repo.app.two: SKIPPED: Git has none of the revisions that upstream published"))
		}
		Expect(remote.Refs()).To(Equal(refs))
	})
}

func databaseSpecs() {
	It("imports the corpus's database by itself, and leaves upstream's tables as they were", func() {
		remote := loadCorpus()
		const everything = "TABLE repositories; TABLE packages; TABLE package_revisions; TABLE resources"
		before := sql(everything)
		t.Register("blueprints", remote, harness.NotMigrated)
		expectCorpus()
		Expect(sql(everything)).To(Equal(before))
	})

	It("imports straight to v1alpha2, once, and keeps an odd workspace's labels until it is renamed", func() {
		newUpstreamTables()
		addRow("repo.app.one", 0, proposed, labelled, app("one"))
		addRow("repo.app.two", 0, draft, labelled, app("two"))
		addRow("repo.app.my_workspace", 0, draft, labelled, app("odd"))
		remote := t.AddRepository("repo")
		Eventually(v1alpha2States).Should(Equal(map[string]state{
			"repo.app.one": {Lifecycle: proposed, Labels: labelled.Labels}, "repo.app.two": {
				Lifecycle: draft, Labels: labelled.Labels,
			},
		}))
		Eventually(skippedRefs).Should(ConsistOf(HaveField("Ref", "drafts/app/my_workspace")))
		Eventually(t.Events).WithArguments("repo").Should(ContainElements(HavePrefix("Imported: Imported 2"),
			And(HavePrefix("ImportSkipped"), ContainSubstring("my_workspace"))))

		throughV1alpha2.remove("repo.app.two")
		t.Kubectl("annotate", "repo/repo", configv1alpha1.RenameWorkspacesAnnotation+"=app/my_workspace=mine")
		Eventually(v1alpha2States).
			Should(HaveKeyWithValue("repo.app.mine", state{Lifecycle: draft, Labels: labelled.Labels}))
		t.Sync("repo")
		Expect(remote.Refs()).
			To(And(HaveLen(3), HaveKey("refs/heads/drafts/app/mine"), HaveKey("refs/heads/proposed/app/one")))
	})

	It("lets nobody take a workspace that is yet to be imported", func() {
		newUpstreamTables()
		addRepository("repo")
		addRow("repo.app.one", 0, draft, labelled, app("upstream's"))
		Expect(t.Client.Create(t.Ctx, newDraft("repo.app.one"))).
			To(failWith(http.StatusServiceUnavailable, "yet to be imported"))
		t.Sync("repo")
		Expect(t.Files("repo.app.one")).To(Equal(app("upstream's")))
		create("repo.other.one")
	})

	It("answers 503 while the database is down, and v1alpha2 works on", func() {
		newUpstreamTables()
		addRow("new.imported.one", 0, draft, labelled, app())
		old := addRepository("old")
		addRepository("moving")
		release("old.base.one", nil)
		create("moving.app.one")
		label("moving.app.one", "tier", "web")
		cached, refs := startInformer(), old.Refs()

		database.Stop()
		defer database.Resume(GinkgoTB())
		_, getErr := tryGet("old.base.one")
		_, watchErr := openWatch(t.Client, metav1.ListOptions{})
		Expect([]error{
			getErr, watchErr, t.Client.List(t.Ctx, &api.PackageRevisionList{}), t.Client.Create(t.Ctx,
				newDraft("old.app.one")),
			patch("old.base.one", `{"spec":{"lifecycle":"DeletionProposed"}}`), t.Client.Get(t.Ctx,
				t.Key("old.base.one"), &api.PackageRevisionResources{}),
		}).To(HaveEach(failWith(http.StatusServiceUnavailable, "the metadata store is unavailable")))
		Expect(old.Refs()).To(Equal(refs))

		t.AddRepository("new")
		t.Release("new.site.one", harness.CloneOf("old.base.one"), rendering())
		t.Move("new.site.one", porchv1alpha2.LifecycleDeletionProposed)
		throughV1alpha2.remove("new.site.one")
		migrate("moving", true)
		t.Ready("moving.app.one")

		database.Resume(GinkgoTB())
		Eventually(v1alpha2States).Should(And(
			HaveKeyWithValue("moving.app.one", HaveField("Labels", HaveKey("tier"))), HaveKeyWithValue(
				"new.imported.one", HaveField("Labels", HaveKey("from")))))
		Eventually(func() error { return t.Client.Create(t.Ctx, newDraft("old.app.one")) }).Should(Succeed())
		converge(cached, 3)
	})
}
