// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package schema

import (
	_ "embed"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientscheme "k8s.io/client-go/kubernetes/scheme" //nolint:depguard // It lists types, and is no client.
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
)

// The schemas of Kubernetes' kinds are read from its Go types, one kind at a time. Kyaml's are those of Kubernetes
// 1.21, and client-go's type converter knows no required fields and parses all of its schemas before the first use.

// goTypes holds Kubernetes' own kinds.
var goTypes = sync.OnceValue(func() map[runtimeschema.GroupVersionKind]reflect.Type {
	all := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(
		clientscheme.AddToScheme, apiextensionsv1.AddToScheme, apiregistrationv1.AddToScheme)
	utilruntime.Must(builder.AddToScheme(all))
	kinds := map[runtimeschema.GroupVersionKind]reflect.Type{}
	for kind, goType := range all.AllKnownTypes() {
		// The others are lists, options and the like.
		if reflect.PointerTo(goType).Implements(reflect.TypeFor[metav1.Object]()) {
			kinds[kind] = goType
		}
	}
	return kinds
})

// scalars are the types that have a JSON form of their own.
var scalars = map[reflect.Type]Type{
	reflect.TypeFor[[]byte]():             Bytes,
	reflect.TypeFor[intstr.IntOrString](): IntOrString,
	reflect.TypeFor[resource.Quantity]():  Quantity,
	reflect.TypeFor[metav1.Time]():        String,
	reflect.TypeFor[metav1.MicroTime]():   String,
	reflect.TypeFor[metav1.Duration]():    String,
}

// A field is required unless its tag lets it be left out. Comments in Kubernetes' source overrule that, and
// exceptions.txt lists the fields for which they do. TestExceptions writes it.
//
//go:embed exceptions.txt
var exceptionsText string

var exceptions = sync.OnceValue(func() []string { return strings.Fields(exceptionsText) })

func fieldName(owner reflect.Type, field string) string {
	return owner.PkgPath() + "." + owner.Name() + "." + field
}

// jsonTag returns an empty name for a field whose own fields are inline.
func jsonTag(field reflect.StructField) (name string, optional bool) {
	name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name, strings.Contains(options, "omit")
}

// converted holds the schemas of Go types. Each is complete before its lock is released, and never changes again.
var converted = struct {
	sync.Mutex
	schemas map[reflect.Type]*Schema
}{schemas: map[reflect.Type]*Schema{}}

func ofGoType(goType reflect.Type) *Schema {
	converted.Lock()
	defer converted.Unlock()
	return convert(goType)
}

func convert(goType reflect.Type) *Schema {
	if goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	if known := converted.schemas[goType]; known != nil {
		return known
	}
	// It is stored before it is filled, since a type may hold itself.
	s := &Schema{typ: scalars[goType]}
	converted.schemas[goType] = s
	if s.typ != Any || reflect.PointerTo(goType).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		return s
	}
	switch goType.Kind() {
	case reflect.String:
		s.typ = String
	case reflect.Bool:
		s.typ = Boolean
	case reflect.Int32, reflect.Int64:
		s.typ = Integer
	case reflect.Float64:
		s.typ = Number
	case reflect.Slice:
		s.typ, s.others = List, convert(goType.Elem())
	case reflect.Map:
		s.typ, s.others = Object, convert(goType.Elem())
	case reflect.Struct:
		s.typ, s.fields, s.merge.name = Object, map[string]*Schema{}, goType.Name()
		s.addFields(goType)
		slices.Sort(s.required)
	}
	return s
}

func (s *Schema) addFields(owner reflect.Type) {
	for field := range owner.Fields() {
		name, optional := jsonTag(field)
		if name == "" {
			if field.Anonymous {
				s.addFields(field.Type)
			}
			continue
		}
		s.fields[name] = keyed(convert(field.Type), field)
		if _, overruled := slices.BinarySearch(exceptions(), fieldName(owner, field.Name)); optional == overruled {
			s.required = append(s.required, name)
		}
	}
}
