package drain

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"syscall"
	"time"

	"fixpoint/internal/deploy/settings"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/deploy/web"
)

const maxAnswer = 32 << 20

// An api is an HTTP server and the login to it.
type api struct {
	client *http.Client
	login  http.Header
}

func newAPI(ctx context.Context, s *settings.Settings, job *spec.Job) (a api, err error) {
	options := job.Pool.Settings
	a.login = http.Header{}
	if name := cmp.Or(options.CredentialsSecret, options.TokenSecret); name != "" {
		secret, err := s.Secrets(job.ID).Resolve(ctx, job.Secrets[name])
		if err != nil {
			return a, fmt.Errorf("the secret %s: %w", name, err)
		}
		a.login = web.Scheme{Type: "bearer"}.With(secret)
		if options.CredentialsSecret != "" {
			user, password, _ := strings.Cut(secret, ":")
			a.login = web.Scheme{Type: "basic", Username: user}.With(password)
		}
	}
	a.client, err = web.Client(s.World, options.CAFile, s.Rollout.CheckTimeout)
	return a, err
}

// call sends body and reads answer as JSON, where they are given.
func (a api) call(ctx context.Context, method, address string, body, answer any) (err error) {
	var content []byte
	if body != nil {
		content, err = json.Marshal(body)
		if err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(content))
	if err != nil {
		return err
	}
	request.Header = a.login.Clone()
	request.Header.Set("Content-Type", "application/json")
	response, err := a.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("%s %s answered %d", method, address, response.StatusCode)
	} else if answer == nil {
		return nil
	}
	return json.NewDecoder(io.LimitReader(response.Body, maxAnswer)).Decode(answer)
}

// healthFlag asks the application to fail its own health check, which works with any balancer. It
// cannot count connections, so a member counts as having one until drain_delay has passed.
type healthFlag struct {
	api
	options spec.PoolSettings
	targets map[string]spec.Target
	since   map[string]time.Time // when each was drained
}

func (h *healthFlag) members(ctx context.Context) (map[string]member, error) {
	delay := *cmp.Or(h.options.DrainDelay, new(30*time.Second))
	members := map[string]member{}
	for name, target := range h.targets {
		since, drained := h.since[name]
		m := member{drained: drained}
		if !drained {
			anyone := api{client: h.client, login: http.Header{}}
			m.healthy = anyone.call(ctx, http.MethodGet, target.Fill(h.options.HealthURL, url.PathEscape), nil, nil) == nil
		} else if time.Since(since) < delay {
			m.sessions = 1
		}
		members[name] = m
	}
	return members, ctx.Err()
}

func (h *healthFlag) set(ctx context.Context, name string, drained bool) error {
	address := h.targets[name].Fill(h.options.DrainURL, url.PathEscape)
	if !drained {
		delete(h.since, name)
		return h.call(ctx, cmp.Or(h.options.RestoreMethod, http.MethodDelete), address, nil, nil)
	}
	err := h.call(ctx, cmp.Or(h.options.DrainMethod, http.MethodPut), address, nil, nil)
	if errors.Is(err, syscall.ECONNREFUSED) {
		return nil // what does not run gets no traffic, and this deploy may be what mends it
	}
	h.since[name] = time.Now()
	return err
}
