// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package agenttest judges our objects as the GitOps agents do.
package agenttest

import (
	"github.com/fluxcd/cli-utils/pkg/kstatus/status"
	. "github.com/onsi/gomega"
	lua "github.com/yuin/gopher-lua"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Verdict is what Flux and Config Sync make of an object, and what Argo CD does.
type Verdict struct {
	Kstatus status.Status
	ArgoCD  string
}

// The verdicts on which the agents agree.
var (
	Working = Verdict{status.InProgressStatus, "Progressing"}
	Done    = Verdict{status.CurrentStatus, "Healthy"}
	Failed  = Verdict{status.FailedStatus, "Degraded"}
)

// Judge runs kstatus, and a health script with as few of Lua's libraries as Argo CD gives it.
func Judge(g Gomega, script string, object *unstructured.Unstructured) Verdict {
	result, err := status.Compute(object)
	g.Expect(err).NotTo(HaveOccurred())

	state := lua.NewState(lua.Options{SkipOpenLibs: true})
	defer state.Close()
	lua.OpenBase(state)
	state.SetGlobal("obj", luaValue(state, object.Object))
	g.Expect(state.DoString(script)).To(Succeed())
	health := state.CheckTable(-1)
	g.Expect(health.RawGetString("message").Type()).To(Equal(lua.LTString))
	return Verdict{result.Status, health.RawGetString("status").String()}
}

func luaValue(state *lua.LState, value any) lua.LValue {
	switch value := value.(type) {
	case string:
		return lua.LString(value)
	case int64:
		return lua.LNumber(value)
	case bool:
		return lua.LBool(value)
	case []any:
		table := state.NewTable()
		for _, item := range value {
			table.Append(luaValue(state, item))
		}
		return table
	case map[string]any:
		table := state.NewTable()
		for key, item := range value {
			table.RawSetString(key, luaValue(state, item))
		}
		return table
	}
	return lua.LNil
}
