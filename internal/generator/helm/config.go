// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package helm

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/yamldoc"
)

const (
	// ConfigKind is the typed config of both functions.
	ConfigKind       = "RenderHelmChart"
	DefaultChartHome = "charts"
)

// How valuesInline combines with valuesFiles.
const (
	Override = "override"
	Merge    = "merge"
	Replace  = "replace"
)

const maxChartName = 253

var (
	chartName  = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]*$`)
	digestForm = regexp.MustCompile(`^sha256:[0-9a-f]{64}$`)
)

// Release is one entry of the config's helmCharts.
type Release struct {
	Chart   Chart   `yaml:"chartArgs"`
	Options Options `yaml:"templateOptions"`
	// Home is the folder that holds the chart.
	Home string `yaml:"-"`
}

// Dir is where the chart is if it is unpacked.
func (r Release) Dir() string { return path.Join(r.Home, r.Chart.Name) }

// Namespace is the release's.
func (r Release) Namespace() string { return cmp.Or(r.Options.Namespace, "default") }

// Folder names the release's output.
func (r Release) Folder() string { return cmp.Or(r.Options.ReleaseName, r.Chart.Name) }

// RandomKey is the note that holds what the release's unrepeatable functions returned.
func (r Release) RandomKey() string {
	return RandomNote + strings.Join([]string{r.Chart.Name, r.Namespace(), r.Folder()}, ".")
}

// Chart names a chart.
type Chart struct {
	Name, Version, Repo string
	// Digest is that of the archive which the user trusts, whatever the repository says.
	Digest string
	// Registry has no use here: Repo names it too.
	Registry string
	// Auth is a Secret of the package.
	Auth *Reference
}

// Reference names a resource of the package. An empty field matches any.
type Reference struct {
	APIVersion            string `yaml:"apiVersion"`
	Kind, Name, Namespace string
}

func (r Reference) String() string { return fmt.Sprintf("%s %q", cmp.Or(r.Kind, "resource"), r.Name) }

// Options are the flags of helm template.
type Options struct {
	ReleaseName            string `yaml:"releaseName"`
	NameTemplate           string `yaml:"nameTemplate"`
	Namespace, Description string
	KubeVersion            string   `yaml:"kubeVersion"`
	APIVersions            []string `yaml:"apiVersions"`
	IncludeCRDs            bool     `yaml:"includeCRDs"`
	SkipTests              bool     `yaml:"skipTests"`
	SkipHooks              bool     `yaml:"skipHooks"`
	// StoreSecrets lets passwords and keys that the chart generates go to Git.
	StoreSecrets bool `yaml:"storeGeneratedSecrets"`
	Values       Values
}

// Values are what goes on top of the chart's own.
type Values struct {
	Files  []string     `yaml:"valuesFiles"`
	Inline yaml.Node    `yaml:"valuesInline"`
	Merge  string       `yaml:"valuesMerge"`
	From   []ValuesFrom `yaml:"valuesFrom"`
}

// ValuesFrom reads values from a resource.
type ValuesFrom struct {
	Reference  `yaml:",inline"`
	FieldPath  string `yaml:"fieldPath"`
	TargetPath string `yaml:"targetPath"`
	Optional   bool
}

type typedConfig struct {
	Globals struct {
		ChartHome string `yaml:"chartHome"`
		// ConfigHome has no use here: Helm reads no settings.
		ConfigHome string `yaml:"configHome"`
	} `yaml:"helmGlobals"`
	Releases []Release `yaml:"helmCharts"`
}

// ParseConfig reads a RenderHelmChart or a ConfigMap.
func ParseConfig(n *yaml.Node) ([]Release, error) {
	var config typedConfig
	var err error
	switch kind := yamldoc.Text(n, yaml.KindField); kind {
	case ConfigKind:
		err = config.readTyped(n)
	case "ConfigMap":
		err = config.readData(yamldoc.Get(n, yaml.DataField))
	case "":
		err = errors.New("the function has no config: it takes a ConfigMap or a " + ConfigKind)
	default:
		err = fmt.Errorf("the config must be of kind ConfigMap or %s, not %s", ConfigKind, kind)
	}
	if err != nil {
		return nil, err
	}
	home := path.Clean(cmp.Or(config.Globals.ChartHome, DefaultChartHome))
	if err := content.CheckPath(path.Join(home, ChartFile)); err != nil {
		return nil, fmt.Errorf("chartHome %q must be a folder of the package: %w", home, err)
	}
	for i := range config.Releases {
		config.Releases[i].Home = home
		if err := config.Releases[i].check(); err != nil {
			return nil, err
		}
	}
	return config.Releases, nil
}

func (c *typedConfig) readTyped(n *yaml.Node) error {
	for _, key := range []string{yaml.APIVersionField, yaml.KindField, yaml.MetadataField} {
		n = yamldoc.Set(n, nil, key)
	}
	if err := yamldoc.DecodeStrictly(n, c); err != nil {
		return fmt.Errorf("reading the %s: %w", ConfigKind, err)
	}
	return nil
}

func (c *typedConfig) readData(data *yaml.Node) error {
	var r Release
	var includeCRDs, skipTests, skipHooks, storeSecrets, apiVersions, valuesFile, valuesFrom string
	fields := map[string]*string{
		"chartHome": &c.Globals.ChartHome, "configHome": &c.Globals.ConfigHome,
		"name": &r.Chart.Name, "version": &r.Chart.Version, "repo": &r.Chart.Repo, "registry": &r.Chart.Registry,
		"releaseName": &r.Options.ReleaseName, "namespace": &r.Options.Namespace,
		"nameTemplate": &r.Options.NameTemplate,
		"description":  &r.Options.Description, "kubeVersion": &r.Options.KubeVersion, "apiVersions": &apiVersions,
		"includeCRDs": &includeCRDs, "skipTests": &skipTests, "valuesFile": &valuesFile, "valuesFrom": &valuesFrom,
		"skipHooks": &skipHooks, keyStoreSecrets: &storeSecrets, keyDigest: &r.Chart.Digest,
	}
	for key, value := range yamldoc.Fields(data) {
		field, known := fields[key.Value]
		if !known {
			return fmt.Errorf("the ConfigMap has the unknown key %q; the keys are %s", key.Value,
				strings.Join(slices.Sorted(maps.Keys(fields)), ", "))
		}
		*field = strings.TrimSpace(yamldoc.Text(value))
	}
	r.Options.APIVersions, r.Options.Values.Files = commaList(apiVersions), commaList(valuesFile)
	for _, name := range commaList(valuesFrom) {
		kind, name := path.Split(name)
		r.Options.Values.From = append(r.Options.Values.From,
			ValuesFrom{Reference: Reference{Kind: strings.TrimSuffix(kind, "/"), Name: name}})
	}
	err := cmp.Or(
		parseBool("includeCRDs", includeCRDs, &r.Options.IncludeCRDs),
		parseBool("skipTests", skipTests, &r.Options.SkipTests),
		parseBool("skipHooks", skipHooks, &r.Options.SkipHooks),
		parseBool(keyStoreSecrets, storeSecrets, &r.Options.StoreSecrets),
	)
	c.Releases = []Release{r}
	return err
}

func commaList(text string) []string {
	return strings.FieldsFunc(strings.ReplaceAll(text, ", ", ","), func(r rune) bool { return r == ',' })
}

func parseBool(key, text string, into *bool) (err error) {
	if *into, err = strconv.ParseBool(cmp.Or(text, "false")); err != nil {
		return fmt.Errorf("%s must be true or false, not %q", key, text)
	}
	return nil
}

// CheckName refuses a chart name that cannot be a folder and a part of a URL.
func CheckName(name string) error {
	if len(name) > maxChartName || !chartName.MatchString(name) {
		return fmt.Errorf(`the chart's name must be at most %d letters, digits, ".", "-" and "_", not %q`, maxChartName,
			name)
	}
	return nil
}

func (r *Release) check() error {
	if err := CheckName(r.Chart.Name); err != nil {
		return err
	}
	values := &r.Options.Values
	switch {
	case r.Chart.Digest != "" && !digestForm.MatchString(r.Chart.Digest):
		return fmt.Errorf("digest must be sha256: and 64 hexadecimal digits in lower case, not %q", r.Chart.Digest)
	case !slices.Contains([]string{"", Override, Merge, Replace}, values.Merge):
		return fmt.Errorf("valuesMerge must be %s, %s or %s, not %q", Override, Merge, Replace, values.Merge)
	case values.HasInline() && !yamldoc.IsMap(&values.Inline):
		return errors.New("valuesInline must be a mapping")
	case slices.ContainsFunc(values.From, func(from ValuesFrom) bool { return from.Name == "" }):
		return errors.New("each entry of valuesFrom needs the name of a resource")
	}
	for i, name := range values.Files {
		if strings.Contains(name, "://") {
			return fmt.Errorf("values file %q is a URL, and a render has no network; add the file to the package", name)
		}
		values.Files[i] = path.Clean(name)
		if err := content.CheckPath(values.Files[i]); err != nil {
			return fmt.Errorf("a values file must be in the package: %w", err)
		}
	}
	return nil
}

// HasInline reports whether valuesInline is given.
func (v *Values) HasInline() bool { return !v.Inline.IsZero() && !yamldoc.IsNull(&v.Inline) }
