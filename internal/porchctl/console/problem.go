// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package console

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"regexp"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// problem is an error as a page shows it: what happened, and what to do.
type problem struct {
	Status              int
	Title, Detail, Cure string
	// Items are the revisions of a group that failed, each with its cause.
	Items []string
	// Clash is set if an edit has met someone else's.
	Clash *clash
}

func (p *problem) Error() string { return p.Title + ": " + p.Detail }

func notFound(detail string) *problem {
	return &problem{
		Status: http.StatusNotFound, Title: "Not found", Detail: detail,
		Cure: "It may have been deleted, or the link may be for another cluster. The catalog has all that is here.",
	}
}

func invalid(detail string) *problem {
	return &problem{Status: http.StatusBadRequest, Title: "That will not work", Detail: detail}
}

func forbidden(detail string) *problem {
	return &problem{
		Status: http.StatusForbidden, Title: "You are not allowed to do this", Detail: detail,
		Cure: "Choose another namespace, or ask an administrator for a role in this one: " +
			"porch-viewer to read, porch-author to edit, porch-approver to approve.",
	}
}

func changedSince(detail string) *problem {
	return &problem{
		Status: http.StatusConflict, Title: "It has changed since you opened it", Detail: detail,
		Cure: "Look at the latest, and decide again.",
	}
}

func explain(err error) *problem {
	if known, ok := errors.AsType[*problem](err); ok {
		return known
	}
	_, unreachable := errors.AsType[*url.Error](err)
	p := &problem{Status: http.StatusUnprocessableEntity, Title: "That did not work", Detail: err.Error()}
	// Admission puts its own name before the rulebook's sentence.
	p.Detail = webhookName.ReplaceAllString(p.Detail, "")
	switch {
	case apierrors.IsNotFound(err):
		return notFound(p.Detail)
	case apierrors.IsConflict(err):
		return changedSince(p.Detail)
	case deniedByRBAC(err):
		return forbidden(p.Detail)
	case apierrors.IsUnauthorized(err):
		p.Status, p.Title = http.StatusBadGateway, "The cluster does not accept your login"
		p.Cure = "Log in as you do for kubectl, and start porchctl ui again."
	case unreachable, apierrors.IsServiceUnavailable(err), errors.Is(err, context.DeadlineExceeded):
		p.Status, p.Title = http.StatusBadGateway, "The cluster does not answer"
		p.Cure = "Check that porchctl repo get works in your terminal, and then try again."
	}
	return p
}

// deniedByRBAC tells a missing role from the rulebook's no, which is Forbidden too and names its own cure.
func deniedByRBAC(err error) bool {
	return apierrors.IsForbidden(err) && rbacDenial.MatchString(err.Error())
}

var (
	rbacDenial  = regexp.MustCompile(`cannot \w+ resource "`)
	webhookName = regexp.MustCompile(`^admission webhook "[\w.]+\.porch\.kpt\.dev" denied the request: `)
)
