// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package console

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/util/cache"

	configv1alpha2 "github.com/porch-operator/porch/api/config/v1alpha2"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/porchctl/cluster"
)

const (
	// accessAge is how long a new or a withdrawn role can take to show.
	accessAge = 15 * time.Second
	update    = "update"
)

var (
	revisionsResource = porchv1alpha2.SchemeGroupVersion.WithResource("packagerevisions").GroupResource()
	filesResource     = porchv1alpha2.SchemeGroupVersion.WithResource("packagerevisionresources").GroupResource()
	setsResource      = configv1alpha2.SchemeGroupVersion.WithResource("packagevariantsets").GroupResource()

	toList   = cluster.Right{Verb: "list", Resource: revisionsResource}
	toCreate = cluster.Right{Verb: "create", Resource: revisionsResource}
	toMove   = cluster.Right{Verb: update, Resource: revisionsResource}
	toEdit   = cluster.Right{Verb: update, Resource: filesResource}
	toSteer  = cluster.Right{Verb: "patch", Resource: setsResource}
)

// toDecide is the right to change a revision's state, with a verdict or without. The server may still refuse that.
func toDecide(rev *cluster.Revision, verdict bool) cluster.Right {
	right := toMove
	if verdict {
		right.Subresource = rev.VerdictSubresource()
	}
	return right
}

// access remembers what the server has said about the user. It only decides which buttons to offer.
type access struct {
	client  *cluster.Client
	answers *cache.Expiring
}

func newAccess(client *cluster.Client) *access { return &access{client, cache.NewExpiring()} }

type question struct {
	topic, namespace string
	right            cluster.Right
}

func remembered[T any](a *access, q question, ask func() (T, error)) (T, error) {
	if answer, ok := a.answers.Get(q); ok {
		return answer.(T), nil
	}
	answer, err := ask()
	if err == nil {
		a.answers.Set(q, answer, accessAge)
	}
	return answer, err
}

func (a *access) ask(ctx context.Context, namespace string, right cluster.Right) (bool, error) {
	return remembered(a, question{namespace: namespace, right: right}, func() (bool, error) {
		return a.client.In(namespace).May(ctx, right)
	})
}

// may says yes if in doubt, so that the user gets the server's own answer.
func (a *access) may(ctx context.Context, namespace string, right cluster.Right) bool {
	allowed, err := a.ask(ctx, namespace, right)
	return allowed || err != nil
}

// user is empty if the server does not say.
func (a *access) user(ctx context.Context) string {
	name, _ := remembered(a, question{topic: "user"}, func() (string, error) { return a.client.User(ctx) })
	return name
}

// namespaces is empty for the many users who may not list them.
func (a *access) namespaces(ctx context.Context) []string {
	names, _ := remembered(a, question{topic: "namespaces"}, func() ([]string, error) {
		names, _ := a.client.Namespaces(ctx)
		return names, ctx.Err()
	})
	return names
}
