// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package check

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/version"
)

const logLines = "10000"

// status is all that a bundle has of an object. Specs, annotations and findings may quote a package or a login.
type status struct {
	Resource   string             `json:"resource"`
	Name       string             `json:"name"`
	Generation int64              `json:"generation,omitempty"`
	Created    metav1.Time        `json:"created"`
	Deleted    *metav1.Time       `json:"deleted,omitempty"`
	Finalizers []string           `json:"finalizers,omitempty"`
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

func statusOf(k kind, o object) status {
	s := status{
		Resource: k.api + "/" + k.resource, Name: o.name(), Generation: o.Metadata.Generation,
		Created: o.Metadata.CreationTimestamp, Deleted: o.Metadata.DeletionTimestamp, Finalizers: o.Metadata.Finalizers,
	}
	for _, condition := range o.Status.Conditions {
		// On v1alpha1 the conditions are the Kptfile's, which its author may write.
		if k.api == aggregatedAPI && condition.Type != porchv1alpha2.ConditionRendered {
			continue
		}
		if k.quotes {
			condition.Message = ""
		}
		s.Conditions = append(s.Conditions, condition)
	}
	return s
}

// podStatus leaves out the spec, whose arguments and variables may hold a login.
type podStatus struct {
	Name       string                   `json:"name"`
	Phase      corev1.PodPhase          `json:"phase"`
	Conditions []corev1.PodCondition    `json:"conditions,omitempty"`
	Containers []corev1.ContainerStatus `json:"containers,omitempty"`
}

var (
	login        = regexp.MustCompile(`(://)[^/\s"]*@`)
	reconciler   = regexp.MustCompile(`"controller": ?"([^"]*)"`)
	errorInALine = regexp.MustCompile(`("error(?:Verbose)?": ?)"(?:[^"\\]|\\.)*"`)
)

// withoutPackages drops the errors of every reconciler but the Repositories', since those may quote a package.
func withoutPackages(log []byte) (kept []byte) {
	for text := range bytes.Lines(log) {
		if by := reconciler.FindSubmatch(text); by != nil && string(by[1]) != repositories.resource {
			text = errorInALine.ReplaceAll(text, []byte(`$1"(left out)"`))
		}
		kept = append(kept, text...)
	}
	return kept
}

type bundleFile struct {
	name string
	data []byte
}

// logs also takes those of a container's last life, which has the cause of a crash.
func (c *checker) logs(ctx context.Context) (files []bundleFile) {
	for _, pod := range c.pods {
		for _, container := range pod.Status.ContainerStatuses {
			for previous, suffix := range map[bool]string{false: ".log", true: ".previous.log"} {
				if previous && container.RestartCount == 0 {
					continue
				}
				result := c.get(in("/api/v1", c.system, "pods")).Suffix(pod.Name, "log").Param("tailLines", logLines).
					Param("container", container.Name).Param("previous", strconv.FormatBool(previous)).Do(ctx)
				if err := result.Error(); err != nil {
					c.add(warning, "bundle", "", "it lacks a log of %s: %v", pod.Name, err)
					continue
				}
				log, _ := result.Raw()
				name := "logs/" + pod.Name + "." + container.Name + suffix
				files = append(files, bundleFile{name, withoutPackages(log)})
			}
		}
	}
	return files
}

// bundle writes a gzipped tar file.
func (c *checker) bundle(ctx context.Context, path string) error {
	pods := make([]podStatus, len(c.pods))
	for i, pod := range c.pods {
		pods[i] = podStatus{pod.Name, pod.Status.Phase, pod.Status.Conditions, nil}
		for _, container := range pod.Status.DeepCopy().ContainerStatuses {
			// These are the end of a log, which is saved with more care.
			for _, ended := range []*corev1.ContainerStateTerminated{
				container.State.Terminated, container.LastTerminationState.Terminated,
			} {
				if ended != nil {
					ended.Message = ""
				}
			}
			pods[i].Containers = append(pods[i].Containers, container)
		}
	}
	files := c.logs(ctx)
	podText, podErr := yaml.Marshal(pods)
	statusText, statusErr := yaml.Marshal(c.statuses)
	heading := fmt.Sprintf("porchctl %s, commit %s, at %s\n\n", version.String(), version.Commit(),
		time.Now().UTC().Format(time.RFC3339))
	files = append(files, bundleFile{"check.txt", []byte(heading + c.text(true))}, bundleFile{"pods.yaml", podText},
		bundleFile{"statuses.yaml", statusText})

	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	archive, err := tar.NewWriter(compressor), errors.Join(podErr, statusErr)
	for _, file := range files {
		data := login.ReplaceAll(file.data, []byte("$1"))
		err = errors.Join(err, archive.WriteHeader(&tar.Header{
			Name: "porch-check/" + file.name, Mode: 0o600, Size: int64(len(data)), ModTime: time.Now(),
		}))
		_, writeErr := archive.Write(data)
		err = errors.Join(err, writeErr)
	}
	if err := errors.Join(err, archive.Close(), compressor.Close()); err != nil {
		return err
	}
	return os.WriteFile(path, packed.Bytes(), 0o600)
}
