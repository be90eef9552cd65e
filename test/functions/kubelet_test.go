// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build linux

package functions_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"google.golang.org/grpc/credentials/insecure"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/porch-operator/porch/internal/function/binary"
	"github.com/porch-operator/porch/internal/function/evaluator"
	"github.com/porch-operator/porch/internal/function/wrapper"
)

// containers maps a pod's UID to the function that kills it, as the kernel would for want of memory.
var containers sync.Map

func kill(pod types.UID) {
	if stop, ok := containers.LoadAndDelete(pod); ok {
		stop.(context.CancelFunc)()
	}
}

// startKubelet runs each pod at a loopback address of its own. It never starts an image called "stuck", and fails to
// pull one called "unpullable".
func startKubelet() {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	factory := informers.NewSharedInformerFactory(kubernetes.NewForConfigOrDie(cluster.Config), 0)
	added := func(object any) {
		pod := object.(*corev1.Pod)
		life, stop := context.WithCancel(ctx)
		containers.Store(pod.UID, stop)
		running.Go(func() { runPod(life, pod) })
	}
	Expect(factory.Core().V1().Pods().Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    added,
		DeleteFunc: func(object any) { kill(object.(*corev1.Pod).UID) },
	})).Error().NotTo(HaveOccurred())
	factory.Start(ctx.Done())
	DeferCleanup(func() {
		cancel()
		factory.Shutdown()
		running.Wait()
	})
}

func runPod(ctx context.Context, pod *corev1.Pod) {
	container := pod.Spec.Containers[0]
	ip := fmt.Sprintf("127.%d.%d.%d", 1+rand.N(250), rand.N(250), 1+rand.N(250))
	report := func(state corev1.ContainerState) {
		changed := pod.DeepCopy()
		changed.Status.PodIP, changed.Status.PodIPs = ip, []corev1.PodIP{{IP: ip}}
		changed.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: container.Name, State: state}}
		// With the UID in the patch, it cannot reach a successor.
		before := pod.DeepCopy()
		before.UID = ""
		if err := cluster.Admin.Status().Patch(context.Background(), changed, client.MergeFrom(before)); err != nil {
			GinkgoWriter.Println("kubelet:", err)
		}
	}
	switch {
	case strings.Contains(container.Image, "/stuck"):
		return
	case strings.Contains(container.Image, "/unpullable"):
		report(corev1.ContainerState{
			Waiting: &corev1.ContainerStateWaiting{Reason: "ErrImagePull", Message: "no space left on device"},
		})
		return
	}
	report(corev1.ContainerState{Running: &corev1.ContainerStateRunning{}})
	err := runContainer(ctx, pod, ip)
	report(corev1.ContainerState{
		Terminated: &corev1.ContainerStateTerminated{ExitCode: 137, Reason: "OOMKilled", Message: fmt.Sprint(err)},
	})
}

func runContainer(ctx context.Context, pod *corev1.Pod, ip string) error {
	container := pod.Spec.Containers[0]
	env := append(make([]string, 0, 1+len(container.Env)), "HOSTNAME="+pod.Name)
	for _, variable := range container.Env {
		env = append(env, variable.Name+"="+variable.Value)
	}
	if len(container.Command) == 1 {
		// This stands in for upstream's wrapper.
		function := binary.Program{
			Command: container.Args[slices.Index(container.Args, "--")+1:], Env: env, MaxOutputBytes: 1 << 20,
		}
		server := evaluator.NewServer(function, evaluator.ServerOptions{Credentials: insecure.NewCredentials()})
		return evaluator.Serve(ctx, server, net.JoinHostPort(ip, strconv.Itoa(wrapper.Port)))
	}
	cmd := self(ctx, slices.Concat(container.Command[1:], []string{"--bind-address", ip}, container.Args)...)
	// As in a container, the function ends with the wrapper.
	cmd.Env, cmd.Cancel = env, func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	return cmd.Run()
}

// self runs one of the commands that TestMain knows.
func self(ctx context.Context, args ...string) *exec.Cmd {
	path, _ := os.Executable()
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Env, cmd.Stderr = []string{}, GinkgoWriter
	return cmd
}
