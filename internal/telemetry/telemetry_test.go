// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package telemetry

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/prometheus/client_golang/prometheus/testutil"
	"sigs.k8s.io/yaml"

	"github.com/porch-operator/porch/internal/store/git"
)

func TestTracingFollowsTheStandardVariables(t *testing.T) {
	const endpoint = "OTEL_EXPORTER_OTLP_ENDPOINT=http://127.0.0.1:4318 "
	for variables, want := range map[string]string{
		"":                          "off",
		"OTEL_TRACES_EXPORTER=otlp": "on",
		endpoint:                    "on",
		"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=http://127.0.0.1:4318/v1/traces": "on",
		endpoint + "OTEL_EXPORTER_OTLP_PROTOCOL=grpc":                        "on",
		endpoint + "OTEL_TRACES_EXPORTER=none":                               "off",
		endpoint + "OTEL_SDK_DISABLED=true":                                  "off",
		endpoint + "OTEL_EXPORTER_OTLP_PROTOCOL=http/json":                   "use http/protobuf or grpc",
		"OTEL_TRACES_EXPORTER=zipkin":                                        "use otlp or none",
	} {
		t.Run(variables, func(t *testing.T) {
			g := NewWithT(t)
			for variable := range strings.FieldsSeq(variables) {
				name, value, _ := strings.Cut(variable, "=")
				t.Setenv(name, value)
			}
			exporter, err := newExporter(t.Context())
			switch {
			case err != nil:
				g.Expect(err.Error()).To(HaveSuffix("; " + want))
			case exporter == nil:
				g.Expect("off").To(Equal(want))
			default:
				g.Expect("on").To(Equal(want))
				g.Expect(exporter.Shutdown(t.Context())).To(Succeed())
			}
		})
	}
}

func TestOnlyALostRaceCountsAsAConflict(t *testing.T) {
	before := testutil.ToFloat64(conflicts)
	for _, outcome := range []git.Outcome{git.OutcomeSuccess, git.OutcomeConflict, git.OutcomeRefused} {
		Git(git.Exchange{Operation: git.OperationPush, Outcome: outcome})
	}
	NewWithT(t).Expect(testutil.ToFloat64(conflicts) - before).To(Equal(1.0))
}

// TestAlertsAndDashboard has Prometheus parse every query, and run the alerts over testdata/alerts_test.yaml.
func TestAlertsAndDashboard(t *testing.T) {
	promtool, err := exec.LookPath("promtool")
	if err != nil {
		t.Skip("promtool is not on PATH")
	}
	g, dir := NewWithT(t), t.TempDir()
	read := func(name string, into any) {
		data, err := os.ReadFile(filepath.Join("../../config/prometheus", name))
		g.Expect(errors.Join(err, yaml.Unmarshal(data, into))).To(Succeed())
	}
	var alerts struct{ Spec json.RawMessage }
	read("alerts.yaml", &alerts)
	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	read("dashboard.json", &dashboard)
	g.Expect(dashboard.Panels).NotTo(BeEmpty())

	var queries strings.Builder
	queries.WriteString("groups:\n- name: dashboard\n  rules:\n")
	for i, panel := range dashboard.Panels {
		for j, target := range panel.Targets {
			fmt.Fprintf(&queries, "  - {record: panel_%d_%d, expr: %q}\n", i,
				j, strings.ReplaceAll(target.Expr, "$__rate_interval", "5m"))
		}
	}
	g.Expect(errors.Join(
		os.CopyFS(dir, os.DirFS("testdata")),
		os.WriteFile(filepath.Join(dir, "alerts.yaml"), alerts.Spec, 0o600),
		os.WriteFile(filepath.Join(dir, "dashboard.yaml"), []byte(queries.String()), 0o600),
	)).To(Succeed())
	out, err := exec.Command(promtool, "test", "rules", filepath.Join(dir, "alerts_test.yaml")).CombinedOutput()
	g.Expect(err).NotTo(HaveOccurred(), string(out))
}

func TestEachAlertLinksToItsSection(t *testing.T) {
	g := NewWithT(t)
	rules, rulesErr := os.ReadFile("../../config/prometheus/alerts.yaml")
	page, pageErr := os.ReadFile("../../docs/guides/troubleshooting.md")
	var alerts struct {
		Spec struct {
			Groups []struct {
				Rules []struct{ Annotations map[string]string }
			}
		}
	}
	g.Expect(errors.Join(rulesErr, pageErr, yaml.Unmarshal(rules, &alerts))).To(Succeed())
	g.Expect(alerts.Spec.Groups[0].Rules).NotTo(BeEmpty())
	for _, rule := range alerts.Spec.Groups[0].Rules {
		_, section, _ := strings.Cut(rule.Annotations["runbook_url"], "/docs/guides/troubleshooting.md#")
		g.Expect(strings.ToLower(string(page))).To(ContainSubstring("\n## %s\n", strings.ReplaceAll(section, "-", " ")))
	}
}
