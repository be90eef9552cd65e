// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package health_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	config "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/health"
	"github.com/porch-operator/porch/internal/store/host"
)

const (
	notSynced, progressing, synced, healthy, failed = "NotSynced", "Progressing", "Synced", "Healthy", "Failed"
	// stands is the outcome of a row in which an earlier verdict is left as it is.
	stands = true
)

// The revision is in the commits NEW and LATER. OLD has the one before, and ALIEN is another repository's.
var commits = strings.NewReplacer("OLD", strings.Repeat("a", 40), "NEW", strings.Repeat("b", 40),
	"LATER", strings.Repeat("c", 40), "ALIEN", strings.Repeat("d", 40))

func holds(commit string) (health.Holding, error) {
	return map[byte]health.Holding{
		'a': health.OtherContent, 'b': health.ThisRevision, 'c': health.ThisRevision,
	}[commit[0]], nil
}

func object(g Gomega, fields string) *unstructured.Unstructured {
	parsed := &unstructured.Unstructured{}
	g.Expect(yaml.Unmarshal([]byte(commits.Replace("{kind: Any, "+fields+"}")), parsed)).To(Succeed())
	return parsed
}

func repository(apiVersion, kind string) *config.Repository {
	return &config.Repository{
		ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "edge"},
		Spec: config.RepositorySpec{Health: &config.Health{
			Object: &config.HealthObject{APIVersion: apiVersion, Kind: kind, Name: "web"},
		}},
	}
}

func flux() *config.Repository { return repository("kustomize.toolkit.fluxcd.io/v1", "Kustomization") }

type row struct {
	name, object, reason string
	stands               bool
	says                 string
}

func (r row) check(g Gomega, verdict health.Verdict) {
	g.Expect(verdict.After(nil)).To(And(HaveField("Reason", r.reason), HaveField("Message", ContainSubstring(r.says))))
	for _, reason := range []string{healthy, failed} {
		earlier := health.Verdict{Reason: reason, Source: verdict.Source}.After(nil)
		earlier.LastTransitionTime = metav1.NewTime(time.Now().Add(-time.Hour))
		next := verdict.After(&earlier)
		if r.stands {
			g.Expect(next).To(Equal(earlier))
		} else {
			g.Expect(next.Reason).To(Equal(r.reason))
			g.Expect(next.LastTransitionTime.Equal(&earlier.LastTransitionTime)).To(Equal(r.reason == reason))
		}
	}
}

func run(t *testing.T, repo *config.Repository, rows []row) {
	t.Helper()
	for _, r := range rows {
		t.Run(r.name, func(t *testing.T) {
			g := NewWithT(t)
			main, group, grouped := strings.Cut(r.object, " GROUP ")
			seen := health.Sighting{Name: "web", Object: object(g, main)}
			if grouped {
				seen.Group = object(g, "status: {resourceStatuses: ["+group+"]}")
			}
			g.Expect(health.Check(repo)).To(Succeed())
			verdict, err := health.OfObject(repo, seen, holds)
			g.Expect(err).NotTo(HaveOccurred())
			r.check(g, verdict)
		})
	}
}

func kustomization(spec, applied, attempted, conditions string) string {
	return "metadata: {generation: 2}, spec: {" + spec + "}, status: {observedGeneration: -1, " +
		"lastAppliedRevision: 'main@sha1:" + applied + "', lastAttemptedRevision: 'main@sha1:" + attempted +
		"', conditions: [" + conditions + "]}"
}

func ready(status, reason string) string {
	return "{type: Ready, status: '" + status + "', reason: " + reason + ", message: so it says, observedGeneration: 2}"
}

const wait = "wait: true"

func TestFlux(t *testing.T) {
	succeeded := ready("True", "ReconciliationSucceeded")
	earlier := "{type: Ready, status: 'True', observedGeneration: 1}"
	retrying := ", {type: Reconciling, status: 'True', reason: ProgressingWithRetry}"
	rows := []row{
		{"no status", "spec: {}", notSynced, false, "names no commit"},
		{"wait", kustomization(wait, "NEW", "NEW", succeeded), healthy, false, "Kustomization team/web is healthy"},
		{"checks", kustomization("healthChecks: [{kind: A}]", "NEW", "NEW", succeeded), healthy, false, ""},
		{"a later commit", kustomization(wait, "LATER", "LATER", succeeded), healthy, false, ""},
		{"only applied", kustomization("", "NEW", "NEW", succeeded), synced, false, "spec.wait"},
		{"an old success", kustomization(wait, "OLD", "OLD", succeeded), notSynced, false, "aaaaaaa, which has other"},
		{"another repository", kustomization(wait, "ALIEN", "ALIEN", succeeded), notSynced, false, "does not have"},
		{"applying", kustomization(wait, "OLD", "NEW", ready("Unknown", "Progressing")), progressing, stands, ""},
		{"flicker", kustomization(wait, "NEW", "NEW", ready("Unknown", "Progressing")), progressing, stands, ""},
		{"a new spec", kustomization(wait, "NEW", "NEW", earlier), progressing, stands, ""},
		{"suspended", kustomization("suspend: true, wait: true", "NEW", "NEW", earlier), healthy, false, "suspended"},
		{"suspended before", kustomization("suspend: true", "OLD", "OLD", earlier), notSynced, false, ""},
		{"an old failure", kustomization(wait, "NEW", "OLD", ready("False", "BuildFailed")), notSynced, false, "Build"},
		{"no path", kustomization(wait, "OLD", "OLD", ready("False", "ArtifactFailed")), notSynced, false,
			"so it says"},
		{"no source", kustomization(wait, "NEW", "NEW", ready("False", "ArtifactFailed")), notSynced, false, "path"},
		{"depends", kustomization(wait, "OLD", "OLD", ready("False", "DependencyNotReady")), notSynced, false,
			"Depend"},
		{"depends again", kustomization(wait, "NEW", "NEW", ready("False", "DependencyNotReady")), progressing, stands,
			""},
		{"stalled", kustomization(wait, "OLD", "NEW", "{type: Stalled, status: 'True', message: bad CEL}"), failed,
			false, "bad CEL"},
	}
	run(t, flux(), rows)
	for _, reason := range []string{"DependencyNotReady", "HealthCheckCanceled"} {
		waiting := kustomization(wait, "OLD", "NEW", ready("False", reason))
		run(t, flux(), []row{{reason, waiting, progressing, false, ""}})
	}
	for _, reason := range []string{"BuildFailed", "ReconciliationFailed", "HealthCheckFailed", "PruneFailed"} {
		failing := kustomization(wait, "OLD", "NEW", ready("False", reason)+retrying)
		run(t, flux(), []row{{reason, failing, failed, false, "so it says"}})
	}
}

func TestArgoCD(t *testing.T) {
	app := func(sync, revision, state string, more ...string) string {
		return "status: {sync: {status: " + sync + ", revision: " + revision + "}, health: {status: " + state + "}, " +
			strings.Join(more, ", ") + "}"
	}
	last := func(phase, commit string) string {
		return "operationState: {phase: " + phase + ", message: hook, finishedAt: '2026-01-01T10:00:00Z', " +
			"syncResult: {revision: " + commit + "}}"
	}
	const stale, fresh = "reconciledAt: '2026-01-01T09:59:58Z'", "reconciledAt: '2026-01-01T10:00:01Z'"
	const out, done = "OutOfSync", "Succeeded"
	trouble := func(kind string) string { return "conditions: [{type: " + kind + ", message: no such path}]" }
	run(t, repository("argoproj.io/v1alpha1", "Application"), []row{
		{"no status", "spec: {}", notSynced, false, ""},
		{"healthy", app(synced, "NEW", healthy, last(done, "NEW"), fresh), healthy, false, ""},
		{"no sync was needed", app(synced, "LATER", healthy, last(done, "OLD"), fresh), healthy, false, ""},
		{"sources", "status: {sync: {status: Synced, revisions: [1.2.3, ALIEN, NEW]}, health: {status: Healthy}}",
			healthy, false, ""},
		{"the old release", app(out, "NEW", healthy, last(done, "OLD")), notSynced, false, ""},
		{"a branch", app(out, "main", healthy), notSynced, false, out},
		{"the old one is degraded", app(out, "NEW", "Degraded", last(done, "OLD")), notSynced, false, ""},
		{"another package moves", app(out, "LATER", healthy, last(done, "NEW")), notSynced, stands, ""},
		{"drift", app(out, "NEW", healthy, last(done, "NEW")), notSynced, false, out},
		{"stale health", app(synced, "NEW", healthy, last(done, "NEW"), stale), progressing, stands, ""},
		{"stale failure", app(synced, "NEW", "Degraded", last(done, "NEW"), stale), progressing, stands, ""},
		{"asked to sync", "operation: {sync: {}}, " + app(synced, "NEW", healthy), progressing, stands, ""},
		{"running", app(out, "NEW", "Degraded", last("Running", "NEW")), progressing, stands, ""},
		{"progressing", app(synced, "NEW", progressing), progressing, false, ""},
		{"paused", app(synced, "NEW", "Suspended"), progressing, false, "Suspended"},
		{"missing", app(synced, "NEW", "Missing"), progressing, false, "Missing"},
		{"unknown", app(synced, "NEW", "Unknown"), synced, false, ""},
		{"degraded", app(synced, "NEW", "Degraded"), failed, false, "Degraded"},
		{"a failed sync", app(out, "NEW", healthy, last(failed, "NEW")), failed, false, "hook"},
		{"an error", app(out, "NEW", healthy, last("Error", "NEW")), failed, false, ""},
		{"an old failure", app(out, "NEW", healthy, last(failed, "OLD"), trouble("SyncError")), notSynced, false, ""},
		{"past an old failure", app(synced, "NEW", healthy, last(failed, "OLD")), healthy, false, ""},
		{"an old error", app(synced, "NEW", healthy, last(failed, "OLD"), trouble("SyncError")), progressing, false,
			""},
		{"comparison", app("Unknown", "NEW", healthy, trouble("ComparisonError")), failed, false, "no such path"},
		{"invalid", app(synced, "NEW", healthy, trouble("InvalidSpecError")), failed, false, ""},
		{"sync error", app(out, "NEW", healthy, trouble("SyncError")), failed, false, ""},
		{"no target", app("Unknown", "main", healthy, trouble("ComparisonError")), notSynced, false, "no such path"},
		{"a warning", app(synced, "NEW", healthy, trouble("OrphanedResourceWarning")), healthy, false, ""},
	})
}

func TestConfigSync(t *testing.T) {
	sync := func(source, rendering, applied, last, condition string) string {
		return "status: {source: {commit: " + source + "}, rendering: {commit: " + rendering + "}, sync: {commit: " +
			applied + "}, lastSyncedCommit: " + last + ", conditions: [" + condition + "]}"
	}
	const idle, busy = "{type: Syncing, status: 'False'}", "{type: Syncing, status: 'True'}"
	const broken = "NEW, errors: [{errorMessage: KNV1021}], errorSummary: {totalCount: 1}"
	done := sync("NEW", "NEW", "NEW", "NEW", idle+", {type: Reconciling, status: 'True'}")
	with := func(status, hash string) string {
		return done + " GROUP {kind: Service, name: a, status: Current, sourceHash: bbbbbbb}, " +
			"{kind: Deployment, name: web, status: " + status + ", sourceHash: " + hash + "}"
	}
	rows := []row{
		{"no status", "spec: {}", notSynced, false, ""},
		{"no group", done, synced, false, "ResourceGroup"},
		{"all current", with("Current", "bbbbbbb"), healthy, false, ""},
		{"one is not up", with("InProgress", "bbbbbbb"), synced, false, "Deployment web is InProgress"},
		{"one has failed", with(failed, "bbbbbbb"), failed, false, "Deployment web is Failed"},
		{"the group lags", with("Current", "aaaaaaa"), synced, stands, ""},
		{"an old failure in it", with(failed, "aaaaaaa"), synced, stands, ""},
		{"old", sync("OLD", "OLD", "OLD", "OLD", idle), notSynced, false, ""},
		{"syncing", sync("NEW", "NEW", "NEW", "OLD", busy), progressing, stands, ""},
		{"fetched", sync("NEW", "OLD", "OLD", "OLD", idle), progressing, stands, ""},
		{"another package moves", sync("LATER", "NEW", "NEW", "NEW", busy), progressing, stands, ""},
		{"source", sync(broken, "OLD", "OLD", "OLD", idle), failed, false, "KNV1021"},
		{"rendering", sync("NEW", broken, "OLD", "OLD", idle), failed, false, "KNV1021"},
		{"only a count", sync("NEW", "NEW", "NEW, errorSummary: {totalCount: 2}", "NEW", idle), failed, false, ""},
		{"an old error", sync("NEW", "NEW", "OLD, errors: [{}]", "OLD", busy), progressing, stands, ""},
		{"stalled", sync("NEW", "NEW", "NEW", "NEW", "{type: Stalled, status: 'True'}"), failed, false, "stalled"},
	}
	run(t, repository("configsync.gke.io/v1beta1", "RepoSync"), rows)
	NewWithT(t).Expect(health.PlaceOf(repository("configsync.gke.io/v1beta1", "RootSync")).Namespace).
		To(Equal("config-management-system"))
}

func configMap(commit, isHealthy, hasFailed string) *config.Repository {
	repo := repository("v1", "ConfigMap")
	spec := repo.Spec.Health
	spec.CommitExpr, spec.HealthyExpr, spec.FailedExpr = commit, isHealthy, hasFailed
	return repo
}

const commitInData = "object.data.commit"

func TestOwnExpressions(t *testing.T) {
	run(t, configMap(commitInData, "object.data.state == 'up'", "object.data.state == 'down'"), []row{
		{"empty", "metadata: {}", notSynced, false, "commitExpr: no such key: data"},
		{"no state", "data: {commit: NEW}", progressing, false, "healthyExpr: no such key: state"},
		{"up", "data: {commit: NEW, state: up}", healthy, false, ""},
		{"short, with a line end", `data: {commit: "BBBBBBB\n", state: up}`, healthy, false, ""},
		{"too short", "data: {commit: bbb, state: up}", notSynced, false, ""},
		{"down", "data: {commit: NEW, state: down}", failed, false, ""},
		{"down before", "data: {commit: OLD, state: down}", notSynced, false, ""},
	})
	run(t, configMap(commitInData, "", ""), []row{{"only a commit", "data: {commit: NEW}", synced, false, ""}})
	run(t, configMap(commitInData, "true", "true"), []row{{"both", "data: {commit: NEW}", failed, false, ""}})

	repo := flux()
	repo.Spec.Health.HealthyExpr = "object.status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')"
	run(t, repo, []row{
		{"ready will do", kustomization("", "NEW", "NEW", ready("True", "Done")), healthy, false, ""},
		{"the other defaults stay", kustomization("", "OLD", "NEW", ready("False", "BuildFailed")), failed, false, ""},
		{"and so does flicker", kustomization("", "NEW", "NEW", ready("Unknown", "Again")), progressing, stands, ""},
	})
}

func TestMistakesAreNamed(t *testing.T) {
	const costly = "[1,2,3,4,5,6,7,8,9,0]"
	for want, repo := range map[string]*config.Repository{
		"commitExpr: it has no default for a ConfigMap": configMap("", "", ""),
		"commitExpr: ERROR":                             configMap("object.", "", ""),
		"healthyExpr: the result must be a bool":        configMap(commitInData, "'yes'", ""),
		"failedExpr: the result must be a bool, not s":  configMap(commitInData, "", commitInData),
		"healthyExpr: no such overload":                 configMap(commitInData, commitInData+" > 1", ""),
		"cost limit": configMap(commitInData,
			strings.Repeat(costly+".all(x, ", 6)+"x >= 0"+strings.Repeat(")", 6), ""),
	} {
		g := NewWithT(t)
		err := health.Check(repo)
		if err == nil {
			_, err = health.OfObject(repo, health.Sighting{Object: object(g, "data: {commit: NEW}")}, holds)
		}
		unreadable, ok := errors.AsType[*health.Unreadable](err)
		g.Expect(ok).To(BeTrue(), want)
		g.Expect(unreadable.Verdict().After(nil)).To(And(HaveField("Status", metav1.ConditionUnknown),
			HaveField("Reason", config.ReasonInvalidExpression), HaveField("Message", ContainSubstring(want))))
	}
}

func TestAnotherNamespaceKeepsItsText(t *testing.T) {
	repo := flux()
	repo.Spec.Health.Object.Namespace = "flux-system"
	for commit, shown := range map[string]bool{"NEW": true, "OLD": true, "ALIEN": false} {
		g := NewWithT(t)
		seen := health.Sighting{Object: object(g, kustomization("", commit, commit, ready("False", "BuildFailed")))}
		verdict, err := health.OfObject(repo, seen, holds)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(strings.Contains(verdict.Message, "so it says")).To(Equal(shown), commit)
	}
}

func TestCommitStatuses(t *testing.T) {
	status := func(name string, verdict host.Verdict, description string) host.Status {
		return host.Status{Name: name, Verdict: verdict, Description: description}
	}
	const one, two = "kustomization/web/11111111", "kustomization/web/22222222"
	good, bad := status(one, host.Success, "reconciliation succeeded"), status(one, host.Failure, "health check failed")
	waiting := status(one, host.Success, "dependency not ready")
	for _, c := range []struct {
		row
		newestFirst []host.Status
	}{
		{row{name: "silence", reason: notSynced, stands: stands}, []host.Status{status("ci", host.Failure, "")}},
		{row{name: "success", reason: healthy}, []host.Status{good}},
		{row{name: "failure", reason: failed, says: "health check failed"}, []host.Status{bad}},
		{row{name: "another event", reason: progressing}, []host.Status{waiting}},
		{row{name: "pending", reason: progressing}, []host.Status{status(one, host.Pending, "")}},
		{row{name: "mended", reason: healthy}, []host.Status{good, bad}},
		{row{name: "broken later", reason: failed}, []host.Status{bad, good}},
		{row{name: "looking again", reason: healthy}, []host.Status{waiting, good}},
		{row{name: "two clusters", reason: failed}, []host.Status{good, status(two, host.Failure, "")}},
		{row{name: "one is slow", reason: progressing}, []host.Status{good, status(two, host.Pending, "")}},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.check(NewWithT(t), health.OfStatuses("kustomization/web/", c.newestFirst))
		})
	}
	g := NewWithT(t)
	g.Expect(health.OfStatuses("edge", []host.Status{status("edge", host.Success, "")}).Reason).To(Equal(healthy))
	g.Expect(health.OfStatuses("edge", []host.Status{status("edge", host.Success, waiting.Description)}).Reason).
		To(Equal(progressing))
}
