// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package porchctl_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("The command line", func() {
	It("names what is wrong with the arguments", func() {
		for line, message := range map[string]string{
			"repo reg": "repository is required positional argument",
			"repo reg URL --repo-basic-username a --repo-workload-identity": "both username/password and " +
				"workload identity specified",
			"repo reg URL --sync-schedule often": "invalid sync-schedule cron expression: " +
				"expected exactly 5 fields, found 1: [often]",
			"repo reg URL --sync-schedule TZ=UTC": "invalid sync-schedule cron expression: " +
				"a time zone needs a schedule after it",
			"repo reg URL --repo-ssh-key-file key": "--repo-ssh-key-file and " +
				"--repo-known-hosts-file go together, since host keys are always verified",
			"repo reg URL --repo-ssh-key-file - --repo-known-hosts-file -": "only one file can be read from stdin",
			"repo reg URL --repo-token-file -":                             "stdin is empty",

			"repo unreg": "REPOSITORY is a required positional argument",

			"rpkg init": "PACKAGE_NAME is a required positional argument",
			"rpkg init a": "--repository is required to " +
				"specify target repository",
			"rpkg init a --repository r": "--workspace is required " +
				"to specify workspace name",
			"rpkg clone a": "SOURCE_PACKAGE and NAME are required " +
				"positional arguments; 1 provided",
			"rpkg clone a b": "--repository is required to specify " +
				"downstream repository",
			"rpkg clone a b --repository r --workspace=": "--workspace is required to specify " +
				"downstream workspace name",
			"rpkg clone a b --repository r --subpackage-dir d": "--repository and --workspace cannot " +
				"be combined with --subpackage-dir",
			"rpkg copy":        "SOURCE_PACKAGE is a required positional argument",
			"rpkg copy a b":    "too many arguments",
			"rpkg edit a":      "--workspace is required to specify workspace name",
			"rpkg upgrade":     "SOURCE_PACKAGE_REVISION is a required positional argument",
			"rpkg upgrade a b": "too many arguments",
			"rpkg upgrade a":   "workspace is required",
			"rpkg upgrade a --workspace w --revision -1": "revision must be positive (and not main)",
			"rpkg upgrade a --workspace w --strategy x": `invalid strategy "x"; must be one of: ` +
				`[resource-merge fast-forward force-delete-replace copy-merge]`,
			"rpkg upgrade a --workspace w --conflict-policy x": `invalid conflict policy "x"; must be one of: ` +
				`[upstream local block]`,
			"rpkg upgrade --discover x": `invalid --discover "x"; must be one of: ` +
				`[upstream downstream]`,
			"rpkg approve --selector=":                         "PACKAGE_REVISION is a required positional argument",
			"rpkg approve a -l b=c":                            "give names or --selector, not both",
			"rpkg approve a --tree=":                           "--tree is empty",
			"rpkg approve a b --tree c":                        "--tree takes one revision, by name",
			"rpkg upgrade a --workspace w --revision 1 --to 2": "give --revision or --to, not both",
			"rpkg diff a b --upstream":                         "--upstream takes one revision",
			"rpkg aprove a":                                    `unknown command "aprove" for "porchctl rpkg"`,
			"rpkg get --bogus":                                 "unknown flag: --bogus",
		} {
			Expect(porchctl(line)).To(fails(message), line)
		}
	})

	It("has kubectl's form of error where upstream has", func() {
		for line, message := range map[string]string{
			"rpkg get --show-kptfile": "--show-kptfile requires exactly one package revision " +
				"name as an argument",
			"rpkg get a --show-kptfile --revision 1": "--show-kptfile cannot be combined with --name, " +
				"--revision, or --workspace",
			"rpkg get a --show-kptfile -A": "--show-kptfile cannot be combined with --all-namespaces",
			"repo sync a":                  "namespace must be specified unless --all-namespaces is set",
			"repo sync -n a":               "repository name(s) required unless --all is set",
			"repo sync a -n a --run-once soon": `invalid --run-once value "soon": it must be a duration such ` +
				`as 10m, or an RFC 3339 time`,
			"repo sync --all -n " + t.Namespace: `no repositories found in namespace "` + t.Namespace + `"`,
			"repo sync absent -A":               "no repositories found across all namespaces",
		} {
			Expect(porchctl(line)).To(failsAsKubectl(message), line)
		}
	})

	It("prints its version, and takes upstream's global flags", func() {
		const own = `^Version: \S+\nGit commit: ([0-9a-f]{40}( \(dirty\))?|unknown)\n`
		Expect(porchctl("version")).
			To(ends(0, MatchRegexp(own+`Server version: \S+\nServer Git commit: \S.*\n$`), ""))
		Expect(porchctl("version --client --stack-trace --truncate-output=false -v 1")).
			To(ends(0, MatchRegexp(own+"$"), ""))
		Expect(command("version").with("KUBECONFIG=").run()).To(ends(0, MatchRegexp(own+"$"), ""))
		Expect(porchctl("version --context absent")).
			To(ends(0, MatchRegexp(own+"$"), ContainSubstring("the server's version is unknown")))
	})

	It("has a reference that is up to date", func() {
		committed, err := os.ReadFile(filepath.Join(checkout, "docs", "reference", "porchctl-commands.md"))
		Expect(err).NotTo(HaveOccurred())
		Expect(must("reference")).To(Equal(string(committed)), "run `make docs`")
	})

	It("has an example in every command's help", func() {
		commands := regexp.MustCompile(`(?m)^## porchctl(.*)$`).FindAllStringSubmatch(must("reference"), -1)
		Expect(len(commands)).To(BeNumerically(">", 25))
		for _, heading := range commands {
			Expect(porchctl(heading[1] + " --help")).
				To(ends(0, MatchRegexp(`Examples:\n  .*porchctl%s\b`, heading[1]), ""))
		}
	})

	It("works as a kubectl plugin, with completion", func() {
		plugins := GinkgoT().TempDir()
		for _, name := range []string{"kubectl-porch", "kubectl_complete-porch"} {
			Expect(os.Symlink(filepath.Join(bin, "porchctl"), filepath.Join(plugins, name))).To(Succeed())
		}
		kubectl := func(line string) result {
			return program(cluster.Kubectl, strings.Fields(line)...).with("PATH=" + plugins).run()
		}
		v1alpha2.register("blueprints")

		Expect(kubectl("porch rpkg init web --repository blueprints --workspace v1")).
			To(prints("blueprints.web.v1 created"))
		Expect(kubectl("porch rpkg copy --help")).
			To(ends(0, containAll("Usage:\n  kubectl porch rpkg copy", "Examples:\n  kubectl porch rpkg copy"), ""))
		Expect(kubectl("__complete porch rpkg pull b").Stdout).To(Equal(lines("blueprints.web.v1", ":4")))
		save("app", scripted("pass"))
		Expect(kubectl("porch rpkg render app")).To(ends(0, "app rendered\n", lines(`[PASS] "`+starlark+`"`)))
	})

	It("completes the names of repositories and revisions, of both APIs", func() {
		v1alpha1.register("old")
		v1alpha2.register("new")
		start("old.web.v1")
		start("new.web.v1")
		start("new.db.v1")
		must("rpkg propose new.db.v1")

		Expect(must("__complete repo unreg", "")).To(Equal(lines("new", "old", ":4")))
		Expect(must("__complete rpkg init x --repository o")).To(Equal(lines("old", ":4")))
		Expect(must("__complete rpkg propose", "")).To(Equal(lines("new.web.v1", "old.web.v1", ":4")))
		Expect(must("__complete rpkg approve", "")).To(Equal(lines("new.db.v1", ":4")))
		Expect(must("__complete rpkg get -n kube-public", "")).To(Equal(lines(":4")))
		Expect(must("completion bash")).To(ContainSubstring("__start_porchctl"))
	})

	It("needs none of the server's packages, and no file that only Linux builds", func() {
		list := exec.Command("go", "list", "-deps", "./cmd/porchctl")
		list.Dir, list.Env = checkout, append(os.Environ(), "GOOS=darwin", "KUBECONFIG="+kubeconfig)
		packages, err := list.CombinedOutput()
		Expect(err).NotTo(HaveOccurred(), "%s", packages)
		Expect(strings.Fields(string(packages))).NotTo(ContainElement(MatchRegexp(
			`porch/internal/(controller|engine|locate|manager|prr|sandbox|store/git|v1alpha1compat|webhook|` +
				`function/pod)|^k8s.io/apiserver|/go-git/|/pgx/`)))
	})
})
