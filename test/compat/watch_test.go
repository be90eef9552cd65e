// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package compat_test

import (
	"context"
	"fmt"
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/porch-operator/porch/api/porch/v1alpha1"
	"github.com/porch-operator/porch/test/harness/gittest"
)

func replica(index int) client.WithWatch {
	return cluster.NewClient(cluster.Managers[index].APIConfig())
}

func openWatch(through client.WithWatch, options metav1.ListOptions) (watch.Interface, error) {
	return through.Watch(t.Ctx, &api.PackageRevisionList{}, &client.ListOptions{Namespace: t.Namespace, Raw: &options})
}

// next returns the events that follow, as "<type> <name>", and the last one's resourceVersion.
func next(watcher watch.Interface, count int) (events []string, version string) {
	GinkgoHelper()
	for range count {
		var event watch.Event
		Eventually(watcher.ResultChan()).Should(Receive(&event))
		Expect(event.Object).To(BeAssignableToTypeOf(&api.PackageRevision{}))
		revision := event.Object.(*api.PackageRevision)
		events = append(events,
			fmt.Sprint(event.Type, " ", revision.Name, revision.Annotations[metav1.InitialEventsAnnotationKey]))
		version = revision.ResourceVersion
	}
	return events, version
}

// startInformer returns what a client-go informer has in its cache.
func startInformer() func() []api.PackageRevision {
	through, namespace := t.Client, t.Namespace
	informer := toolscache.NewSharedIndexInformer(&toolscache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			all := &api.PackageRevisionList{}
			return all, through.List(ctx, all, &client.ListOptions{
				Namespace: namespace, Raw: &options, Limit: options.Limit, Continue: options.Continue,
			})
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			return through.Watch(ctx, &api.PackageRevisionList{}, &client.ListOptions{
				Namespace: namespace, Raw: &options,
			})
		},
	}, &api.PackageRevision{}, 0, nil)
	go informer.RunWithContext(t.Ctx)
	Eventually(informer.HasSynced).Should(BeTrue())
	return func() (cached []api.PackageRevision) {
		for _, object := range informer.GetStore().List() {
			cached = append(cached, *object.(*api.PackageRevision))
		}
		return cached
	}
}

// converge waits until an informer has exactly the versions that a list has.
func converge(cached func() []api.PackageRevision, count int) {
	GinkgoHelper()
	versions := func(revisions []api.PackageRevision) map[string]string {
		found := map[string]string{}
		for _, revision := range revisions {
			found[revision.Name] = revision.ResourceVersion
		}
		return found
	}
	Eventually(func(g Gomega) { g.Expect(versions(cached())).To(And(HaveLen(count), Equal(versions(list())))) }).
		Should(Succeed())
}

func watchSpecs() {
	It("selects and pages, and reads while Git hangs", func() {
		remote := addRepository("repo")
		addRepository("other")
		release("repo.app.one", files{"Kptfile": kptfile("app", "  labels:\n    example.com/tier: web\n")})
		create("repo.app.two", editOf("repo.app.one"))
		create("repo.application.one")
		create("other.app.one")
		label("repo.app.two", "team", "a")
		label("other.app.one", "team", "a")
		remote.Intercept(gittest.Hang)

		for field, expected := range map[[2]string][]string{
			{"metadata.name", "repo.app.two"}:                        {"repo.app.two"},
			{"spec.repository", "other"}:                             {"other.app.one"},
			{"spec.packageName", "application"}:                      {"repo.application.one"},
			{"spec.workspaceName", "two"}:                            {"repo.app.two"},
			{"spec.revision", "v1"}:                                  {"repo.app.one"},
			{"spec.revision", "main"}:                                {"repo.app.main"},
			{"spec.lifecycle", "Published"}:                          {"repo.app.main", "repo.app.one"},
			{"spec.packageMetadata.labels[example.com/tier]", "web"}: {"repo.app.main", "repo.app.one", "repo.app.two"},
		} {
			Expect(names(client.MatchingFields{field[0]: field[1]})).To(Equal(expected), "%s", field)
		}
		pages := func(options ...client.ListOption) (all [][]string) {
			for token, first := "", true; first || token != ""; first = false {
				var page api.PackageRevisionList
				Expect(replica(len(all)%2).List(t.Ctx, &page,
					append(options, client.InNamespace(t.Namespace), client.Continue(token))...)).To(Succeed())
				all, token = append(all, nil), page.Continue
				for _, item := range page.Items {
					all[len(all)-1] = append(all[len(all)-1], item.Name)
				}
			}
			return all
		}
		Expect(pages(client.Limit(2))).To(Equal([][]string{
			{"other.app.one", "repo.app.main"}, {"repo.app.one", "repo.app.two"}, {"repo.application.one"},
		}))
		Expect(pages(client.Limit(2), client.MatchingLabels{"team": "a"})[0]).
			To(Equal([]string{"other.app.one", "repo.app.two"}))
		Expect(get("repo.app.two").Labels).To(HaveKey("team"))
	})

	It("watches by selector, with bookmarks, and resumes on the other replica", func() {
		addRepository("repo")
		create("repo.a.one")
		create("repo.b.one")
		label("repo.a.one", "team", "a")
		options := metav1.ListOptions{LabelSelector: "team=a", AllowWatchBookmarks: true}
		watcher, err := openWatch(replica(0), options)
		Expect(err).NotTo(HaveOccurred())
		defer watcher.Stop()
		events, bookmark := next(watcher, 2)
		Expect(events).To(Equal([]string{"ADDED repo.a.one", "BOOKMARK true"}))

		label("repo.b.one", "unseen", "yes")
		label("repo.b.one", "team", "a")
		Expect(setLifecycle(t, "repo.b.one", proposed)).To(Succeed())
		label("repo.a.one", "team", "b")
		Expect(remove("repo.b.one")).To(Succeed())
		expected := []string{"ADDED repo.b.one", "MODIFIED repo.b.one", "DELETED repo.a.one", "DELETED repo.b.one"}
		events, last := next(watcher, len(expected))
		Expect(events).To(Equal(expected))

		options.ResourceVersion = bookmark
		resumed, err := openWatch(replica(1), options)
		Expect(err).NotTo(HaveOccurred())
		defer resumed.Stop()
		events, lastAgain := next(resumed, len(expected))
		Expect(events).To(Equal(expected))
		Expect(lastAgain).To(Equal(last))

		for _, options.ResourceVersion = range []string{"1", "9000000000000000000", "repo.a.one.1766696392754469"} {
			Expect(openWatch(t.Client, options)).Error().To(failWith(http.StatusGone))
		}
	})

	It("keeps an informer right across two replicas, their crashes, and changes in Git", func() {
		remote := addRepository("repo")
		create("repo.gone.one")
		cached := startInformer()
		for i := range 4 {
			name := fmt.Sprintf("repo.app%d.one", i)
			Expect(replica(i%2).Create(t.Ctx, newDraft(name))).To(Succeed())
			resources := &api.PackageRevisionResources{}
			Expect(replica((i+1)%2).Get(t.Ctx, t.Key(name), resources)).To(Succeed())
			resources.Spec.Resources["note.txt"] = name
			Expect(replica(i%2).Update(t.Ctx, resources)).To(Succeed())
		}
		converge(cached, 5)

		plant(remote, "refs/heads/drafts/byhand/one", files{"byhand/Kptfile": kptfile("byhand", "")})
		remote.Git("update-ref", "-d", "refs/heads/drafts/gone/one")
		for _, manager := range cluster.Managers {
			Expect(manager.Kill(t.Ctx)).To(Succeed())
		}
		publish("repo.app0.one")
		converge(cached, 6)
		Expect(cached()).To(ContainElement(HaveField("Name", "repo.byhand.one")))

		// A health check finds this one, between full syncs.
		plant(remote, "refs/tags/tagged/v1", files{"tagged/Kptfile": kptfile("tagged", "")})
		Expect(t.MergePatch(t.Repository("repo"), `{"metadata":{"annotations":{"example.com/check":"now"}}}`)).
			To(Succeed())
		converge(cached, 7)

		migrate("repo", true)
		converge(cached, 0)
	})
}
