// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package schema

import (
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

var (
	update         = flag.Bool("update", false, "Write exceptions.txt from the source of the Kubernetes in go.mod.")
	optionalMarker = regexp.MustCompile(`(?m)^\+(k8s:)?(optional|default=.*)$`)
	requiredMarker = regexp.MustCompile(`(?m)^\+(k8s:)?required$`)
)

func TestExceptions(t *testing.T) {
	g := NewWithT(t)
	for _, goType := range goTypes() {
		ofGoType(goType)
	}
	structs, packages := map[reflect.Type]bool{}, map[string]bool{}
	var add func(reflect.Type)
	add = func(goType reflect.Type) {
		structs[goType], packages[goType.PkgPath()] = true, true
		for field := range goType.Fields() {
			if name, _ := jsonTag(field); name == "" && field.Anonymous {
				add(field.Type)
			}
		}
	}
	for goType, s := range converted.schemas {
		if s.fields != nil {
			add(goType)
		}
	}

	comments := fieldComments(g, packages)
	var lines []string
	for goType := range structs {
		for field := range goType.Fields() {
			name := fieldName(goType, field.Name)
			key, byTag := jsonTag(field)
			comment := comments[name]
			optional := optionalMarker.MatchString(comment) || byTag && !requiredMarker.MatchString(comment)
			if key != "" && optional != byTag {
				lines = append(lines, name)
			}
		}
	}
	slices.Sort(lines)
	if *update {
		g.Expect(os.WriteFile("exceptions.txt", []byte(strings.Join(lines, "\n")+"\n"), 0o644)).To(Succeed())
		return
	}
	g.Expect(exceptions()).To(Equal(lines), "Kubernetes has changed: run this test with -update")
}

// fieldComments returns the comment of each field of each struct, by its fieldName.
func fieldComments(g Gomega, packages map[string]bool) map[string]string {
	args := slices.AppendSeq([]string{"list", "-find", "-f", "{{.ImportPath}}={{.Dir}}"}, maps.Keys(packages))
	listed, err := exec.Command("go", args...).Output()
	g.Expect(err).NotTo(HaveOccurred())
	comments := map[string]string{}
	for line := range strings.Lines(string(listed)) {
		importPath, dir, _ := strings.Cut(strings.TrimSpace(line), "=")
		names, err := filepath.Glob(filepath.Join(dir, "*types*.go"))
		g.Expect(names, err).NotTo(BeEmpty(), importPath)
		for _, name := range names {
			file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
			g.Expect(err).NotTo(HaveOccurred())
			owner := ""
			for node := range ast.Preorder(file) {
				switch node := node.(type) {
				case *ast.TypeSpec:
					owner = importPath + "." + node.Name.Name
				case *ast.Field:
					if len(node.Names) > 0 && node.Doc != nil {
						comments[owner+"."+node.Names[0].Name] = node.Doc.Text()
					}
				}
			}
		}
	}
	return comments
}
