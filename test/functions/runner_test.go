// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build linux

package functions_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/function/evaluator"
	"github.com/porch-operator/porch/internal/function/wrapper"
	fn "github.com/porch-operator/porch/test/harness/testfunction"
)

// runnerProcess is a function runner on loopback.
type runnerProcess struct {
	address string
	// stop kills it.
	stop func()
}

func freePort() string {
	GinkgoHelper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Expect(err).NotTo(HaveOccurred())
	Expect(listener.Close()).To(Succeed())
	return fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
}

func startRunner(args ...string) runnerProcess {
	GinkgoHelper()
	port := freePort()
	ctx, cancel := context.WithCancel(context.Background())
	cmd := self(ctx, append([]string{"function-runner", "--bind-address=127.0.0.1", "--port=" + port}, args...)...)
	Expect(cmd.Start()).To(Succeed())
	process := runnerProcess{address: "127.0.0.1:" + port, stop: sync.OnceFunc(func() {
		cancel()
		_ = cmd.Wait()
	})}
	DeferCleanup(process.stop)
	Eventually(func() error {
		conn, err := net.Dial("tcp", process.address)
		if err != nil {
			return err
		}
		return conn.Close()
	}).Should(Succeed())
	return process
}

// resourceList is a function's input. The settings are lines of its config.
func resourceList(settings ...string) []byte {
	return []byte("apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n- " +
		strings.ReplaceAll(strings.TrimSpace(fn.ConfigMap), "\n", "\n  ") +
		"\nfunctionConfig:\n  apiVersion: v1\n  kind: ConfigMap\n  metadata: {name: config}\n  data:\n    " +
		strings.Join(settings, "\n    ") + "\n")
}

func plaintext(address string) *grpc.ClientConn {
	GinkgoHelper()
	conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy())
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(conn.Close)
	return conn
}

// fields is a message by the numbers of upstream's protocol, so that our own definition is not tested against itself.
type fields map[protowire.Number]string

func callAsUpstream(address string, request fields) (fields, error) {
	GinkgoHelper()
	var data []byte
	for number, value := range request {
		data = protowire.AppendString(protowire.AppendTag(data, number, protowire.BytesType), value)
	}
	in, out := &emptypb.Empty{}, &emptypb.Empty{}
	in.ProtoReflect().SetUnknown(data)
	if err := plaintext(address).Invoke(context.Background(), "/evaluator.FunctionEvaluator/EvaluateFunction", in,
		out); err != nil {
		return nil, err
	}
	response := fields{}
	for data = out.ProtoReflect().GetUnknown(); len(data) > 0; {
		number, _, tagLength := protowire.ConsumeTag(data)
		value, length := protowire.ConsumeString(data[tagLength:])
		Expect(length).To(BeNumerically(">", 0))
		response[number], data = value, data[tagLength+length:]
	}
	return response, nil
}

func haveCode(code codes.Code, phrase string) OmegaMatcher {
	return And(WithTransform(status.Code, Equal(code)), MatchError(ContainSubstring(phrase)))
}

func writeFile(name, text string) string {
	GinkgoHelper()
	path := filepath.Join(GinkgoT().TempDir(), name)
	Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
	return path
}

var _ = Describe("A function runner outside any cluster", func() {
	checkHealth := func(address string) (*healthpb.HealthCheckResponse, error) {
		return healthpb.NewHealthClient(plaintext(address)).Check(context.Background(), &healthpb.HealthCheckRequest{})
	}
	serving := HaveField("Status", healthpb.HealthCheckResponse_SERVING)

	It("speaks upstream's protocol, if told to let anyone call", func() {
		address := startRunner("--function-plaintext", "--functions="+filepath.Dir(program), "--log-level=2").address
		Expect(checkHealth(address)).To(serving)
		call := func(image, path, setting string) (fields, error) {
			return callAsUpstream(address, fields{1: string(resourceList(setting)), 2: image, 4: path})
		}
		Expect(call("set-namespace:v0.4.1", "", "namespace: shop")).
			To(HaveKeyWithValue(protowire.Number(1), ContainSubstring("    name: cm\n    namespace: shop")))
		Expect(call("starlark:v0.5", "", "source: print(6 * 7)")).
			To(HaveKeyWithValue(protowire.Number(2), ContainSubstring("42")))
		Expect(callAsUpstream(address, fields{1: string(resourceList("a: b")), 2: "set-labels", 3: "~0.2"})).
			To(HaveKey(protowire.Number(1)))
		Expect(call("own:v1", program, "do: mutate")).To(And(HaveLen(2),
			HaveKeyWithValue(protowire.Number(1), ContainSubstring(fn.Filled)), HaveKeyWithValue(protowire.Number(2),
				HavePrefix("host="))))

		Expect(call("own:v1", "fn", "do: reject")).Error().
			To(And(haveCode(codes.Internal, "too few replicas"), haveCode(codes.Internal, "policy says no")))
		Expect(call("own:v1", "", "do: mutate")).Error().To(haveCode(codes.NotFound, "own:v1"))
		Expect(call("own:v1", "absent", "do: mutate")).Error().To(haveCode(codes.NotFound, "absent"))
		Expect(call("own:v1", "../fn", "do: mutate")).Error().To(haveCode(codes.InvalidArgument, "not below"))
		Expect(callAsUpstream(address, fields{1: "[", 2: "set-labels"})).Error().
			To(haveCode(codes.InvalidArgument, "not a ResourceList"))
	})

	It("answers only those who have its key, however an editor saved that", func(ctx context.Context) {
		secret, healthPort := string(evaluator.NewKeyText()), freePort()
		address := startRunner("--function-key-file="+writeFile("key", "\ufeff"+secret+"\r\n"),
			"--functions="+filepath.Dir(program), "--health-port="+healthPort).address
		call := func(secret string) (evaluator.Response, error) {
			key := func(context.Context) (evaluator.Key, error) { return evaluator.ParseKey([]byte(secret)) }
			return evaluator.Remote{Address: address, Key: key}.Evaluate(ctx,
				evaluator.Request{Image: function.ParseImage("own"), ExecPath: "fn",
					ResourceList: resourceList("do: inspect"), Timeout: time.Minute})
		}
		Expect(call(secret)).
			To(HaveField("Log", MatchRegexp(`env=\["PATH=[^"]*" "HOME=[^"]*" "TMPDIR=[^"]*"( "PWD=[^"]*")?\]`)))
		Expect(call(secret + "x")).Error().To(MatchError(ContainSubstring("another function key")))
		Expect(checkHealth(address)).Error().To(haveCode(codes.Unavailable, ""))
		Eventually(checkHealth).WithArguments("127.0.0.1:" + healthPort).Should(serving)
	})

	DescribeTable("does not start", func(ctx context.Context, message string, args ...string) {
		cmd, stderr := self(ctx, append([]string{"function-runner", "--bind-address=127.0.0.1", "--port=0"},
			args...)...), gbytes.NewBuffer()
		cmd.Stderr = stderr
		Expect(cmd.Run()).NotTo(Succeed())
		Expect(stderr).To(gbytes.Say(message))
	},
		Entry("without a key", "give --function-key-file", SpecTimeout(time.Minute)),
		Entry("with a short key", "needs at least 32", "--function-key-file="+os.DevNull, SpecTimeout(time.Minute)),
		Entry("with a bad allow list", "not a valid pattern", "--allowed-function-images=a/[",
			SpecTimeout(time.Minute)),
	)
})

var _ = Describe("The wrapper", func() {
	It("installs a copy of itself that anyone can run", func(ctx context.Context) {
		path := filepath.Join(GinkgoT().TempDir(), "copy")
		Expect(self(ctx, wrapper.InstallCommand, path).Run()).To(Succeed())
		Expect(os.Stat(path)).To(HaveField("Mode()", os.FileMode(0o755)))
		copied := self(ctx, "function-runner", "--help")
		copied.Path = path
		Expect(copied.Run()).To(Succeed())
	})
})
