// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package sandbox

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"time"

	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/keyutil"
)

const (
	adminKubeconfig   = "kubeconfig"
	serviceAccountKey = "pki/service-accounts.key"

	// stopGrace is how long a part with state to save may take to stop.
	stopGrace = 10 * time.Second
)

// command runs in the sandbox's directory. It inherits little, since ETCD_* and proxy variables would redirect it.
func (s *Sandbox) command(path string, args ...string) *exec.Cmd {
	cmd := exec.Command(path, args...)
	cmd.Dir = string(s.dir)
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME"), "ETCD_UNSUPPORTED_ARCH=" + runtime.GOARCH,
	}
	if s.disposable {
		cmd.Env = append(cmd.Env, "GOGC=400", "ETCD_UNSAFE_NO_FSYNC=true")
	}
	return cmd
}

// runPart runs a part of the control plane. If it dies, the sandbox ends.
func (s *Sandbox) runPart(name string, cmd *exec.Cmd) (*process, error) {
	p, err := startProcess(name, s.dir.logPath(name), cmd)
	if err == nil {
		p.unwatch = context.AfterFunc(p.running, func() { s.end(context.Cause(p.running)) })
	}
	return p, err
}

// startPart is runPart for a part that runs until Stop.
func (s *Sandbox) startPart(name string, grace time.Duration, cmd *exec.Cmd) (*process, error) {
	p, err := s.runPart(name, cmd)
	if err != nil {
		return nil, err
	}
	s.onStop(func() error {
		ctx, cancel := context.WithTimeout(context.Background(), grace)
		defer cancel()
		p.stop(ctx)
		return nil
	})
	return p, nil
}

func (s *Sandbox) startEtcd(ctx context.Context) (port, error) {
	var client, peer port
	if err := s.pickPorts(&client, &peer); err != nil {
		return 0, err
	}
	about, err := s.command(s.tools.etcd, "--version").Output()
	if err != nil {
		return 0, fmt.Errorf("run %s --version: %w", s.tools.etcd, err)
	}
	progress, err := progressFlag(string(about))
	if err != nil {
		return 0, err
	}
	p, err := s.startPart("etcd", stopGrace, s.command(s.tools.etcd,
		"--data-dir=etcd",
		"--listen-client-urls="+client.https(),
		"--advertise-client-urls="+client.https(),
		"--listen-peer-urls="+peer.https(),
		"--initial-advertise-peer-urls="+peer.https(),
		"--initial-cluster=default="+peer.https(),
		// Without client certificates, every user of this machine would own the cluster.
		"--client-cert-auth",
		"--trusted-ca-file="+etcdCA+certFile,
		"--cert-file="+etcdPair+certFile,
		"--key-file="+etcdPair+keyFile,
		"--peer-client-cert-auth",
		"--peer-trusted-ca-file="+etcdCA+certFile,
		"--peer-cert-file="+etcdPair+certFile,
		"--peer-key-file="+etcdPair+keyFile,
		// A lone member waits out one election before it serves.
		"--heartbeat-interval=20",
		"--election-timeout=200",
		progress+"=5s",
	))
	if err != nil {
		return 0, err
	}
	return client, s.await(ctx, p, "listen", client.listening)
}

// progressFlag names the option that keeps kube-apiserver's watch caches current, given `etcd --version`.
func progressFlag(about string) (string, error) {
	var major, minor uint
	if _, err := fmt.Sscanf(about, "etcd Version: %d.%d", &major, &minor); err != nil {
		return "", fmt.Errorf("read etcd's version from %q: %w", about, err)
	}
	if version.MajorMinor(major, minor).LessThan(version.MajorMinor(3, 6)) {
		return "--experimental-watch-progress-notify-interval", nil
	}
	return "--watch-progress-notify-interval", nil
}

func (s *Sandbox) startAPIServer(ctx context.Context) error {
	etcd, err := s.startEtcd(ctx)
	if err != nil {
		return err
	}
	var secure port
	if err := s.pickPorts(&secure); err != nil {
		return err
	}
	if _, _, err := keyutil.LoadOrGenerateKeyFile(s.dir.path(serviceAccountKey)); err != nil {
		return err
	}
	if err := s.connect(secure); err != nil {
		return err
	}
	s.apiServerArgs = apiServerArgs(secure, etcd)
	s.onStop(func() error {
		// It has nothing to save, and would wait a minute for open watches.
		if s.apiServer != nil {
			s.apiServer.kill()
		}
		return nil
	})
	return s.launchAPIServer(ctx)
}

// KillAPIServer sends SIGKILL to kube-apiserver, and returns when a new one is ready.
// It must not overlap with itself or with Stop.
func (s *Sandbox) KillAPIServer(ctx context.Context) error {
	s.apiServer.unwatch()
	s.apiServer.kill()
	return s.launchAPIServer(ctx)
}

func (s *Sandbox) launchAPIServer(ctx context.Context) (err error) {
	if s.apiServer, err = s.runPart("kube-apiserver", s.command(s.tools.apiServer, s.apiServerArgs...)); err != nil {
		return err
	}
	return s.await(ctx, s.apiServer, "become ready", func(ctx context.Context) error {
		return s.kube.Discovery().RESTClient().Get().AbsPath("/readyz").MaxRetries(0).Do(ctx).Error()
	})
}

func apiServerArgs(secure, etcd port) []string {
	return []string{
		"--bind-address=" + loopback,
		"--advertise-address=" + loopback,
		"--secure-port=" + secure.String(),
		// An Endpoints object may not hold a loopback address.
		"--endpoint-reconciler-type=none",
		"--service-cluster-ip-range=10.0.0.0/24",
		"--tls-cert-file=" + apiServerPair + certFile,
		"--tls-private-key-file=" + apiServerPair + keyFile,

		"--etcd-servers=" + etcd.https(),
		"--etcd-cafile=" + etcdCA + certFile,
		"--etcd-certfile=" + etcdPair + certFile,
		"--etcd-keyfile=" + etcdPair + keyFile,

		"--authorization-mode=RBAC",
		"--client-ca-file=" + clusterCA + certFile,
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file=" + serviceAccountKey,
		"--service-account-signing-key-file=" + serviceAccountKey,

		// These let the aggregated server trust kube-apiserver's word on who is calling.
		"--proxy-client-cert-file=" + frontProxyPair + certFile,
		"--proxy-client-key-file=" + frontProxyPair + keyFile,
		"--requestheader-client-ca-file=" + frontProxyCA + certFile,
		"--requestheader-allowed-names=" + frontProxyUser,
		"--requestheader-username-headers=X-Remote-User",
		"--requestheader-group-headers=X-Remote-Group",
		"--requestheader-extra-headers-prefix=X-Remote-Extra-",
	}
}

// connect sets up the administrator's access to kube-apiserver.
func (s *Sandbox) connect(apiServer port) (err error) {
	s.Config, s.Kubeconfig = s.pki.adminConfig(apiServer), s.dir.path(adminKubeconfig)
	if s.kube, err = kubernetes.NewForConfig(s.Config); err != nil {
		return err
	}
	if s.dynamic, err = dynamic.NewForConfig(s.Config); err != nil {
		return err
	}
	return s.writeKubeconfig(adminKubeconfig,
		&clientcmdapi.AuthInfo{ClientCertificateData: s.Config.CertData, ClientKeyData: s.Config.KeyData})
}

func (s *Sandbox) startControllerManager(ctx context.Context) error {
	p, err := s.startPart("kube-controller-manager", 0, s.command(s.tools.controllerManager,
		"--kubeconfig="+adminKubeconfig,
		"--controllers=garbage-collector-controller,namespace-controller,clusterrole-aggregation-controller",
		"--leader-elect=false",
		"--secure-port=0",
		"--kube-api-qps=500",
		"--kube-api-burst=1000",
	))
	if err != nil {
		return err
	}
	if err := s.plantOrphan(ctx); err != nil {
		return err
	}
	if err := s.await(ctx, p, "aggregate the ClusterRoles", s.rolesAggregated); err != nil {
		return err
	}
	return s.await(ctx, p, "collect garbage", s.orphanCollected)
}
