// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package porchctl_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var codeBlock = regexp.MustCompile("(?ms)^```(sh|text)\n(.*?)^```$")

var _ = Describe("The getting-started guide", func() {
	It("runs as written, and prints what it shows", func() {
		guide, err := os.ReadFile(filepath.Join(checkout, "docs", "guides", "getting-started.md"))
		Expect(err).NotTo(HaveOccurred())
		blocks := codeBlock.FindAllStringSubmatch(string(guide), -1)

		// The suite's binary and sandbox stand in for those of the first block.
		Expect(blocks[0][2]).To(Equal(lines("make build", "bin/porch-sandbox")))
		Expect(os.Symlink(filepath.Dir(cluster.Kubeconfig), local(".sandbox"))).To(Succeed())
		Expect(os.CopyFS(local("examples"), os.DirFS(filepath.Join(checkout, "examples")))).To(Succeed())
		// A function wins over any older porchctl on the sandbox's PATH.
		script := fmt.Sprintf("exec 2>&1\nporchctl() { %q \"$@\"; }\n", filepath.Join(bin, "porchctl"))

		const separator = "--- end of block ---\n"
		shown := map[int]string{}
		var ran int
		for _, block := range blocks[1:] {
			if block[1] == "text" {
				shown[ran-1] = block[2]
			} else {
				script, ran = script+block[2]+"echo "+separator, ran+1
			}
		}
		r := program("bash", "-euo", "pipefail", "-c", script).with("PATH=" + os.Getenv("PATH")).run()
		Expect(r.Code).To(BeZero(), r.Stdout)

		printed := strings.Split(r.Stdout, separator)
		Expect(shown).NotTo(BeEmpty())
		for i, text := range shown {
			Expect(printed[i]).To(HaveSuffix(text))
		}
	})
})
