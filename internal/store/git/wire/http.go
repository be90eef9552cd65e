// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package wire

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/connect"
)

const (
	maxRedirects = 5
	// drainTime is how long the end of a reply is awaited, so that its connection can be used again.
	drainTime = time.Second
)

// basicAuth prefers the Secret to what is typed into the URL.
func basicAuth(endpoint *url.URL, creds store.Credentials) (username, password string) {
	if creds.Username+creds.Password != "" {
		return cmp.Or(creds.Username, endpoint.User.Username()), creds.Password
	}
	password, _ = endpoint.User.Password()
	return endpoint.User.Username(), password
}

type httpConnection struct {
	client   http.Client
	endpoint *url.URL
	service  Service
	creds    store.Credentials
	secrets  secrets
	gate     connect.Gate
	// challenged says that the server has asked for a login.
	challenged bool
	// quiet keeps the bodies of replies out of errors.
	quiet bool
	// base is the repository's URL without credentials, as the listing's redirects left it.
	base  string
	reply io.ReadCloser
}

func (c *Client) connectHTTP(
	service Service, creds store.Credentials, hidden secrets, gate connect.Gate,
) (connection, error) {
	transport, err := c.pool.Get(creds, c.guard)
	if err != nil {
		return nil, err
	}
	base := *c.endpoint
	base.User = nil
	conn := &httpConnection{
		endpoint: c.endpoint, service: service, creds: creds, secrets: hidden, quiet: c.guard != nil,
		base: strings.TrimRight(base.String(), "/"), gate: gate,
	}
	conn.client = http.Client{Transport: transport, CheckRedirect: conn.redirect}
	return conn, nil
}

func (h *httpConnection) advertisement(ctx context.Context, version int) (io.Reader, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, h.base+"/info/refs?service="+string(h.service), nil)
	if err != nil {
		return nil, err
	}
	response, err := h.do(request, version)
	if err != nil {
		return nil, err
	}
	if !strings.HasPrefix(response.Header.Get("Content-Type"), h.contentType("advertisement")) {
		return nil, errors.New("the URL does not answer as a Git repository that speaks the smart HTTP protocol")
	}
	final := *response.Request.URL
	final.User, final.RawQuery = nil, ""
	h.base = strings.TrimSuffix(final.String(), "/info/refs")
	return response.Body, nil
}

func (h *httpConnection) exchange(ctx context.Context, version int, body io.Reader, size int64) (io.Reader, error) {
	h.close()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, h.base+"/"+string(h.service), body)
	if err != nil {
		return nil, err
	}
	request.ContentLength = size
	request.Header.Set("Content-Type", h.contentType("request"))
	request.Header.Set("Accept", h.contentType("result"))
	response, err := h.do(request, version)
	if err != nil {
		return nil, err
	}
	return response.Body, nil
}

func (h *httpConnection) contentType(part string) string {
	return "application/x-" + string(h.service) + "-" + part
}

func (h *httpConnection) do(request *http.Request, version int) (*http.Response, error) {
	if version == 2 {
		request.Header.Set("Git-Protocol", askForVersion2)
	}
	request.Header.Set("User-Agent", agent)
	request.Header.Set("Cache-Control", "no-cache")
	h.authorize(request)
	response, err := h.client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		// The wrapper names the URL, which after a redirect may hold a token.
		return nil, failure.Err
	} else if err != nil {
		return nil, err
	}
	h.reply = response.Body
	if err := h.gate.Heed(response); err != nil {
		return nil, err
	}
	denied := slices.Contains([]int{http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound},
		response.StatusCode)
	if denied && h.onlyUser() && !h.challenged && request.Body == nil {
		h.close()
		h.challenged = true
		return h.do(request, version)
	}
	if response.StatusCode != http.StatusOK {
		return nil, h.statusError(response)
	}
	return response, nil
}

func (h *httpConnection) statusError(response *http.Response) error {
	code := response.StatusCode
	text := fmt.Sprintf("HTTP %d %s", code, http.StatusText(code))
	if !h.quiet && strings.HasPrefix(response.Header.Get("Content-Type"), "text/plain") {
		if body, _ := io.ReadAll(io.LimitReader(response.Body, maxHeardBytes)); len(body) > 0 {
			text += ": " + h.secrets.quote(string(body))
		}
	}
	pushing := h.service == ReceivePack && response.Request.Method == http.MethodPost
	switch {
	case code == http.StatusUnauthorized, code == http.StatusForbidden:
		if !h.isOwnHost(response.Request.URL) {
			text += " (the server redirects to " + response.Request.URL.Host + ", which is sent no credentials)"
		} else if password := h.creds.Password; password != strings.TrimSpace(password) {
			text += " (the password begins or ends with white space)"
		}
		return fmt.Errorf("%w: %s", store.ErrAuth, text)
	case code == http.StatusNotFound:
		return fmt.Errorf("%w: %s", store.ErrNoRepository, text)
	case pushing && code/100 == 4 && code != http.StatusRequestTimeout && code != http.StatusTooManyRequests:
		return fmt.Errorf("%w: %s", store.ErrRefused, text)
	}
	return fmt.Errorf("the Git server answered %s", text)
}

// isOwnHost holds for the host and port of the repository's URL, and for the usual step from HTTP up to HTTPS.
func (h *httpConnection) isOwnHost(u *url.URL) bool {
	if u.Scheme == store.SchemeHTTPS && h.endpoint.Port() == "" && u.Port() == "" {
		return strings.EqualFold(u.Hostname(), h.endpoint.Hostname())
	}
	return address(u) == address(h.endpoint)
}

// onlyUser holds for a URL with a user name, and no password anywhere. A public repository would refuse that as a wrong
// login, so it is sent only when asked for: it may be a token.
func (h *httpConnection) onlyUser() bool {
	_, hasPassword := h.endpoint.User.Password()
	return h.endpoint.User != nil && !hasPassword && h.creds.Username+h.creds.Password+h.creds.BearerToken == ""
}

func (h *httpConnection) authorize(request *http.Request) {
	request.Header.Del("Authorization")
	if !h.isOwnHost(request.URL) {
		return
	}
	if h.creds.BearerToken != "" {
		request.Header.Set("Authorization", "Bearer "+h.creds.BearerToken)
	} else if username, password := basicAuth(h.endpoint, h.creds); username+password != "" &&
		(h.challenged || !h.onlyUser()) {
		request.SetBasicAuth(username, password)
	}
}

// redirect follows only the listing, as git does.
func (h *httpConnection) redirect(next *http.Request, via []*http.Request) error {
	switch {
	case via[0].Method != http.MethodGet:
		return http.ErrUseLastResponse
	case len(via) > maxRedirects:
		return errors.New("the Git server redirects too often")
	case via[len(via)-1].URL.Scheme == store.SchemeHTTPS && next.URL.Scheme != store.SchemeHTTPS:
		return errors.New("the Git server redirects from HTTPS to HTTP")
	case len(h.creds.ClientCert) > 0 && !h.isOwnHost(next.URL):
		return fmt.Errorf("the Git server redirects to %s, which may not see the client certificate", next.URL.Host)
	}
	h.authorize(next)
	return nil
}

func (h *httpConnection) explain(err error) error {
	return err
}

func (h *httpConnection) close() {
	reply := h.reply
	if reply == nil {
		return
	}
	h.reply = nil
	defer time.AfterFunc(drainTime, func() { _ = reply.Close() }).Stop()
	_, _ = io.CopyN(io.Discard, reply, maxHeardBytes)
	_ = reply.Close()
}
