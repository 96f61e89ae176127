package galaxy

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

const (
	maxAnswerSize = 32 << 20
	maxRetries    = 6
	longestPause  = 40 * time.Second
	// statusEdgeError is how the proxy in front of the public Galaxy says that it is overloaded.
	statusEdgeError = 520
)

var errNotFound = errors.New("not found")

// A statusError is an answer other than 200.
type statusError struct {
	address, status string
	code            int
}

func (e *statusError) Error() string { return e.address + ": " + e.status }

func (e *statusError) Is(target error) bool {
	return target == errNotFound && e.code == http.StatusNotFound
}

// isPassing reports whether a failure is of a kind that busy servers recover from.
func isPassing(err error) bool {
	if refusal, ok := errors.AsType[*statusError](err); ok {
		return slices.Contains([]int{http.StatusTooManyRequests, http.StatusBadGateway, statusEdgeError}, refusal.code)
	}
	if failure, ok := errors.AsType[net.Error](err); ok && failure.Timeout() {
		return true
	}
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}

// get hands the answer to read, and starts again after a passing failure, with ever longer random pauses.
func (s *server) get(ctx context.Context, address string, read func(io.Reader) error) error {
	for retries := 0; ; retries++ {
		err := s.getOnce(ctx, address, read)
		if retries == maxRetries || !isPassing(err) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(rand.N(min(s.firstPause<<retries, longestPause))):
		}
	}
}

func (s *server) getOnce(ctx context.Context, address string, read func(io.Reader) error) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	if err := s.authorize(request); err != nil {
		return err
	}
	return s.send(request, read)
}

func (s *server) send(request *http.Request, read func(io.Reader) error) error {
	response, err := s.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return &statusError{request.URL.Redacted(), response.Status, response.StatusCode}
	}
	return read(response.Body)
}

// authorize adds credentials, which go only to the server's own host.
func (s *server) authorize(request *http.Request) error {
	home, _ := url.Parse(s.url) // a bad address has no host to trust
	switch {
	case home == nil || home.Host != request.URL.Host || home.Scheme != request.URL.Scheme:
	case s.user != "":
		request.SetBasicAuth(s.user, s.password)
	case s.signOn.url != "":
		token, err := s.accessToken(request.Context())
		request.Header.Set("Authorization", "Bearer "+token)
		return err
	case s.token != "":
		request.Header.Set("Authorization", "Token "+s.token)
	}
	return nil
}

// A signOn is the OpenID service that a server's auth_url names.
type signOn struct {
	url, clientID, clientSecret string
	token                       string
	expires                     time.Time
}

// accessToken trades the server's token, or the client's secret, for a short-lived token.
func (s *server) accessToken(ctx context.Context) (string, error) {
	if time.Now().Before(s.signOn.expires) {
		return s.signOn.token, nil
	}
	form := url.Values{"grant_type": {"refresh_token"}, "refresh_token": {s.token}}
	if s.signOn.clientSecret != "" {
		form = url.Values{"grant_type": {"client_credentials"}, "client_secret": {s.signOn.clientSecret}}
	}
	form.Set("client_id", cmp.Or(s.signOn.clientID, "cloud-services"))
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.signOn.url, strings.NewReader(form.Encode()))
	if err != nil {
		return "", err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	var granted struct {
		Token   string `json:"access_token"`
		Seconds int    `json:"expires_in"`
	}
	if err := s.send(request, decodeInto(&granted, s.signOn.url)); err != nil {
		return "", err
	}
	s.signOn.token = granted.Token
	s.signOn.expires = time.Now().Add(time.Duration(granted.Seconds) * time.Second / 2)
	return granted.Token, nil
}

func (s *server) getJSON(ctx context.Context, address string, into any) error {
	return s.get(ctx, address, decodeInto(into, address))
}

func decodeInto(into any, address string) func(io.Reader) error {
	return func(body io.Reader) error {
		text, err := io.ReadAll(io.LimitReader(body, maxAnswerSize))
		if err != nil {
			return err
		}
		if err := json.Unmarshal(text, into); err != nil {
			return fmt.Errorf("%s did not answer with the JSON expected: %w", address, err)
		}
		return nil
	}
}
