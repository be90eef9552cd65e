// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package terminal

import (
	"errors"
	"fmt"
	"strings"
)

type kubectlError struct{ error }

// KubectlErrorf makes an error that is printed in kubectl's form. Upstream's porchctl has both forms.
func KubectlErrorf(format string, args ...any) error {
	return kubectlError{fmt.Errorf(format, args...)}
}

// Fail prints the error that ends the program.
func (c *Console) Fail(err error) {
	if _, ok := errors.AsType[kubectlError](err); ok {
		c.Notef("error: %v", err)
		return
	}
	// Scripts that compare stderr expect the trailing space.
	c.Notef("Error: %v ", err)
}

// Failures are those of a command that carries on after each.
type Failures []error

// Err returns nil if there are none.
func (f Failures) Err() error {
	if len(f) == 0 {
		return nil
	}
	var message strings.Builder
	for _, err := range f {
		message.WriteString("\n  " + err.Error())
	}
	return errors.New("errors:" + message.String())
}
