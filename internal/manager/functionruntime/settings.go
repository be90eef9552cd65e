// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package functionruntime

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/porch-operator/porch/internal/function/pod"
)

// The names in --disable-runtimes.
const (
	runtimeExec = "exec"
	runtimePod  = "pod"
)

// Settings are the flags of the runtimes after the builtins.
type Settings struct {
	runner, podEvaluator string
	plaintext            bool
	keyFile              string
	directory            string
	disabled             []string
	allowed              string
	timeout              time.Duration
	cacheBytes           int
	pods                 pod.Options

	privateRegistries, privateCA bool
	authFile, authSecret, caDir  string
}

// AddFlags adds those that a manager and a function runner share.
func (s *Settings) AddFlags(flags *flag.FlagSet) {
	flags.StringVar(&s.directory, "functions", "./functions", "Directory of the programs that FunctionConfigs name.")
	flags.Func("disable-runtimes", "Comma-separated runtimes to leave out: exec, pod.", s.disable)
	flags.StringVar(&s.allowed, "allowed-function-images", os.Getenv("ALLOWED_FUNCTION_IMAGES"),
		"Comma-separated patterns of the images that may run in pods. Empty allows all.")
	flags.DurationVar(&s.timeout, "function-call-timeout", 2*time.Minute, "Time of one run of a binary, or in a pod.")
	flags.IntVar(&s.cacheBytes, "function-cache-bytes", 32<<20, "Memory for the output of earlier runs, or 0 for none.")
	flags.IntVar(&s.pods.MaxBytes, "max-request-body-size", 48<<20, "Size of a function's input, and of its output.")
	flags.IntVar(&s.pods.Retries, "max-grpc-retries",
		2, "Times that a call is repeated when its pod or connection is lost.")
	flags.BoolVar(&s.plaintext, "function-plaintext", os.Getenv("FUNCTION_PLAINTEXT") == "true",
		"Speak with upstream Porch's servers, clients and wrapper: no TLS, and no authentication.")
	flags.StringVar(&s.keyFile, "function-key-file", "",
		"File with the secret that managers and runners share. By default, a Secret holds it.")
	s.addPodFlags(flags)
}

func (s *Settings) addPodFlags(flags *flag.FlagSet) {
	pods := &s.pods
	flags.StringVar(&pods.Namespace, "pod-namespace", cmp.Or(os.Getenv("FUNCTION_POD_NAMESPACE"), "porch-fn-system"),
		"Namespace of function pods and FunctionConfigs.")
	flags.StringVar(&pods.WrapperImage, "wrapper-server-image", os.Getenv("WRAPPER_SERVER_IMAGE"),
		"Image that supplies a pod's wrapper. By default, that of this pod.")
	flags.DurationVar(&pods.TTL, "pod-ttl", 30*time.Minute, "Time for which an idle pod is kept.")
	flags.DurationVar(&pods.ScanInterval, "scan-interval", 10*time.Second, "Time between looks for idle pods.")
	flags.DurationVar(&pods.StartTimeout, "pod-start-timeout", 5*time.Minute,
		"Time for a pod to be scheduled, pull its image and start.")
	flags.IntVar(&pods.QueueLength, "max-waitlist-length", 2,
		"Calls in each pod of a function at which another starts.")
	flags.IntVar(&pods.PodsPerFunction, "max-parallel-pods-per-function", 2, "Pods of one function for one namespace.")
	flags.IntVar(&pods.MaxPods, "max-function-pods", 50,
		"Pods in all. Beyond that, the idle one that is nearest its end makes way.")
	flags.Bool("warm-up-pod-cache", false, "Accepted for compatibility with upstream Porch, and ignored: a pod "+
		"belongs to the namespace that first needs it.")
	flags.BoolVar(&s.privateRegistries, "enable-private-registries", false,
		"Look images up, and pull them, with the credentials in --registry-auth-secret-path.")
	flags.StringVar(&s.authFile, "registry-auth-secret-path", "/var/tmp/config-secret/.dockerconfigjson",
		"Docker config.json with registry credentials.")
	flags.StringVar(&s.authSecret, "registry-auth-secret-name", "auth-secret",
		"Pull secret to which those credentials are copied.")
	flags.BoolVar(&s.privateCA, "enable-private-registries-tls", false,
		"Also trust the CA in --tls-secret-path when looking images up.")
	flags.StringVar(&s.caDir, "tls-secret-path", "/var/tmp/tls-secret/", "Directory with ca.crt or ca.pem.")
}

// AddClientFlags adds the addresses of other servers, which only a manager calls.
func (s *Settings) AddClientFlags(flags *flag.FlagSet) {
	flags.StringVar(&s.runner, "function-runner", os.Getenv("FUNCTION_RUNNER_ADDRESS"),
		"host:port of a function runner, which is asked after our own binaries.")
	flags.StringVar(&s.podEvaluator, "pod-evaluator", os.Getenv("POD_EVALUATOR_ADDRESS"),
		"host:port of a server that runs pods in our place.")
}

// Namespace is that of the pods and the FunctionConfigs.
func (s *Settings) Namespace() string { return s.pods.Namespace }

// MaxBytes bounds a ResourceList.
func (s *Settings) MaxBytes() int { return s.pods.MaxBytes }

func (s *Settings) disable(list string) error {
	s.disabled = strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })
	if slices.ContainsFunc(s.disabled, func(name string) bool { return name != runtimeExec && name != runtimePod }) {
		return errors.New("use exec, pod, or both")
	}
	return nil
}

func (s *Settings) enabled(runtime string) bool { return !slices.Contains(s.disabled, runtime) }

func (s *Settings) check() error {
	for name, value := range map[string]int64{
		"function-call-timeout":          int64(s.timeout),
		"max-request-body-size":          int64(s.pods.MaxBytes),
		"pod-ttl":                        int64(s.pods.TTL),
		"scan-interval":                  int64(s.pods.ScanInterval),
		"pod-start-timeout":              int64(s.pods.StartTimeout),
		"max-waitlist-length":            int64(s.pods.QueueLength),
		"max-parallel-pods-per-function": int64(s.pods.PodsPerFunction),
		"max-function-pods":              int64(s.pods.MaxPods),
	} {
		if value <= 0 {
			return fmt.Errorf("--%s must be more than 0", name)
		}
	}
	if s.pods.Retries < 0 {
		return errors.New("--max-grpc-retries must not be negative")
	}
	return nil
}
