// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package builtin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content/finding"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/generator"
	"github.com/porch-operator/porch/internal/generator/helm"
	"github.com/porch-operator/porch/internal/generator/helm/chart"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// renderHelmCharts adds the output of each chart. The renderer has set the earlier output aside, and it also
// settles what a user's own resource replaces, since it alone sees what later functions make of both.
func renderHelmCharts(ctx context.Context, in *invocation) error {
	releases, err := helm.ParseConfig(in.config)
	if err != nil {
		return err
	}
	in.notes = map[string]string{}
	for _, r := range releases {
		if err := in.renderRelease(ctx, r, releases); err != nil {
			return fmt.Errorf("chart %s: %w", r.Chart.Name, err)
		}
	}
	return nil
}

func (in *invocation) renderRelease(ctx context.Context, r helm.Release, releases []helm.Release) error {
	source, err := r.Find(in.pkg.Files)
	if err != nil {
		return err
	}
	values, err := in.helmValues(r.Options.Values)
	if err != nil {
		return err
	}
	options, lock := r.Options, helm.ParseLock(in.pkg.Notes[helm.LockKey(r.Dir())])
	namespace, randomKey := r.Namespace(), r.RandomKey()
	hooks := helm.Hooks{SkipTests: options.SkipTests, SkipAll: options.SkipHooks}
	result, err := chart.Render(ctx, in.pool, chart.Request{
		Source: source, Limits: in.pkg.Limits, Values: values, Dropped: lock.Dropped,
		Recording: in.pkg.Notes[randomKey], Secrets: in.helmSecrets(r, releases),
		ReleaseName: options.ReleaseName, NameTemplate: options.NameTemplate, Namespace: namespace,
		KubeVersion: options.KubeVersion, APIVersions: options.APIVersions, IncludeCRDs: options.IncludeCRDs,
		Hooks: hooks,
	})
	if _, fault := errors.AsType[chart.Fault](err); fault {
		return err
	} else if err != nil {
		return interruptedError{err}
	}
	if _, fits := helm.Pick(r.Chart.Version, result.Version); !fits && r.Chart.Version != "" {
		return fmt.Errorf("%s is version %s, and the config asks for %s; get that version with source.copyFrom.helm "+
			"or %s, or correct the config",
			source.Path, result.Version, r.Chart.Version, helm.PullFunction)
	}
	if result.Recording != "" {
		in.notes[randomKey] = result.Recording
	}
	for _, warning := range result.Warnings {
		in.report(function.SeverityWarning, "chart %s %s: %s", r.Chart.Name, result.Version, warning)
	}
	for _, value := range result.Dropped {
		in.findings = append(in.findings, finding.Finding{
			Kind: finding.DroppedValue, File: value.File, Field: value.Path, Cause: r.Chart.Name,
			Message: fmt.Sprintf(
				"chart %s %s no longer has the value %s, which the package sets, so it has no effect. "+
					"Move it to the value that took its place, or remove it", r.Chart.Name, result.Version,
				value.Names),
		})
	}

	output := helmOutput{
		in: in, release: r, hooks: hooks, name: namespace + "/" + result.ReleaseName,
		dir: generator.OutputDir(r.Folder()),
	}
	before := len(in.items)
	if err := output.addAll(result.Manifests); err != nil {
		return err
	}
	origin := source.Path
	if lock.Version == result.Version && source.Archive == nil {
		origin = fmt.Sprintf("%s (%s)", lock.Repo, lock.Digest)
	}
	in.report(function.SeverityInfo, "chart %s %s from %s gave %d resource(s) in %s", r.Chart.Name, result.Version,
		origin, len(in.items)-before, output.dir)
	return nil
}

// helmSecrets tells a wish for new secrets from an accident. The wish is a Kptfile that lacks only the release's
// recording. If it has one under a name that no release has, the release was renamed.
func (in *invocation) helmSecrets(r helm.Release, releases []helm.Release) chart.Secrets {
	asLastRendered := in.pkg.Notes[helm.Terms.OutputNote()] != ""
	renew := asLastRendered && in.pkg.Notes[r.RandomKey()] == ""
	for key := range in.pkg.Notes {
		hasRelease := slices.ContainsFunc(releases, func(other helm.Release) bool { return other.RandomKey() == key })
		renew = renew && (hasRelease || !strings.HasPrefix(key, helm.RandomNote))
	}
	return chart.Secrets{Store: r.Options.StoreSecrets || in.pkg.Probe, Renew: renew, NewChart: !asLastRendered}
}

// helmOutput turns what one release printed into resources.
type helmOutput struct {
	in      *invocation
	release helm.Release
	hooks   helm.Hooks
	// name is <namespace>/<name>.
	name, dir string
}

func (o helmOutput) addAll(manifests []chart.Manifest) error {
	parser := yamldoc.NewOutputParser()
	for _, manifest := range manifests {
		where := "the output of " + manifest.Template
		file, err := parser.Parse(where+" is not YAML", []byte(manifest.Text))
		if err != nil {
			// Reading it again at its place in the output puts the right line in the message.
			_, placed := parser.Parse(where+" is not YAML", []byte(strings.Repeat("\n", manifest.Line-1)+manifest.Text))
			return cmp.Or(placed, err)
		}
		for _, doc := range file.Documents {
			if err := o.add(doc.Node, manifest.Chosen); err != nil {
				return fmt.Errorf("%s, line %d: %w", where, manifest.Line+doc.Node.Line-1, err)
			}
		}
	}
	return nil
}

func (o helmOutput) add(n *yaml.Node, chosen []string) error {
	item := resource{n}
	switch items := yamldoc.Get(n, "items"); {
	case yamldoc.IsMap(n) && len(n.Content) == 0, o.leavesOut(item):
		return nil
	case strings.HasSuffix(item.kind(), "List") && (items != nil || item.kind() == "List"):
		for _, member := range yamldoc.Items(items) {
			if err := o.add(member, chosen); err != nil {
				return err
			}
		}
		return nil
	case item.apiVersion() == "" || item.kind() == "":
		return errors.New("the document is not a Kubernetes resource: it needs apiVersion and kind")
	case !yamldoc.IsNull(item.annotations()) && !yamldoc.IsMap(item.annotations()):
		return errors.New("metadata.annotations is not a mapping")
	}
	name := item.name()
	if name == "" {
		if name = strings.TrimRight(yamldoc.Text(n, yaml.MetadataField, "generateName"), "-."); name == "" {
			return fmt.Errorf("the %s has no metadata.name", item.kind())
		}
		o.in.report(function.SeverityWarning,
			"chart %s: a %s has only generateName, and a package needs names, so it is named %q", o.release.Chart.Name,
			item.kind(), name)
		n = yamldoc.Set(n, yamldoc.String(name), yaml.MetadataField, yaml.NameField)
	}
	n = helm.Terms.Place(n, o.dir, helm.ChartAnnotation, o.release.Chart.Name, helm.ReleaseAnnotation, o.name)
	if item.kind() == kindSecret && len(chosen) > 0 {
		n = krm.SetAnnotation(n, helm.Terms.ChosenMark(), strings.Join(chosen, ","))
	}
	o.in.items = append(o.in.items, resource{n})
	return nil
}

func (o helmOutput) leavesOut(item resource) bool {
	out, unasked := o.hooks.LeavesOut(item.node)
	if unasked {
		o.in.report(function.SeverityWarning,
			"chart %s: %s is left out: Helm runs it only at %s, and here it would run at install",
			o.release.Chart.Name, item, item.annotation(helm.HookAnnotation))
	}
	return out
}
