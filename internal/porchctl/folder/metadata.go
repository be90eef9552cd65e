// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package folder

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/kpt"
)

// MetadataName is the file that ties a folder or a stream to the revision that it was pulled from.
const MetadataName = ".KptRevisionMetadata"

// The digests are comments, because scripts compare the file's fields.
var digestComment = regexp.MustCompile(`(?m)^# content: (sha256:[0-9a-f]{64})$`)

// Metadata is what that file says.
type Metadata struct {
	APIVersion string            `json:"apiVersion"`
	Kind       string            `json:"kind"`
	Object     metav1.ObjectMeta `json:"metadata"`

	digest string
	// saved is the folder's files when they were last pulled or pushed. It is empty if the file does not tell.
	saved sums
}

// NewMetadata records that local edits start from these files of a revision, and that the server has been
// given the local ones. The two differ by what a render did.
func NewMetadata(object metav1.ObjectMeta, base, local content.Files) Metadata {
	// Scripts compare the fields, and know no annotation there.
	object.Annotations = nil
	return Metadata{
		Kind: "KptRevisionMetadata", Object: object,
		digest: digest(object.ResourceVersion, base), saved: sumsOf(local),
	}
}

// StartsFrom reports whether the local edits start from these very files. If a revision still holds them, a push
// overwrites nobody's change, even though the resourceVersion has moved.
func (m Metadata) StartsFrom(files content.Files) bool {
	return m.digest == digest(m.Object.ResourceVersion, files)
}

// Fingerprint is the same for two versions of a draft if an edit that starts from one may replace the other.
func Fingerprint(files content.Files) string { return digest("", files) }

// digest covers the resourceVersion, so that it does not outlive an edit to that.
func digest(resourceVersion string, files content.Files) string {
	// A render that only records its outcome is nobody's change.
	files = maps.Clone(files)
	maps.Copy(files, kpt.WithoutBookkeeping(content.Files{krm.KptfileName: files[krm.KptfileName]}))
	hash := sha256.New()
	_, _ = fmt.Fprintf(hash, "%q\n", resourceVersion)
	for _, name := range files.Paths() {
		_, _ = fmt.Fprintf(hash, "%q %d %x\n", name, files[name].Mode, sha256.Sum256(files[name].Data))
	}
	return fmt.Sprintf("sha256:%x", hash.Sum(nil))
}

// ParseMetadata reads only the fields that matter, so a YAML tool may have respelled the others.
func ParseMetadata(data []byte) (Metadata, error) {
	var file struct {
		Metadata struct {
			Name            string `json:"name"`
			Namespace       string `json:"namespace"`
			ResourceVersion string `json:"resourceVersion"`
		} `json:"metadata"`
	}
	text := content.Text(data)
	if err := yaml.Unmarshal([]byte(text), &file); err != nil {
		return Metadata{}, fmt.Errorf("%s: %w", MetadataName, err)
	}
	read := file.Metadata
	if read.ResourceVersion == "" {
		return Metadata{}, fmt.Errorf("%s has no metadata.resourceVersion", MetadataName)
	}
	m := Metadata{
		Object: metav1.ObjectMeta{Name: read.Name, Namespace: read.Namespace, ResourceVersion: read.ResourceVersion},
	}
	if match := digestComment.FindStringSubmatch(text); match != nil {
		m.digest = match[1]
	}
	m.saved = parseSums(text)
	return m, nil
}

// ReadMetadata returns an fs.ErrNotExist if the directory has none.
func ReadMetadata(dir string) (Metadata, error) {
	data, err := os.ReadFile(filepath.Join(dir, MetadataName))
	if err != nil {
		return Metadata{}, err
	}
	return ParseMetadata(data)
}

// Write puts the file into a directory.
func (m Metadata) Write(dir string) error {
	data, err := yaml.Marshal(m)
	if err != nil {
		return err
	}
	data = fmt.Appendf(data, "# content: %s\n%s", m.digest, m.saved.comments())
	return Update(dir, nil, content.Files{MetadataName: {Data: data}})
}
