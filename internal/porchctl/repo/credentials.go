// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package repo

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"golang.org/x/crypto/ssh"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/porch-operator/porch/internal/content"
)

const (
	workloadIdentityType corev1.SecretType = "kpt.dev/workload-identity-auth"

	stdin = "-"
)

// credentials are the flags that say how Porch signs in to a repository.
type credentials struct {
	username, password                 string
	tokenFile, keyFile, knownHostsFile string
	existing                           string
	workloadIdentity                   bool
}

func (c *credentials) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&c.username, "repo-basic-username", "", "User for HTTP basic authentication.")
	flags.StringVar(&c.password, "repo-basic-password", "",
		"Its password. Other users of the machine can see it; prefer --repo-token-file.")
	flags.StringVar(&c.tokenFile, "repo-token-file", "",
		"`FILE` with a token, or - for stdin. It is the password of --repo-basic-username, "+
			"or the passphrase of --repo-ssh-key-file; alone, it is a bearer token.")
	flags.StringVar(&c.keyFile, "repo-ssh-key-file", "", "`FILE` with an SSH private key, or - for stdin.")
	flags.StringVar(&c.knownHostsFile, "repo-known-hosts-file", "",
		"`FILE` with the host's keys as ssh-keyscan prints them, or - for stdin.")
	flags.BoolVar(&c.workloadIdentity, "repo-workload-identity", false,
		"Create an empty workload identity Secret. The server cannot sign in with it.")
	flags.StringVar(&c.existing, "secret-ref", "", "Use the Secret of this `NAME`, and create none.")
}

func (c *credentials) check() error {
	basic := c.username != "" || c.password != ""
	files := []string{c.tokenFile, c.keyFile, c.knownHostsFile}
	fromFiles := cmp.Or(files...) != ""
	switch {
	case c.workloadIdentity && basic:
		return errors.New("both username/password and workload identity specified")
	case c.workloadIdentity && fromFiles:
		return errors.New("--repo-workload-identity cannot be combined with other credentials")
	case c.existing != "" && (basic || fromFiles || c.workloadIdentity):
		return errors.New("--secret-ref cannot be combined with other credentials")
	case c.password != "" && c.tokenFile != "":
		return errors.New("give --repo-basic-password or --repo-token-file, not both")
	case basic && c.keyFile != "":
		return errors.New("give a username and password or an SSH key, not both")
	case (c.keyFile == "") != (c.knownHostsFile == ""):
		return errors.New(
			"--repo-ssh-key-file and --repo-known-hosts-file go together, since host keys are always verified")
	case slices.Contains(files[slices.Index(files, stdin)+1:], stdin):
		return errors.New("only one file can be read from stdin")
	}
	return nil
}

// secret returns nil if the flags ask for none.
func (c *credentials) secret(in io.Reader, meta metav1.ObjectMeta) (*corev1.Secret, error) {
	token, err := readCredential(in, c.tokenFile)
	if err != nil {
		return nil, err
	}
	if strings.Contains(token, "\n") {
		return nil, errors.New("--repo-token-file has several lines, and must hold only the token")
	}
	secret := &corev1.Secret{ObjectMeta: meta}
	switch {
	case c.workloadIdentity:
		secret.Type = workloadIdentityType
	case c.keyFile != "":
		secret.StringData, err = c.sshKeys(in, token)
	case c.username != "" || c.password != "":
		secret.Type = corev1.SecretTypeBasicAuth
		secret.StringData = map[string]string{
			corev1.BasicAuthUsernameKey: c.username, corev1.BasicAuthPasswordKey: cmp.Or(c.password, token),
		}
	case token != "":
		secret.StringData = map[string]string{"bearerToken": token}
	default:
		return nil, nil
	}
	return secret, err
}

func (c *credentials) sshKeys(in io.Reader, passphrase string) (map[string]string, error) {
	key, keyErr := readCredential(in, c.keyFile)
	hosts, hostsErr := readCredential(in, c.knownHostsFile)
	if err := cmp.Or(keyErr, hostsErr); err != nil {
		return nil, err
	}
	keys := map[string]string{"identity": key + "\n", "known_hosts": hosts + "\n"}
	_, err := ssh.ParseRawPrivateKey([]byte(key))
	if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); locked {
		if passphrase == "" {
			return nil, errors.New("the SSH key has a passphrase; give it with --repo-token-file")
		}
		keys[corev1.BasicAuthPasswordKey] = passphrase
		_, err = ssh.ParseRawPrivateKeyWithPassphrase([]byte(key), []byte(passphrase))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read a private key from --repo-ssh-key-file: %w", err)
	}
	return keys, nil
}

// readCredential returns "" only if no file is named.
func readCredential(in io.Reader, name string) (string, error) {
	switch name {
	case "":
		return "", nil
	case stdin:
		name = "stdin"
	default:
		file, err := os.Open(name)
		if err != nil {
			return "", err
		}
		defer func() { _ = file.Close() }()
		in = file
	}
	data, err := io.ReadAll(io.LimitReader(in, corev1.MaxSecretSize+1))
	text := strings.TrimSpace(content.Text(data))
	switch {
	case err != nil:
		return "", err
	case len(data) > corev1.MaxSecretSize:
		return "", fmt.Errorf("%s is larger than the %d bytes that a Secret can hold", name, corev1.MaxSecretSize)
	case text == "":
		return "", fmt.Errorf("%s is empty", name)
	}
	return text, nil
}
