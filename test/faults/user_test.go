// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package faults_test

import (
	"cmp"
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
	// reviewTime gives an author the chance to change what is being read.
	reviewTime = 500 * time.Millisecond
)

// user works on one repository, one request at a time, and waits for nothing that it has asked for.
type user struct {
	*repository
	id     string
	may    func(role string) bool
	rng    *rand.Rand
	serial int
	// routes lead to kube-apiserver, and then straight to each replica.
	routes []client.Client

	library library
	// missingRefs are those of the library that the user has named, and is yet to create.
	missingRefs []string
}

func (r *repository) newUser(p person, rng *rand.Rand) *user {
	u := &user{repository: r, id: p.name, may: p.may, rng: rng}
	configs := append(make([]*rest.Config, 0, 1+len(cluster.Managers)), rest.CopyConfig(cluster.Config))
	for _, manager := range cluster.Managers {
		configs = append(configs, manager.APIConfig())
	}
	for _, config := range configs {
		config.Impersonate = rest.ImpersonationConfig{UserName: p.name}
		if p.roles == nil {
			config.Impersonate.Groups = []string{"system:masters"}
		}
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
	u.createRefs()
}

func (u *user) step(ctx context.Context) {
	candidates := u.ledger.newest(contested, u.owns)
	if u.percent(15) {
		candidates = u.ledger.newest(10*contested, u.owns)
	}
	if len(candidates) < contested {
		u.create(ctx, blueprint)
	} else if u.guarded {
		u.teamStep(ctx, candidates)
	} else if s, err := u.get(ctx, pick(u.rng, candidates)); err != nil {
		u.replaceLost(ctx, err)
	} else {
		u.advance(ctx, s)
	}
}

// replaceLost keeps up the supply of revisions, given the error of a read.
func (u *user) replaceLost(ctx context.Context, err error) {
	if apierrors.IsNotFound(err) && u.percent(30) {
		u.create(ctx, blueprint)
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
	case s.findings > 0 && !s.state.IsPublished():
		u.accept(ctx, s)
	case !draft && !s.state.IsPublished() && (s.trouble == api.ReasonOutdated || u.ledger.history(s.key).outdated()):
		u.send(ctx, s, operation{to: api.LifecycleDraft, rebase: true})
	case !s.wanted.IsPublished() && u.percent(5):
		u.remove(ctx, s)
	case draft && u.percent(65):
		u.write(ctx, s.key)
	case draft:
		u.move(ctx, s, api.LifecycleProposed)
	case proposed && u.percent(20):
		u.move(ctx, s, api.LifecycleDraft)
	case proposed:
		u.approve(ctx, s)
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
		if u.percent(40) {
			// Whichever of the two is approved later is Outdated.
			u.create(ctx, s.key)
		}
	}
}

// create copies a published revision, or clones the blueprint as a new package.
func (u *user) create(ctx context.Context, source key) key {
	k := key{source.pkg, u.unique()}
	if source == blueprint {
		k.pkg = cmp.Or(u.takenPackage(), "app-"+k.workspace)
	}
	draft := u.version.draft(u.tenant.Meta(u.objectName(k)), u.name, k, u.objectName(source), source != blueprint)
	o := operation{verb: create, user: u.id, source: source}
	_ = u.ledger.do(k, o, func() error { return u.revisionRoute().Create(ctx, draft) })
	return k
}

// takenPackage is, for the second branch, a package that only the first has. The two then compete for its numbers.
func (u *user) takenPackage() string {
	if u.branch != secondBranch {
		return ""
	}
	own := u.keys()
	for _, k := range u.ledger.newest(contested, func(k key) bool { return !u.owns(k) }) {
		if !slices.ContainsFunc(own, func(mine key) bool { return mine.pkg == k.pkg }) {
			return k.pkg
		}
	}
	return ""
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
	written := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(name string) bool {
		return !strings.HasPrefix(name, writtenPrefix)
	})
	if len(written) > 0 && u.percent(30) {
		o.replaces = pick(u.rng, written)
		changes[o.replaces] = nil
	}
	_ = u.ledger.do(k, o, func() error {
		if u.percent(30) {
			patch, _ := json.Marshal(changes) // strings always encode
			return u.anyRoute().Patch(ctx, resources, mergePatch(`{"spec":{"resources":%s}}`, patch))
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
		if _, there := resources.Spec.Resources[o.file]; !there && o.user != outsider && !u.ledger.history(k).
			replaced(o.file) {
			u.ledger.notice(violate(readsAreCurrent, k, "%s read it without %s at %s", u.id, o.file,
				time.Now().Format(time.StampMilli)))
		}
	}
	return resources, nil
}

func mergePatch(format string, args ...any) client.Patch {
	return client.RawPatch(types.MergePatchType, fmt.Appendf(nil, format, args...))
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
