// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package v1alpha2

const (
	// AllowedHostsAnnotation, on a Secret, lists the hosts to which a user who may not get it can have it sent.
	// It holds names, *.domains and networks, with commas between them. A name may have a port.
	AllowedHostsAnnotation = "porch.kpt.dev/allowed-hosts"
	// SecretGrantsAnnotation is stamped by admission. It lists, in JSON, the Secrets that the source or the subpackage
	// operation may need, and that the user who asked for it may get.
	SecretGrantsAnnotation = "porch.kpt.dev/secret-grants"
)
