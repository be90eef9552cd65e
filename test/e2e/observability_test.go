// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build e2e

package e2e

import (
	"encoding/json"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	collectorv1 "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/porch-operator/porch/test/harness"
)

// observedWork syncs, renders, pushes and publishes.
func observedWork() *harness.Tenant {
	tenant := newTenant()
	tenant.AddRepository("watched")
	tenant.Release("watched.app.first", harness.Init(), map[string]string{"notes.txt": "hello"})
	tenant.Draft("watched.app.second", harness.CopyOf("watched.app.first"))
	return tenant
}

var _ = Describe("Observability", Label("observability"), Ordered, ContinueOnFailure, func() {
	It("has metrics that follow the work, and all that the alerts and the dashboard ask for", func() {
		porch.awaitRollout(mainDeployment)
		leader := porch.leader(mainDeployment)
		before, tenant := porch.scrape(leader), observedWork()
		after := porch.scrape(leader)
		for _, series := range []string{
			`porch_sync_duration_seconds_count{outcome="success"}`,
			`porch_render_duration_seconds_count{outcome="success"}`,
			`porch_git_duration_seconds_count{operation="push",outcome="success"}`,
			`porch_git_push_batch_size_count`,
		} {
			Expect(after.sum(series)).To(BeNumerically(">", before.sum(series)), series)
		}
		for _, series := range []string{
			`porch_repositories{reason="Ready"}`,
			`porch_package_revisions{lifecycle="Draft",reason="Ready"}`,
			`porch_package_revisions{lifecycle="Published",reason="Ready"}`,
			`porch_git_cache_disk_bytes`,
		} {
			Expect(after.sum(series)).To(BeNumerically(">", 0), series)
		}

		var all samples
		for _, pod := range porch.pods(mainDeployment) {
			scraped := porch.scrape(pod.Name)
			Expect(scraped.sum("porch_repositories{") > 0).
				To(Equal(pod.Name == leader), "only the leader counts objects")
			all = append(all, scraped...)
		}
		Expect(all).NotTo(ContainElement(Or(ContainSubstring(tenant.Namespace), ContainSubstring("watched"))),
			"labels are bounded")
		metricName := regexp.MustCompile(`\b(porch|apiserver|workqueue|leader_election|controller_runtime|process)_\w+`)
		for _, file := range []string{"alerts.yaml", "dashboard.json"} {
			text, err := os.ReadFile(filepath.Join(checkout, "config/prometheus", file))
			Expect(err).NotTo(HaveOccurred())
			names := metricName.FindAllString(string(text), -1)
			Expect(names).NotTo(BeEmpty())
			for _, name := range names {
				exported := func(line string) bool {
					return strings.HasPrefix(line, name+"{") || strings.HasPrefix(line, name+" ")
				}
				Expect(slices.ContainsFunc(all, exported)).To(BeTrue(), "%s uses %s", file, name)
			}
		}
	})

	It("logs nothing but JSON", func() {
		logs := porch.Kubectl("logs", "-l", "k8s-app="+mainDeployment, "--tail=-1")
		Expect(logs).To(ContainSubstring(`"msg":"Starting"`))
		for line := range strings.Lines(logs) {
			Expect(json.Valid([]byte(line))).To(BeTrue(), line)
		}
	})
})

// samples are the lines of a metrics page.
type samples []string

func (i installation) scrape(pod string) samples {
	GinkgoHelper()
	return strings.Split(i.Kubectl("get", "--raw",
		"/api/v1/namespaces/"+i.Namespace+"/pods/"+pod+":9464/proxy/metrics"), "\n")
}

func (s samples) sum(prefix string) (total float64) {
	GinkgoHelper()
	for _, line := range s {
		if strings.HasPrefix(line, prefix) {
			value, err := strconv.ParseFloat(line[strings.LastIndex(line, " ")+1:], 64)
			Expect(err).NotTo(HaveOccurred())
			total += value
		}
	}
	return total
}

// collector receives OTLP over HTTP.
type collector struct {
	url string

	mu sync.Mutex
	// spans holds the names in each trace.
	spans map[string][]string
}

func startCollector() *collector {
	listener, err := net.Listen("tcp", net.JoinHostPort(hostAddress, "0"))
	Expect(err).NotTo(HaveOccurred())
	c := &collector{url: "http://" + listener.Addr().String(), spans: map[string][]string{}}
	server := &http.Server{Handler: c}
	go func() { _ = server.Serve(listener) }()
	DeferCleanup(server.Close)
	return c
}

func (c *collector) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	export := &collectorv1.ExportTraceServiceRequest{}
	if body, err := io.ReadAll(r.Body); err != nil || proto.Unmarshal(body, export) != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, resource := range export.ResourceSpans {
		for _, scope := range resource.ScopeSpans {
			for _, span := range scope.Spans {
				c.spans[string(span.TraceId)] = append(c.spans[string(span.TraceId)], span.Name)
			}
		}
	}
}

func (c *collector) traces() [][]string {
	c.mu.Lock()
	defer c.mu.Unlock()
	traces := make([][]string, 0, len(c.spans))
	for _, names := range c.spans {
		traces = append(traces, slices.Clone(names))
	}
	return traces
}
