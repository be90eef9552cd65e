// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package manager

import (
	"flag"

	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/manager/functionruntime"
)

// runtimeSettings are the flags of the functions that are not builtins.
type runtimeSettings struct{ functionruntime.Settings }

func (s *runtimeSettings) addFlags(flags *flag.FlagSet) {
	s.AddFlags(flags)
	s.AddClientFlags(flags)
}

// chain follows the builtins with binaries, other servers and pods.
func (p *parts) chain(builtins function.Runtime) (function.Runtime, error) {
	return p.runtimes.Assemble(functionruntime.Host{
		Manager: p.mgr, Builtins: builtins, DefaultImagePrefix: p.functions.imagePrefix, Workers: p.functions.workers,
	})
}
