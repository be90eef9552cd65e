// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package console

import (
	"html/template"
	"net/url"
	"path"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"
)

// maxReadme is the size past which a README is only offered as a file.
const maxReadme = 128 << 10

// readme lays Markdown out. Its HTML is shown as text, and its images become links, so that it can neither draw on
// the page nor make the browser fetch anything.
func readme(text string, revision link) (template.HTML, error) {
	converter := goldmark.New(
		goldmark.WithExtensions(extension.Strikethrough,
			extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))),
		goldmark.WithRendererOptions(renderer.WithNodeRenderers(util.Prioritized(inert{revision}, 0))))
	var out strings.Builder
	err := converter.Convert([]byte(text), &out)
	return template.HTML(out.String()), err
}

// inert renders the nodes that carry an address or HTML.
type inert struct{ revision link }

func (r inert) RegisterFuncs(registry renderer.NodeRendererFuncRegisterer) {
	for _, kind := range []ast.NodeKind{ast.KindHTMLBlock, ast.KindRawHTML, ast.KindAutoLink} {
		registry.Register(kind, r.leaf)
	}
	registry.Register(ast.KindLink, r.link)
	registry.Register(ast.KindImage, r.link)
}

func (r inert) leaf(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	if !entering {
		return ast.WalkContinue, nil
	}
	escaped := func(text []byte) string { return template.HTMLEscapeString(string(text)) }
	var html string
	switch n := node.(type) {
	case *ast.HTMLBlock:
		if html = escaped(n.Lines().Value(source)); n.HasClosure() {
			html += escaped(n.ClosureLine.Value(source))
		}
		html = "<pre>" + html + "</pre>\n"
	case *ast.RawHTML:
		html = escaped(n.Segments.Value(source))
	case *ast.AutoLink:
		if html = escaped(n.Label(source)); n.AutoLinkType == ast.AutoLinkURL {
			html = r.anchor(n.URL(source)) + html + "</a>"
		}
	}
	_, err := w.WriteString(html)
	return ast.WalkSkipChildren, err
}

func (r inert) link(w util.BufWriter, _ []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	html := "</a>"
	image, isImage := node.(*ast.Image)
	switch {
	case isImage && node.Parent().Kind() == ast.KindLink:
		// A badge, whose words are the link's.
		html = ""
	case !entering:
	case isImage:
		html = r.anchor(image.Destination) + "Image: "
	default:
		html = r.anchor(node.(*ast.Link).Destination)
	}
	_, err := w.WriteString(html)
	return ast.WalkContinue, err
}

// anchor opens a link to the web, or to a file of the package. Any other leads nowhere.
func (r inert) anchor(destination []byte) string {
	address, err := url.Parse(string(destination))
	switch {
	case err != nil:
	case address.Scheme == "http", address.Scheme == "https":
		return `<a rel="noreferrer" target="_blank" href="` + template.HTMLEscapeString(address.String()) + `">`
	case address.Scheme == "" && address.Host == "" && address.Path != "":
		file := fileLink(r.revision, path.Clean("/" + address.Path)[1:])
		return `<a href="` + template.HTMLEscapeString(string(file)) + `">`
	}
	return "<a>"
}
