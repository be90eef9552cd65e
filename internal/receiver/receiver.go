// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package receiver takes the webhooks of Git hosts. A delivery that proves itself makes its Repository look at the
// remote. The payload is never parsed.
package receiver

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"

	"golang.org/x/time/rate"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/revision/lookup"
)

const (
	tokenKey = "token"
	// maxBody is the most that GitHub and GitLab send.
	maxBody = 25 << 20
	// maxBodyInFlood still takes nearly every real delivery, so a stranger cannot shut the host out.
	maxBodyInFlood = 1 << 20

	// Each Repository has two allowances of this size: one for refusals, and one for reads of its Secret.
	burst     = 20
	perSecond = 2
)

// Receiver serves POST /hooks/NAMESPACE/NAME. It runs on every replica.
type Receiver struct {
	// Client reads from the cache.
	Client   client.Client
	Locator  *lookup.Locator
	Recorder events.EventRecorder
	Address  string

	wakes workqueue.TypedRateLimitingInterface[client.ObjectKey]
	// hooks maps a Repository's key to its *hook.
	hooks sync.Map
}

// hook is what bounds the cost of one Repository's deliveries.
type hook struct {
	refusals, reads *rate.Limiter

	mu sync.Mutex
	// secret is the name of the Secret that was last read, and token is from that read. It is empty if that failed.
	secret, token string
}

func (r *Receiver) handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /hooks/{namespace}/{name}", r.receive)
	mux.HandleFunc("POST /hooks/{namespace}/{name}/{$}", r.receive)
	return mux
}

func (r *Receiver) receive(w http.ResponseWriter, request *http.Request) {
	ctx, repository := request.Context(), &configv1alpha1.Repository{}
	key := client.ObjectKey{Namespace: request.PathValue("namespace"), Name: request.PathValue("name")}
	if r.Client.Get(ctx, key, repository) != nil || lookup.WebhookSecret(repository) == "" {
		http.Error(w, "no Repository of that name has spec.git.webhookSecretRef", http.StatusNotFound)
		return
	}
	stored, _ := r.hooks.LoadOrStore(key, &hook{
		refusals: rate.NewLimiter(perSecond, burst), reads: rate.NewLimiter(perSecond, burst),
	})
	h := stored.(*hook)
	if code, reason := r.check(w, request, repository, h); code != http.StatusAccepted {
		if !h.refusals.Allow() {
			w.Header().Set("Retry-After", "1")
			code, reason = http.StatusTooManyRequests, "too many deliveries were refused; this one, because "+reason
		}
		http.Error(w, reason, code)
		return
	}
	users, err := r.Locator.WebhookUsers(ctx, repository)
	if err != nil {
		http.Error(w, "cannot look up the Repositories", http.StatusServiceUnavailable)
		return
	}
	for _, user := range users {
		r.wakes.Add(user)
	}
	w.WriteHeader(http.StatusAccepted)
}

// check returns the status to answer with, and the reason of a refusal.
func (r *Receiver) check(
	w http.ResponseWriter, request *http.Request, repository *configv1alpha1.Repository, h *hook,
) (code int, reason string) {
	limit := int64(maxBody)
	if h.refusals.Tokens() < burst/2 {
		limit = maxBodyInFlood
	}
	tooLarge := fmt.Sprintf("the body is larger than %d MiB", limit>>20)
	if request.ContentLength > limit {
		return http.StatusRequestEntityTooLarge, tooLarge
	}
	token := r.token(request.Context(), repository, h)
	if token == "" {
		return http.StatusServiceUnavailable, "the webhook's Secret cannot be used; the Repository's events say why"
	}
	proofs := proofsIn(request.Header, token)
	if len(proofs) == 0 {
		return http.StatusUnauthorized, "there is no current signature and no token; give the webhook its secret"
	}
	holds, err := proven(proofs, http.MaxBytesReader(w, request.Body, limit))
	switch _, large := errors.AsType[*http.MaxBytesError](err); {
	case large:
		return http.StatusRequestEntityTooLarge, tooLarge
	case err != nil:
		return http.StatusBadRequest, "the body cannot be read"
	case !holds:
		return http.StatusUnauthorized, "the signature or token does not match the Secret"
	}
	return http.StatusAccepted, ""
}

// token reads the Secret for each delivery, so that a rotation applies at once. In a flood it uses the last read.
func (r *Receiver) token(ctx context.Context, repository *configv1alpha1.Repository, h *hook) string {
	h.mu.Lock()
	defer h.mu.Unlock()
	name := lookup.WebhookSecret(repository)
	if !h.reads.Allow() && h.secret == name {
		return h.token
	}
	// Other deliveries may depend on this read, so a caller who hangs up does not end it.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
	defer cancel()
	secret := &corev1.Secret{}
	err := r.Locator.Live.Get(ctx, client.ObjectKey{Namespace: repository.Namespace, Name: name}, secret)
	h.secret, h.token = name, strings.TrimSpace(content.Text(secret.Data[tokenKey]))
	if err == nil && h.token == "" {
		err = fmt.Errorf("the Secret %q has nothing under the key %s", name, tokenKey)
	}
	if err != nil {
		r.Recorder.Eventf(repository, nil, corev1.EventTypeWarning, "WebhookRefused", "Receive",
			"spec.git.webhookSecretRef cannot be used: %v", err)
	}
	return h.token
}
