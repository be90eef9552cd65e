// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package kustomize

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"regexp"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/provenance"
	"sigs.k8s.io/kustomize/api/resmap"

	"github.com/porch-operator/porch/internal/subprocess"
)

// JobName is the name of Job in a worker.
const JobName = "kustomize-build"

// managedBy is for buildMetadata's managedByLabel. The library would take the operator's version for its own, and
// every release would then change every resource.
const managedBy = "kustomize-v5"

// Fault is what is wrong with a kustomization. Any other error of Build means that the worker did not finish.
type Fault string

func (f Fault) Error() string { return string(f) }

type reply struct {
	Resources []byte
	Fault     Fault
}

// Build returns what "kustomize build" prints. A few lines can multiply resources without bound, so it runs in a
// worker.
func Build(ctx context.Context, pool *subprocess.Pool, input Input) ([]byte, error) {
	var request bytes.Buffer
	if err := gob.NewEncoder(&request).Encode(input); err != nil {
		return nil, err
	}
	result, err := pool.Run(ctx, JobName, &request)
	if err != nil {
		return nil, err
	}
	var answer reply
	if err := gob.NewDecoder(bytes.NewReader(result.Output)).Decode(&answer); err != nil {
		return nil, fmt.Errorf("reading the worker's reply: %w", err)
	}
	if answer.Fault != "" {
		return nil, answer.Fault
	}
	return answer.Resources, nil
}

// Job is the worker's side of Build.
func Job(request io.Reader, output, _ io.Writer) error {
	var input Input
	if err := gob.NewDecoder(request).Decode(&input); err != nil {
		return err
	}
	// Gather cannot see a URL that a patch writes into a plugin's config. Kustomize downloads with this transport, and
	// clones with the git on PATH, which a worker does not have.
	http.DefaultTransport = noNetwork{}
	resources, err := build(input)
	if err != nil {
		return gob.NewEncoder(output).Encode(reply{Fault: explain(err)})
	}
	return gob.NewEncoder(output).Encode(reply{Resources: resources})
}

type noNetwork struct{}

func (noNetwork) RoundTrip(request *http.Request) (*http.Response, error) {
	return nil, remote(request.URL.String())
}

func build(input Input) (resources []byte, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("kustomize cannot handle this input: %v", r)
		}
	}()
	// The defaults are those of the command: no plugins, no Helm, and no file from above its kustomization.
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionUnspecified
	disk := newFileSystem(input)
	built, err := krusty.MakeKustomizer(options).Run(disk, path.Join(mountPoint, input.Dir))
	if err != nil {
		return nil, err
	}
	// Validators leave out what Gather names, which is right only for a file that the output stands for.
	for _, name := range input.Files.Paths() {
		if !disk.opened[name] {
			return nil, errors.New("a plugin's config names " + name + ", but the build does not read it; " +
				"write the path in the config itself, and do not patch it")
		}
	}
	if err := pinManagedBy(built); err != nil {
		return nil, err
	}
	return built.AsYaml()
}

func pinManagedBy(built resmap.ResMap) error {
	own := "kustomize-" + provenance.GetProvenance().Semver()
	for _, resource := range built.Resources() {
		if labels := resource.GetLabels(); labels[konfig.ManagedbyLabelKey] == own {
			labels[konfig.ManagedbyLabelKey] = managedBy
			if err := resource.SetLabels(labels); err != nil {
				return err
			}
		}
	}
	return nil
}

var (
	// triedAsFile is noise, which kustomize adds for each folder on the way to a problem.
	triedAsFile = regexp.MustCompile(`accumulating resources: accumulation err='accumulating resources from ` +
		`'[^']*': '[^']*' must resolve to a file': `)
	// Kustomize quotes its input in these places. That may be a secret, and a message is read by people who may not
	// read the files.
	quotedInput = regexp.MustCompile("(?s) with config: `.*`|: literal sources .*| in object {{.*")
	beforeInput = regexp.MustCompile(`(?s)(invalid utf8 bytes|is out of bounds|one of patch and path|` +
		`set at the same time|a target for patch|patch appears to be empty).*`)
	inlinePatch = regexp.MustCompile(`\[patch: ".*"\]`)
)

func explain(err error) Fault {
	message := triedAsFile.ReplaceAllString(err.Error(), "")
	message = quotedInput.ReplaceAllString(message, "")
	message = beforeInput.ReplaceAllString(message, "$1")
	message = inlinePatch.ReplaceAllString(message, "an inline patch")
	return Fault(strings.NewReplacer(mountPoint+"/", "", mountPoint, ".").Replace(message))
}
