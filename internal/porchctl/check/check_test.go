// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package check

import (
	"archive/tar"
	"compress/gzip"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/yaml"

	"github.com/porch-operator/porch/internal/version"
)

// answers are a cluster's, by the last part of the path: YAML, or a status code. Any other list is empty.
type answers map[string]string

// sound is a cluster with pods, which no sandbox has, at a time when its certificate is new.
func sound(t *testing.T) answers {
	chain, _, err := cert.GenerateSelfSignedCertKey("api", nil, nil)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	block, _ := pem.Decode(chain)
	trusted := "{caBundle: " + base64.StdEncoding.EncodeToString(pem.EncodeToMemory(block)) + "}"
	hooks := make([]string, len(webhookNames))
	for i, name := range webhookNames {
		hooks[i] = "{name: " + name + ", clientConfig: " + trusted + "}"
	}
	return answers{
		apiServiceName:                  "spec: " + trusted,
		"mutatingwebhookconfigurations": "items: [{webhooks: [" + strings.Join(hooks, ",") + "]}]",
		"pods":                          pod("conditions: [{type: Ready, status: 'True'}]"),
		"porch-controllers":             lease(0),
	}
}

func ago(d time.Duration) string {
	return time.Now().Add(-d).UTC().Format("2006-01-02T15:04:05.000000Z")
}

func lease(age time.Duration) string {
	return "spec: {holderIdentity: one_id, leaseDurationSeconds: 60, renewTime: '" + ago(age) + "'}"
}

func pod(status string) string {
	return "items: [{metadata: {name: one, labels: {app.kubernetes.io/component: manager}, creationTimestamp: '" +
		ago(time.Hour) + "'}, spec: {containers: [{args: [--password=sesame]}]}, status: {" + status + "}}]"
}

func notReady(reason, message string, age time.Duration) string {
	return fmt.Sprintf("items: [{metadata: {namespace: a, name: b, creationTimestamp: '%[1]s', annotations: "+
		"{note: sesame}}, status: {conditions: [{type: Ready, status: 'False', reason: %s, message: %q, "+
		"lastTransitionTime: '%[1]s'}]}}]", ago(age), reason, message)
}

func (a answers) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	key := path.Base(r.URL.Path)
	if r.Method == http.MethodPost {
		key = "dry run"
	} else if strings.HasPrefix(r.URL.Path, aggregatedAPI+"/") {
		key = "older"
	}
	w.Header().Set(version.Header, version.String())
	if date := a["date"]; date != "" {
		w.Header().Set("Date", date)
	}
	answer, known := a[key]
	if code, err := strconv.Atoi(answer); err == nil {
		w.WriteHeader(code)
		return
	} else if !known {
		answer = "{}"
	}
	body := []byte(answer)
	if key != "log" {
		body, _ = yaml.YAMLToJSON(body)
	}
	_, _ = w.Write(body)
}

func checked(t *testing.T, changes answers) *checker {
	all := sound(t)
	maps.Copy(all, changes)
	stand := httptest.NewServer(all)
	t.Cleanup(stand.Close)
	remote, err := connect(&rest.Config{Host: stand.URL})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	c := &checker{server: remote, system: usualSystem, namespace: "a", bundles: map[string][]byte{}}
	c.run(t.Context())
	return c
}

func TestEachFaultIsFoundAndHasACure(t *testing.T) {
	for name, c := range map[string]struct {
		answers
		faults int
		says   string
	}{
		"nothing":             {nil, 0, "one holds the lease porch-controllers"},
		"no login":            {answers{"api": "401"}, 1, "kubeconfig"},
		"no APIService":       {answers{"v1alpha1": "404", apiServiceName: "404"}, 1, "is not registered"},
		"a silent APIService": {answers{"v1alpha1": "503"}, 1, "does not answer"},
		"no webhooks":         {answers{"mutatingwebhookconfigurations": "{}"}, 1, "not registered: mpackagerevision"},
		"silent webhooks":     {answers{"dry run": "500"}, 1, "port 9443"},
		"an emptied caBundle": {answers{apiServiceName: "{}"}, 1, "the APIService has no certificate"},
		"no pods":             {answers{"v1alpha1": "503", "pods": "{}"}, 2, "no manager runs"},
		"a stale lease":       {answers{"porch-controllers": lease(time.Hour)}, 1, "has not renewed"},
		"no lease":            {answers{"porch-controllers": "404"}, 1, "nobody holds"},
		"no CRD":              {answers{"packagevariants": "404"}, 1, "no CRD for packagevariants"},
		"a failing Repository": {
			answers{"repositories": notReady("Error", "401 \x1b[2J", 0)}, 1, `a/b: Error: 401 \x1b`,
		},
		"a suspended one":     {answers{"repositories": notReady("Suspended", "", 0)}, 0, "1 warning"},
		"a render under way":  {answers{"packagerevisions": notReady("Pending", "", 0)}, 0, "1 of 1"},
		"one that never ends": {answers{"packagerevisions": notReady("Pending", "", time.Hour)}, 1, "Pending for 60m"},
		"a wait for a person": {answers{"packagerevisions": notReady("AwaitingMerge", "", time.Hour)}, 0, "1 warning"},
		"a narrow role":       {answers{"pods": "403", "porch-controllers": "403"}, 0, "2 checks that you may not"},
		"an old certificate": {
			answers{"date": time.Now().AddDate(2, 0, 0).UTC().Format(http.TimeFormat), "porch-controllers": "403"},
			1, "it expired on",
		},
		"a crashing pod": {
			answers{"pods": pod("containerStatuses: [{state: {waiting: {reason: CrashLoopBackOff}}, " +
				"lastState: {terminated: {reason: OOMKilled, exitCode: 137}}}]")},
			1, "CrashLoopBackOff, after OOMKilled",
		},
		"a shard that is not running": {
			answers{
				"repositories": "items: [{metadata: {labels: {porch.kpt.dev/shard: two}, creationTimestamp: '" +
					ago(0) + "'}}]", "porch-controllers-two": "404",
			}, 1, `Start the shard "two"`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			g, result := NewWithT(t), checked(t, c.answers)
			text := result.text(false)
			g.Expect(text).To(ContainSubstring(c.says))
			g.Expect(result.count(fault)).To(Equal(c.faults), text)
			for _, l := range result.report {
				g.Expect(l.verdict != fault || l.cure != "").To(BeTrue(), l.text)
			}
		})
	}
}

func TestABundleHasNoLoginAndNothingOfAPackage(t *testing.T) {
	g, file := NewWithT(t), filepath.Join(t.TempDir(), "bundle")
	c := checked(t, answers{
		"pods": pod("containerStatuses: [{name: manager, restartCount: 1, " +
			"lastState: {terminated: {message: sesame}}}]"),
		"repositories":     notReady("Error", "cannot reach https://me:sesame@git.example.com/a", 0),
		"packagerevisions": notReady("RenderFailed", "bad value sesame", 0),
		"log": `{"msg":"Reconciler error","controller":"packagevariants","error":"bad \"sesame\""}
{"msg":"Reconciler error","controller":"repositories","error":"refused by https://sesame@git.example.com"}
`,
	})
	g.Expect(c.bundle(t.Context(), file)).To(Succeed())
	g.Expect(c.text(false)).To(ContainSubstring("RenderFailed: bad value sesame"))

	packed, err := os.Open(file)
	g.Expect(err).NotTo(HaveOccurred())
	defer func() { _ = packed.Close() }()
	unpacked, err := gzip.NewReader(packed)
	g.Expect(err).NotTo(HaveOccurred())
	saved, archive := map[string]string{}, tar.NewReader(unpacked)
	for header, err := archive.Next(); err == nil; header, err = archive.Next() {
		data, _ := io.ReadAll(archive)
		saved[path.Base(header.Name)] = string(data)
	}
	g.Expect(saved).To(And(HaveLen(5), HaveEach(Not(ContainSubstring("sesame"))),
		HaveKeyWithValue("one.manager.previous.log", ContainSubstring("refused by https://git.example.com")),
		HaveKeyWithValue("statuses.yaml", ContainSubstring("reason: RenderFailed")),
		HaveKeyWithValue("check.txt", ContainSubstring("cannot reach https://git.example.com/a"))))
}
