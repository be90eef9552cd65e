// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package prr

import (
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/klauspost/compress/gzhttp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/yaml"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
)

// contentList is a list whose items have the paths of their files, and get the content one at a time, as they are sent.
type contentList struct {
	porchv1alpha1.PackageRevisionResourcesList
	entries []entry
}

var _ rest.ResourceStreamer = &contentList{}

// compressingLists does for a stream what the library does for every other large reply.
func compressingLists(api http.Handler) http.Handler {
	// It fails only on an invalid option.
	compressing, _ := gzhttp.NewWrapper(gzhttp.CompressionLevel(gzip.BestSpeed), gzhttp.EnableZstd(false))
	lists := compressing(api)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		info, _ := request.RequestInfoFrom(r.Context())
		ours := info != nil && info.Verb == "list" && info.Resource == resource.Resource
		if ours && wantedForm(r.Context()) == whole {
			lists.ServeHTTP(w, r)
		} else {
			api.ServeHTTP(w, r)
		}
	})
}

func (e entry) load(ctx context.Context) (*porchv1alpha1.PackageRevisionResources, error) {
	files, err := e.Store.Files(ctx, e.Revision)
	return newObject(e.name, e.Found, files), err
}

// fill is for a table with whole objects, which the library encodes in one piece.
func (l *contentList) fill(ctx context.Context) error {
	for i, e := range l.entries {
		item, err := e.load(ctx)
		if err != nil {
			return err
		}
		l.Items[i] = *item
	}
	return nil
}

// InputStream implements rest.ResourceStreamer.
func (l *contentList) InputStream(ctx context.Context, _, accept string) (io.ReadCloser, bool, string, error) {
	write, mediaType := l.writeJSON, runtime.ContentTypeJSON
	if strings.HasPrefix(accept, runtime.ContentTypeYAML) {
		write, mediaType = l.writeYAML, runtime.ContentTypeYAML
	}
	body, w := io.Pipe()
	go func() {
		err := write(ctx, w)
		if err != nil && !errors.Is(err, io.ErrClosedPipe) && ctx.Err() == nil {
			log.FromContext(ctx).Error(err, "Cannot finish a list of PackageRevisionResources")
		}
		w.CloseWithError(err)
	}()
	return body, false, mediaType, nil
}

// head is a list without its items.
type head struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`
}

func (l *contentList) head() head {
	return head{metav1.TypeMeta{APIVersion: porchv1alpha1.SchemeGroupVersion.String(), Kind: kind + "List"}, l.ListMeta}
}

func (l *contentList) writeJSON(ctx context.Context, w io.Writer) error {
	start, err := json.Marshal(l.head())
	if err != nil {
		return err
	}
	before := strings.TrimSuffix(string(start), "}") + `,"items":[`
	for _, e := range l.entries {
		item, err := e.load(ctx)
		if err != nil {
			return err
		}
		if _, err := io.WriteString(w, before); err != nil {
			return err
		}
		if err := json.NewEncoder(w).Encode(item); err != nil {
			return err
		}
		before = ","
	}
	_, err = io.WriteString(w, strings.TrimSuffix(before, ",")+"]}\n")
	return err
}

// writeYAML puts the kind last, so that a reply which is cut short is no valid list.
func (l *contentList) writeYAML(ctx context.Context, w io.Writer) error {
	text := []byte("items:\n")
	if len(l.entries) == 0 {
		text = []byte("items: []\n")
	}
	for _, e := range l.entries {
		if _, err := w.Write(text); err != nil {
			return err
		}
		item, err := e.load(ctx)
		if err != nil {
			return err
		}
		if text, err = yaml.Marshal([]*porchv1alpha1.PackageRevisionResources{item}); err != nil {
			return err
		}
	}
	end, err := yaml.Marshal(l.head())
	if err == nil {
		_, err = w.Write(append(text, end...))
	}
	return err
}
