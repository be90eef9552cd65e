// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package chart

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/generator/helm"
	"github.com/porch-operator/porch/internal/subprocess"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// DefaultKubeVersion is fixed. The SDK's default follows client-go, so a new build would change every package.
const DefaultKubeVersion = "v1.36.0"

// separator is where Helm cuts a template's output into documents.
var separator = regexp.MustCompile(`(?m)^---[ \t]*`)

// Request is one run of helm template.
type Request struct {
	Source helm.Source
	Limits content.Limits

	ReleaseName, NameTemplate, Namespace, KubeVersion string
	APIVersions                                       []string
	IncludeCRDs                                       bool
	Hooks                                             helm.Hooks
	Secrets                                           Secrets
	// Values go on top of the chart's, in order.
	Values []Values
	// Recording is that of the last render, if any.
	Recording string
	// Dropped are the dotted paths of the values that only earlier versions of the chart had.
	Dropped []string
}

// Values are the text of a values file.
type Values struct {
	// Origin names them in messages.
	Origin string
	// File is where the user sets them.
	File string
	YAML []byte
}

// Result is what a chart made.
type Result struct {
	Version, ReleaseName string
	// Manifests are in the order of their templates' names.
	Manifests []Manifest
	Warnings  []string
	Dropped   []DroppedValue
	// Recording is what unrepeatable functions returned, or empty if none ran.
	Recording string
}

// Manifest is one YAML document.
type Manifest struct {
	Template string
	// Line is where Text starts in the template's output, from 1.
	Line int
	Text string
	// Chosen are the keys of its Secrets whose values the chart chose, unasked.
	Chosen []string
}

// Render runs a chart's templates.
func Render(ctx context.Context, pool *subprocess.Pool, request Request) (Result, error) {
	return call[Result](ctx, pool, renderJob, request)
}

// release is a Request that is ready to run.
type release struct {
	Request
	files        content.Files
	capabilities *common.Capabilities
	tape         *tape
	// layers are the parsed Values.
	layers   []map[string]any
	warnings []string
}

func render(request Request) (Result, error) {
	// This process does one job, so its globals are ours. Helm logs what it finds odd about values.
	var logged bytes.Buffer
	log.SetOutput(&logged)
	log.SetFlags(0)
	time.Local = time.UTC

	began := time.Now()
	r, values, err := prepare(request)
	if err != nil {
		return Result{}, err
	}
	c, err := load(r.files)
	if err != nil {
		return Result{}, fmt.Errorf("%s: %w", r.Source.Path, err)
	}
	// Rendering drops the subcharts that are switched off, and their values are still the chart's.
	unknown := unknownValues(c, values, r.Dropped)
	output, err := r.run(c, values, true)
	if err != nil {
		return Result{}, err
	}
	result := Result{Version: c.Metadata.Version, ReleaseName: r.ReleaseName}
	printed := maps.Clone(output)
	if r.IncludeCRDs {
		for _, crd := range c.CRDObjects() {
			printed[crd.Filename] = string(crd.File.Data)
		}
	}
	if result.Manifests, err = split(printed, r.Limits); err != nil {
		return Result{}, err
	}
	r.tape.forget(func(name string) bool { return isNotes(name) || r.skipsAll(name, result.Manifests) })
	result.Recording = r.tape.recording()
	result.Warnings = slices.Concat(r.tape.warnings(), r.warnings, loggedWarnings(logged.String()))
	if err := r.checkSecrets(values, result.Manifests); err != nil {
		return Result{}, err
	}
	trials := r.newTrials(values, output, began)
	result.Dropped = trials.dropped(unknown)
	result.Warnings = append(result.Warnings, trials.warnings(unknown)...)
	return result, nil
}

func isNotes(template string) bool { return strings.HasSuffix(template, "NOTES.txt") }

// skipsAll reports whether all that a template printed is hooks that are left out.
func (r *release) skipsAll(template string, manifests []Manifest) bool {
	skipped := false
	for _, manifest := range manifests {
		if manifest.Template != template {
			continue
		}
		// What does not parse has no hook, and is reported later.
		var n *yaml.Node
		if documents := documentsOf(manifest); len(documents) > 0 {
			n = documents[0].Node
		}
		if skipped, _ = r.Hooks.LeavesOut(n); !skipped {
			return false
		}
	}
	return skipped
}

func prepare(request Request) (*release, map[string]any, error) {
	r := &release{Request: request, capabilities: common.DefaultCapabilities.Copy()}
	kubeVersion, err := common.ParseKubeVersion(cmp.Or(r.KubeVersion, DefaultKubeVersion))
	if err != nil {
		return nil, nil, fmt.Errorf("kubeVersion: %w", err)
	}
	r.capabilities.KubeVersion = *kubeVersion
	r.capabilities.APIVersions = append(slices.Sorted(slices.Values(common.DefaultVersionSet)), r.APIVersions...)

	values := map[string]any{}
	for _, layer := range r.Values {
		more, err := loader.LoadValues(bytes.NewReader(layer.YAML))
		if err != nil {
			return nil, nil, fmt.Errorf("%s must be a YAML mapping of values: %w", layer.Origin,
				cmp.Or(yamldoc.CheckSyntax(layer.YAML), err))
		}
		r.layers, values = append(r.layers, more), loader.MergeMaps(values, more)
	}
	if r.files, err = readSource(r.Source, r.Limits); err != nil {
		return nil, nil, err
	}
	r.tape = newTape(r.Recording, func() string { return fmt.Sprint(helm.Checksum(r.files), values) })
	return r, values, r.chooseName()
}

func (r *release) chooseName() error {
	if r.ReleaseName != "" && r.NameTemplate != "" {
		return errors.New("give releaseName or nameTemplate, not both")
	}
	if r.NameTemplate != "" {
		const name = "nameTemplate"
		c := &helmchart.Chart{
			Metadata: &helmchart.Metadata{}, Templates: []*common.File{{Name: name, Data: []byte(r.NameTemplate)}},
		}
		output, err := r.execute(c, common.Values{})
		if err != nil {
			return err
		}
		r.ReleaseName = output[name]
	}
	r.ReleaseName = cmp.Or(r.ReleaseName, "release-name")
	if err := chartutil.ValidateReleaseName(r.ReleaseName); err != nil {
		return fmt.Errorf("release name %q: %w", r.ReleaseName, err)
	}
	return nil
}

// run returns the output of each template.
func (r *release) run(c *helmchart.Chart, values map[string]any, validate bool) (map[string]string, error) {
	if err := r.checkInstallable(c); err != nil {
		return nil, err
	}
	if err := chartutil.ProcessDependencies(c, values); err != nil {
		return nil, fmt.Errorf("dependencies: %w", err)
	}
	options := common.ReleaseOptions{Name: r.ReleaseName, Namespace: r.Namespace, Revision: 1, IsInstall: true}
	// Helm's own validation would follow a schema's references to our files and network.
	top, err := util.ToRenderValuesWithSchemaValidation(c, values, options, r.capabilities, true)
	if err != nil {
		return nil, fmt.Errorf("values: %w", err)
	}
	if validate {
		for _, sub := range family(c)[1:] {
			if err := checkDependencies(sub); err != nil {
				r.warnings = append(r.warnings, err.Error()) // Helm lets these pass.
			}
		}
		merged, _ := top["Values"].(common.Values)
		if err := r.validate(c, merged); err != nil {
			return nil, err
		}
	}
	output, err := r.execute(c, top)
	maps.DeleteFunc(output, func(name, _ string) bool { return isNotes(name) })
	return output, err
}

func (r *release) checkInstallable(c *helmchart.Chart) error {
	if c.Metadata.Type == "library" {
		return errors.New("it is a library chart, which only another chart can use")
	}
	have := r.capabilities.KubeVersion
	if want := c.Metadata.KubeVersion; want != "" && !chartutil.IsCompatibleRange(want, have.String()) {
		return fmt.Errorf("it needs Kubernetes %s, not %s; set templateOptions.kubeVersion", want, have.Version)
	}
	return checkDependencies(c)
}

func (r *release) execute(c *helmchart.Chart, top common.Values) (map[string]string, error) {
	for _, member := range family(c) {
		member.Templates = announced(member.Templates)
	}
	output, err := engine.Engine{CustomTemplateFuncs: r.tape.functions()}.RenderWithContext(context.Background(), c,
		top)
	if err != nil {
		return nil, templateError(err)
	}
	return output, nil
}

// templateError puts Helm's trace on one line, and cuts the middle out of that of a runaway include.
func templateError(err error) error {
	const keep = 60
	words := strings.Fields(err.Error())
	if len(words) > 2*keep {
		words = slices.Concat(words[:keep], []string{"..."}, words[len(words)-keep:])
	}
	return errors.New(strings.Join(words, " "))
}

func loggedWarnings(logged string) []string {
	var warnings []string
	for line := range strings.Lines(logged) {
		warnings = append(warnings, "Helm says: "+strings.TrimSpace(line))
	}
	slices.Sort(warnings)
	return slices.Compact(warnings)
}

func split(output map[string]string, limits content.Limits) ([]Manifest, error) {
	var manifests []Manifest
	var size int64
	for _, name := range slices.Sorted(maps.Keys(output)) {
		size += int64(len(output[name]))
		if err := limits.CheckTotals(0, size); err != nil {
			return nil, fmt.Errorf("the output of %s: %w", name, err)
		}
		text := strings.TrimLeftFunc(output[name], unicode.IsSpace)
		line := 1 + strings.Count(output[name], "\n") - strings.Count(text, "\n")
		for _, document := range separator.Split(text, -1) {
			line += strings.Count(document, "\n")
			if document = strings.TrimLeftFunc(document, unicode.IsSpace); document != "" {
				manifests = append(manifests, Manifest{
					Template: path.Clean(name), Line: line - strings.Count(document, "\n"), Text: document + "\n",
				})
			}
		}
	}
	return manifests, nil
}

// documentsOf returns nothing for a manifest that does not parse.
func documentsOf(manifest Manifest) []*yamldoc.Document {
	file, err := yamldoc.NewOutputParser().Parse("manifest.yaml", []byte(manifest.Text))
	if err != nil {
		return nil
	}
	return file.Documents
}

// rerun returns what the templates print with other values.
func (r *release) rerun(values map[string]any) (map[string]string, error) {
	c, err := load(r.files)
	if err != nil {
		return nil, err
	}
	return r.run(c, values, false)
}
