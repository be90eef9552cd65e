// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package faults_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	api "github.com/porch-operator/porch/api/porch/v1alpha2"
)

const (
	// contested is how many revisions get most operations, so that users meet.
	contested = 4
	// requestTimeout is longer than the API server's own.
	requestTimeout = 40 * time.Second
)

// user works on one repository, one request at a time, and waits for nothing that it has asked for.
type user struct {
	*repository
	id     string
	rng    *rand.Rand
	serial int
	// routes lead to kube-apiserver, and then straight to each replica.
	routes []client.Client
}

func (r *repository) newUser(id string, rng *rand.Rand) *user {
	u := &user{repository: r, id: id, rng: rng}
	configs := append(make([]*rest.Config, 0, 1+len(cluster.Managers)), rest.CopyConfig(cluster.Config))
	for _, manager := range cluster.Managers {
		configs = append(configs, manager.APIConfig())
	}
	for _, config := range configs {
		config.Impersonate = rest.ImpersonationConfig{UserName: id, Groups: []string{"system:masters"}}
		config.Timeout = requestTimeout
		route, err := client.New(config, client.Options{Scheme: cluster.Scheme, Mapper: cluster.Admin.RESTMapper()})
		Expect(err).NotTo(HaveOccurred())
		u.routes = append(u.routes, route)
	}
	return u
}

func (u *user) anyRoute() client.Client {
	return pick(u.rng, u.routes)
}

func (u *user) revisionRoute() client.Client {
	if u.version.aggregated() {
		return u.anyRoute()
	}
	return u.routes[0]
}

func (u *user) unique() string {
	u.serial++
	return fmt.Sprintf("%s-%d", u.id, u.serial)
}

func (u *user) percent(p int) bool {
	return u.rng.IntN(100) < p
}

// work goes on until the context ends. A request in progress is left to finish.
func (u *user) work(ctx context.Context) {
	for ctx.Err() == nil {
		u.step(context.WithoutCancel(ctx))
		pause(ctx, u.rng, 150*time.Millisecond)
	}
}

func (u *user) step(ctx context.Context) {
	candidates := u.ledger.newest(contested)
	if u.percent(15) {
		candidates = u.ledger.newest(10 * contested)
	}
	if len(candidates) < contested {
		u.create(ctx, blueprint)
		return
	}
	s, err := u.get(ctx, pick(u.rng, candidates))
	switch {
	case apierrors.IsNotFound(err) && u.percent(30):
		u.create(ctx, blueprint)
	case err == nil:
		u.advance(ctx, s)
	}
}

func (u *user) get(ctx context.Context, k key) (shown, error) {
	object, _ := u.version.empty()
	err := u.revisionRoute().Get(ctx, u.tenant.Key(u.objectName(k)), object)
	return u.version.show(object), err
}

// advance mostly takes a revision towards publication, and sometimes back or away.
func (u *user) advance(ctx context.Context, s shown) {
	switch draft, proposed := s.wanted == api.LifecycleDraft, s.wanted == api.LifecycleProposed; {
	case s.trouble != "" && u.percent(50):
		// Otherwise an outage would fill up with requests that cancel each other.
	case !s.wanted.IsPublished() && u.percent(5):
		u.remove(ctx, s)
	case draft && u.percent(65):
		u.write(ctx, s.key)
	case draft:
		u.move(ctx, s, api.LifecycleProposed)
	case proposed && u.percent(20):
		u.move(ctx, s, api.LifecycleDraft)
	case proposed:
		u.move(ctx, s, api.LifecyclePublished)
	case !s.state.IsPublished():
		if s.trouble == api.ReasonContentChanged || u.percent(10) {
			u.move(ctx, s, api.LifecycleProposed)
		}
	case s.wanted == api.LifecycleDeletionProposed && u.percent(50):
		u.remove(ctx, s)
	case s.wanted == api.LifecycleDeletionProposed:
		u.move(ctx, s, api.LifecyclePublished)
	case u.percent(25):
		u.move(ctx, s, api.LifecycleDeletionProposed)
	default:
		u.create(ctx, s.key)
	}
}

// create copies a published revision, or clones the blueprint as a new package.
func (u *user) create(ctx context.Context, source key) key {
	k := key{source.pkg, u.unique()}
	if source == blueprint {
		k.pkg = "app-" + k.workspace
	}
	draft := u.version.draft(u.tenant.Meta(u.objectName(k)), u.name, k, u.objectName(source), source != blueprint)
	u.ledger.do(k, operation{verb: create, user: u.id, source: source}, func() error { return u.revisionRoute().Create(ctx, draft) })
	return k
}

// write adds a file, by an update of all that it has read or by a patch.
func (u *user) write(ctx context.Context, k key) {
	resources, err := u.read(ctx, k)
	if err != nil {
		return
	}
	files := resources.Spec.Resources
	o := operation{verb: write, user: u.id, file: writtenPrefix + u.unique() + ".yaml"}
	changes := map[string]*string{o.file: new(configMap(o.file))}
	written := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(name string) bool { return !strings.HasPrefix(name, writtenPrefix) })
	if len(written) > 0 && u.percent(30) {
		o.replaces = pick(u.rng, written)
		changes[o.replaces] = nil
	}
	u.ledger.do(k, o, func() error {
		if u.percent(30) {
			patch, _ := json.Marshal(changes) // strings always encode
			return u.anyRoute().Patch(ctx, resources, client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec":{"resources":%s}}`, patch)))
		}
		files[o.file] = configMap(o.file)
		delete(files, o.replaces)
		return u.anyRoute().Update(ctx, resources)
	})
}

// read also checks that the content has every write that any replica had acknowledged before.
func (u *user) read(ctx context.Context, k key) (*porchv1alpha1.PackageRevisionResources, error) {
	before, resources := u.ledger.history(k), &porchv1alpha1.PackageRevisionResources{}
	if err := u.anyRoute().Get(ctx, u.tenant.Key(u.objectName(k)), resources); err != nil {
		return nil, err
	}
	for _, o := range before.where(write, acknowledged) {
		if _, there := resources.Spec.Resources[o.file]; !there && o.user != outsider && !u.ledger.history(k).replaced(o.file) {
			u.ledger.notice(violate(readsAreCurrent, k, "%s read it without %s at %s", u.id, o.file, time.Now().Format(time.StampMilli)))
		}
	}
	return resources, nil
}

func (u *user) move(ctx context.Context, s shown, to api.Lifecycle) {
	o := operation{verb: move, user: u.id, from: s.wanted, to: to, seen: s.steadyCommit()}
	u.ledger.do(s.key, o, func() error { return u.version.move(ctx, u.revisionRoute(), s, to) })
}

func (u *user) remove(ctx context.Context, s shown) {
	unchanged := client.Preconditions{ResourceVersion: new(s.object.GetResourceVersion())}
	o := operation{verb: remove, user: u.id, seen: s.steadyCommit()}
	u.ledger.do(s.key, o, func() error { return u.revisionRoute().Delete(ctx, s.object, unchanged) })
}

func (s shown) steadyCommit() string {
	if s.trouble != "" {
		return ""
	}
	return s.commit
}

func pick[T any](rng *rand.Rand, from []T) T {
	return from[rng.IntN(len(from))]
}

// pause waits for a random time up to limit.
func pause(ctx context.Context, rng *rand.Rand, limit time.Duration) {
	select {
	case <-time.After(time.Duration(rng.Int64N(int64(limit)))):
	case <-ctx.Done():
	}
}
