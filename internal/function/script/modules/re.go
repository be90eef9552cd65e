// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package modules

import (
	"errors"
	"regexp"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
)

// reOperation is both a function of the module, with the pattern first, and a method of a compiled pattern.
// The results have the shapes that the catalog's function gives them, which are not Python's.
type reOperation struct {
	// takesReplacement puts "repl" before "string".
	takesReplacement bool
	// limit names an optional count after "string".
	limit string
	run   func(*regexp.Regexp, reArguments) starlark.Value
}

type reArguments struct {
	replacement, text string
	// limit is -1 for none.
	limit int
}

var reOperations = map[string]reOperation{
	"search": {run: reSearch},
	"match":  {run: reMatch},
	"findall": {run: func(re *regexp.Regexp, a reArguments) starlark.Value {
		return tupleOf(re.FindAllString(a.text, -1))
	}},
	"split": {limit: "maxsplit?", run: func(re *regexp.Regexp, a reArguments) starlark.Value {
		return tupleOf(re.Split(a.text, a.limit))
	}},
	"sub": {takesReplacement: true, limit: "count?", run: reSub},
}

func reMembers() starlark.StringDict {
	functions := reFunctions(nil)
	functions["compile"] = reCompile
	return members(functions)
}

func reCompile(c call) (starlark.Value, error) {
	var pattern string
	var flags noFlags
	if err := c.unpack("pattern", &pattern, "flags?", &flags); err != nil {
		return nil, err
	}
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}
	return starlarkstruct.FromStringDict(starlark.String("regexp"), members(reFunctions(compiled))), nil
}

// reFunctions binds the operations to a pattern. With nil, each takes its pattern as an argument.
func reFunctions(compiled *regexp.Regexp) map[string]function {
	functions := map[string]function{}
	for name, operation := range reOperations {
		functions[name] = func(c call) (starlark.Value, error) { return operation.call(c, compiled) }
	}
	return functions
}

func (o reOperation) call(c call, re *regexp.Regexp) (starlark.Value, error) {
	var pattern string
	var arguments reArguments
	var parameters []any
	if re == nil {
		parameters = append(parameters, "pattern", &pattern)
	}
	if o.takesReplacement {
		parameters = append(parameters, "repl", &arguments.replacement)
	}
	parameters = append(parameters, "string", &arguments.text)
	if o.limit != "" {
		parameters = append(parameters, o.limit, &arguments.limit)
	}
	err := c.unpack(append(parameters, "flags?", new(noFlags))...)
	if err == nil && re == nil {
		re, err = regexp.Compile(pattern)
	}
	if err != nil {
		return nil, err
	}
	if arguments.limit == 0 {
		arguments.limit = -1
	}
	return o.run(re, arguments), nil
}

// noFlags is a flags argument. To ignore one would give wrong matches without a word.
type noFlags struct{}

// Unpack implements starlark.Unpacker.
func (*noFlags) Unpack(v starlark.Value) error {
	if v.Truth() {
		return errors.New("put flags in the pattern instead, as in (?i)")
	}
	return nil
}

// reSearch returns the start and end of the first match, or None.
func reSearch(re *regexp.Regexp, a reArguments) starlark.Value {
	span := re.FindStringIndex(a.text)
	if span == nil {
		return starlark.None
	}
	return starlark.NewList([]starlark.Value{starlark.MakeInt(span[0]), starlark.MakeInt(span[1])})
}

// reMatch returns a tuple for each match: its text, then its groups.
func reMatch(re *regexp.Regexp, a reArguments) starlark.Value {
	found := re.FindAllStringSubmatch(a.text, -1)
	matches := make([]starlark.Value, len(found))
	for i, groups := range found {
		matches[i] = tupleOf(groups)
	}
	return starlark.NewList(matches)
}

func reSub(re *regexp.Regexp, a reArguments) starlark.Value {
	var result []byte
	end := 0
	for _, match := range re.FindAllStringSubmatchIndex(a.text, a.limit) {
		result = append(result, a.text[end:match[0]]...)
		result = re.ExpandString(result, a.replacement, a.text, match)
		end = match[1]
	}
	return starlark.String(string(result) + a.text[end:])
}
