// Package client does through a server's API what the deploy commands otherwise do on the state.
package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/deploy"
	"fixpoint/internal/deploy/access"
	"fixpoint/internal/deploy/strict"
	"fixpoint/internal/deploy/web"
	"fixpoint/internal/load/config"
	"fixpoint/internal/server/api"
)

// The variables that name the server, a token for it, and the authority of its certificate.
const (
	ServerVariable = "FIXPOINT_SERVER"
	TokenVariable  = "FIXPOINT_TOKEN"
	CAVariable     = "FIXPOINT_CA_FILE"
)

// A Client is not safe for concurrent use.
type Client struct {
	// Warn is told what packing an artifact has left out.
	Warn func(...string)

	world   config.World
	address string
	http    *http.Client
	login   *login // once it has been read
}

// New returns a client of the server at an address.
func New(world config.World, address string) (*Client, error) {
	if !access.IsPrivate(address) {
		return nil, fmt.Errorf("the server's address must be https://, or http:// on this machine, unlike %q", address)
	}
	client, err := web.Client(world, world.Getenv(CAVariable), 0)
	return &Client{world: world, address: strings.TrimSuffix(address, "/"), http: client}, err
}

// A body is a request's, if it is not JSON.
type body struct {
	io.Reader
	kind string
}

// do sends content, and reads the answer into a struct. Either may be nil.
func (c *Client) do(ctx context.Context, method, path string, content, into any) error {
	token, err := c.token(ctx)
	if err != nil {
		return err
	}
	return c.send(ctx, token, method, path, content, into)
}

func (c *Client) send(ctx context.Context, token, method, path string, content, into any) error {
	sent, isRaw := content.(body)
	if !isRaw && content != nil {
		text, _ := json.Marshal(content) // plain data
		sent = body{bytes.NewReader(text), "application/json"}
	}
	request, err := http.NewRequestWithContext(ctx, method, c.address+api.Prefix+path, sent.Reader)
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", cmp.Or(sent.kind, "application/json"))
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return c.errorOf(response)
	} else if into == nil {
		return nil
	}
	return json.NewDecoder(response.Body).Decode(into)
}

// errorOf returns the error that the command would have had on the state itself.
func (c *Client) errorOf(response *http.Response) error {
	var problem api.Problem
	_ = json.NewDecoder(io.LimitReader(response.Body, api.MaxBody)).Decode(&problem) // a proxy's page is none
	switch status := response.StatusCode; {
	case problem.Error == "":
		return fmt.Errorf("%s answered %s", c.address, response.Status)
	case status == http.StatusUnauthorized:
		return &deploy.Refusal{Reason: fmt.Sprintf("%s does not know you: run `fixpoint login`, or set %s to a valid token", c.address, TokenVariable)}
	case status >= http.StatusInternalServerError || status == http.StatusTooManyRequests:
		return errors.New(problem.Error)
	case len(problem.Mistakes) == 0:
		return &deploy.Refusal{Reason: problem.Error}
	}
	mistakes := &strict.Mistakes{}
	for _, m := range problem.Mistakes {
		mistakes.List = append(mistakes.List, fault.At(fault.Pos{File: m.File, Line: m.Line, Column: m.Column}, "%s", m.Message).WithHint(m.Hint))
	}
	return mistakes
}

func get[T any](ctx context.Context, c *Client, path string) (answer T, err error) {
	err = c.do(ctx, http.MethodGet, path, nil, &answer)
	return answer, err
}
