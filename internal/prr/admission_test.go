// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package prr

import (
	"testing"

	. "github.com/onsi/gomega"
	registrationv1 "k8s.io/api/admissionregistration/v1"
)

func TestOnlyPoliciesOfOurGroupKeepTheirParameters(t *testing.T) {
	for group, kept := range map[string]bool{"porch.kpt.dev": true, "*": true, "apps": false, "": false} {
		g := NewWithT(t)
		rules := []registrationv1.RuleWithOperations{{Rule: registrationv1.Rule{APIGroups: []string{"batch", group}}}}
		policy := &registrationv1.ValidatingAdmissionPolicy{Spec: registrationv1.ValidatingAdmissionPolicySpec{
			ParamKind: &registrationv1.ParamKind{APIVersion: "v1", Kind: "ConfigMap"},
			MatchConstraints: &registrationv1.MatchResources{
				ResourceRules: []registrationv1.NamedRuleWithOperations{{RuleWithOperations: rules[0]}},
			},
		}}
		hooks := &registrationv1.ValidatingWebhookConfiguration{
			Webhooks: []registrationv1.ValidatingWebhook{{Rules: rules}},
		}
		g.Expect(keepOurs(policy)).To(BeIdenticalTo(policy))
		g.Expect(keepOurs(hooks)).To(BeIdenticalTo(hooks))
		g.Expect([]bool{policy.Spec.ParamKind != nil, len(hooks.Webhooks) == 1}).To(HaveEach(kept), group)
		// Without them, a policy would fail every request.
		g.Expect(policy.Spec.MatchConstraints).NotTo(BeNil())
	}
}
