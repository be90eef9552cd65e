// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine

import (
	"context"
	"fmt"
	"strings"

	"github.com/porch-operator/porch/internal/engine/rulebook"
	"github.com/porch-operator/porch/internal/store/host"
)

// markerStart opens the comment in a pull request's text that says which proposal it is for. A host shows the same
// head for an old pull request as for a new one on that branch.
const markerStart = "<!-- porch-proposal: "

func marker(proposal string) string {
	return markerStart + proposal + " -->"
}

func (w *work) pullTitle() string {
	if w.req.Current.OnBranch {
		return host.Inert("Remove " + w.req.Package)
	}
	return host.Inert(fmt.Sprintf("Publish %s (%s)", w.req.Package, w.req.Workspace))
}

func (w *work) mergeMessage(who rulebook.Actor) host.Text {
	body := "Pull request: " + w.review.pull.URL
	if who.Name != "" {
		body += "\n" + host.Inert(fmt.Sprintf("Approved in Porch by %q", who.Name))
	}
	return host.Text{Title: w.pullTitle(), Body: body}
}

func (w *work) pullText(ctx context.Context) (host.Text, error) {
	var body strings.Builder
	body.WriteString(marker(w.review.head.Proposal))
	return host.Text{Title: w.pullTitle(), Body: body.String()}, nil
}
