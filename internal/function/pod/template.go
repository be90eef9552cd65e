// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package pod

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/porch-operator/porch/internal/function/registry"
	"github.com/porch-operator/porch/internal/function/rules"
	"github.com/porch-operator/porch/internal/function/wrapper"
)

// These names are upstream Porch's, so that its templates fit.
const (
	templateName      = "base-pod-template"
	functionContainer = "function"
	copyContainer     = "copy-wrapper-server"
	toolsVolume       = "wrapper-server-tools"
	toolsDir          = "/" + toolsVolume
	wrapperPath       = toolsDir + "/wrapper-server"
)

// nobody is the user of our own image.
const nobody = 65532

// ourLabels are on all that this package creates.
func ourLabels() map[string]string {
	return map[string]string{"app.kubernetes.io/part-of": "porch-operator", "app.kubernetes.io/component": "function"}
}

// safeDefaults meet the restricted Pod Security Standard.
func safeDefaults() corev1.PodTemplateSpec {
	container := func(name, memory string, mounts ...corev1.VolumeMount) []corev1.Container {
		return []corev1.Container{{
			Name: name, VolumeMounts: mounts,
			SecurityContext: &corev1.SecurityContext{
				AllowPrivilegeEscalation: new(false),
				RunAsNonRoot:             new(true),
				Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
				SeccompProfile:           &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
			},
			Resources: corev1.ResourceRequirements{
				Requests: resources("10m", "64Mi", "16Mi"),
				Limits:   resources("1", memory, "1Gi"),
			},
		}}
	}
	scratch := corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}
	return corev1.PodTemplateSpec{Spec: corev1.PodSpec{
		AutomountServiceAccountToken: new(false),
		EnableServiceLinks:           new(false),
		InitContainers: container(copyContainer, "256Mi", corev1.VolumeMount{
			Name: toolsVolume, MountPath: toolsDir,
		}),
		Containers: container(functionContainer, "1Gi",
			corev1.VolumeMount{Name: toolsVolume, MountPath: toolsDir, ReadOnly: true}, corev1.VolumeMount{
				Name: "tmp", MountPath: "/tmp",
			}),
		Volumes: []corev1.Volume{{Name: toolsVolume, VolumeSource: scratch}, {Name: "tmp", VolumeSource: scratch}},
	}}
}

func resources(cpu, memory, disk string) corev1.ResourceList {
	return corev1.ResourceList{
		corev1.ResourceCPU:              resource.MustParse(cpu),
		corev1.ResourceMemory:           resource.MustParse(memory),
		corev1.ResourceEphemeralStorage: resource.MustParse(disk),
	}
}

// template layers the defaults, the operator's PodTemplate, the function's overrides, and what a call depends on.
func (r *Runtime) template(
	ctx context.Context, image registry.Image, tuning rules.Pod,
) (corev1.PodTemplateSpec, error) {
	template, err := r.baseTemplate(ctx)
	if err != nil {
		return template, fmt.Errorf("reading the PodTemplate %s/%s: %w", r.Namespace, templateName, err)
	}
	spec := &template.Spec
	copier, runner := named(spec.InitContainers, copyContainer), named(spec.Containers, functionContainer)
	spec.ServiceAccountName = cmp.Or(tuning.ServiceAccountName, spec.ServiceAccountName)
	spec.SecurityContext = cmp.Or(tuning.SecurityContext.DeepCopy(), spec.SecurityContext, &corev1.PodSecurityContext{})
	override(copier, tuning.InitContainer)
	override(runner, tuning.Container)

	copier.Image, copier.Command, copier.Args = r.WrapperImage, []string{
		"/manager", wrapper.InstallCommand, wrapperPath,
	}, nil
	runner.Image, runner.Command = image.String(), []string{wrapperPath, wrapper.ServeCommand}
	if r.UpstreamWrapper {
		copier.Command, runner.Command = []string{"cp", "-a", "/home/nonroot/wrapper-server/.", toolsDir}, []string{
			wrapperPath,
		}
	}
	runner.Args = []string{
		"--port", strconv.Itoa(wrapper.Port), "--max-request-body-size", strconv.Itoa(r.MaxBytes), "--",
	}
	for _, word := range image.Command {
		// The kubelet would expand $(NAME).
		runner.Args = append(runner.Args, strings.ReplaceAll(word, "$", "$$"))
	}
	for _, container := range []*corev1.Container{copier, runner} {
		container.ImagePullPolicy, container.TerminationMessagePolicy = corev1.PullIfNotPresent,
			corev1.TerminationMessageFallbackToLogsOnError
	}
	// Callers check the wrapper themselves, and replace a pod that has ended.
	runner.ReadinessProbe, runner.LivenessProbe, runner.StartupProbe = nil, nil, nil
	spec.RestartPolicy, spec.TerminationGracePeriodSeconds = corev1.RestartPolicyNever, new(int64(1))
	if spec.SecurityContext.RunAsUser == nil && !numberedUser(image.User) {
		// Our own user is one that this cluster admits.
		spec.SecurityContext.RunAsUser = new(int64(cmp.Or(os.Getuid(), nobody)))
	}
	if r.PullSecret != "" {
		spec.ImagePullSecrets = append(spec.ImagePullSecrets, corev1.LocalObjectReference{Name: r.PullSecret})
	}
	template.Labels = merged(template.Labels, ourLabels())
	return template, nil
}

func (r *Runtime) baseTemplate(ctx context.Context) (result corev1.PodTemplateSpec, _ error) {
	custom, err := r.cluster.CoreV1().PodTemplates(r.Namespace).Get(ctx, templateName, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return safeDefaults(), nil
	} else if err != nil {
		return result, err
	}
	base, baseErr := json.Marshal(safeDefaults())
	patch, patchErr := json.Marshal(custom.Template)
	both, err := strategicpatch.StrategicMergePatch(base, patch, result)
	if err := errors.Join(baseErr, patchErr, err); err != nil {
		return result, err
	}
	err = json.Unmarshal(both, &result)
	return result, err
}

// named finds a container of the defaults, which a template cannot remove.
func named(containers []corev1.Container, name string) *corev1.Container {
	return &containers[slices.IndexFunc(containers, func(c corev1.Container) bool { return c.Name == name })]
}

func override(container *corev1.Container, with rules.Container) {
	if with.Resources != nil {
		container.Resources = *with.Resources
	}
	if with.Env != nil {
		container.Env = with.Env
	}
	if with.EnvFrom != nil {
		container.EnvFrom = with.EnvFrom
	}
}

// numberedUser reports whether the kubelet can tell that an image's user is not root.
func numberedUser(user string) bool {
	user, _, _ = strings.Cut(user, ":")
	id, err := strconv.Atoi(user)
	return err == nil && id > 0
}

func merged(base, more map[string]string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, base)
	maps.Copy(all, more)
	return all
}
