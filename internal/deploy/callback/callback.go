// Package callback tells HTTP endpoints how deployments go, in the format of the manent deployer.
//
// It follows the events in the state, apart from the workflow, so a slow endpoint holds up no deploy
// and a killed worker loses no message. One that was on its way may arrive twice, with the same id.
package callback

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"fixpoint/internal/deploy/settings"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/deploy/store"
	"fixpoint/internal/deploy/web"
	"fixpoint/internal/lib/clock"
)

// A Sender delivers for one worker.
type Sender struct {
	Settings *settings.Settings
	Store    *store.Store
	Worker   string
	Log      *slog.Logger

	mu sync.Mutex
}

// Deliver sends what is due: for all deployments or, unless root is empty, for root and its members.
func (s *Sender) Deliver(ctx context.Context, root string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	subscriptions, err := s.Store.Subscriptions(ctx, root)
	if err != nil {
		return err
	}
	var group errgroup.Group
	for _, subscription := range subscriptions {
		group.Go(func() error { return s.catchUp(ctx, subscription) })
	}
	return group.Wait()
}

func (s *Sender) catchUp(ctx context.Context, subscription *store.Subscription) error {
	id := subscription.Deployment
	if events, err := s.Store.Events(ctx, id, subscription.After); len(events) == 0 {
		return err
	}
	err := s.Store.Write(ctx, func(t *store.Tx) (err error) {
		subscription, err = t.ClaimSubscription(ctx, subscription, s.Worker)
		return err
	})
	if err != nil || subscription == nil {
		return err
	}
	events, err := s.Store.Events(ctx, id, subscription.After)
	if err != nil {
		return err
	}
	d, err := s.Store.Get(ctx, id)
	if err != nil {
		return err
	}
	work, err := s.Store.Work(ctx, id)
	if err != nil {
		return err
	}
	for i, e := range events {
		subscription.After = e.Seq
		message, isLast := messageOf(d, e)
		var failure error
		if message != nil {
			subscription.Sequence++
			failure = s.send(ctx, work.Job, work.Job.Callbacks[subscription.Number], message.numbered(subscription.Sequence))
		} else if i < len(events)-1 {
			continue
		}
		if err := s.advance(ctx, subscription, isLast, failure); err != nil || isLast {
			return err
		}
	}
	return nil
}

func (s *Sender) advance(ctx context.Context, subscription *store.Subscription, isLast bool, failure error) error {
	return s.Store.Write(ctx, func(t *store.Tx) error {
		if failure != nil {
			if isLast { // whoever followed the deployment has stopped reading its events
				s.Log.Warn(failure.Error(), "deployment", subscription.Deployment)
			}
			if err := t.Warn(ctx, subscription.Deployment, []string{failure.Error()}); err != nil {
				return err
			}
		}
		if isLast {
			return t.EndSubscription(ctx, subscription)
		}
		return t.SaveSubscription(ctx, subscription)
	})
}

// send returns an error once it has given up.
func (s *Sender) send(ctx context.Context, job *spec.Job, callback spec.Callback, message *Message) error {
	if !callback.Wants(message.Event) {
		return nil
	}
	// The path of a chat's hook is its password, so errors name only the host.
	err := s.Settings.Callbacks.Admit(callback.URL)
	for attempt := 0; err == nil; attempt++ {
		failure := post(ctx, s.Settings, callback.URL, web.Login{Scheme: callback.Auth.Scheme, SecretRef: job.Secrets[callback.Auth.Secret]}, message)
		switch {
		case failure == nil:
			return nil
		case attempt >= s.Settings.Callbacks.MaxRetries:
			err = failure
		default:
			err = clock.Sleep(ctx, s.Settings.RetryDelay(attempt))
		}
	}
	return fmt.Errorf("the callback %s was not delivered: %w", message.ID, err)
}

func post(ctx context.Context, s *settings.Settings, address string, login web.Login, message *Message) error {
	body, err := json.Marshal(message)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return err
	}
	if login.SecretRef != "" {
		secret, err := s.Secrets(message.Deployment).Resolve(ctx, login.SecretRef)
		if err != nil {
			return fmt.Errorf("its secret: %w", err)
		}
		request.Header = login.With(secret)
		if login.Type == "hmac" {
			sign(request.Header, secret, body)
		}
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "fixpoint")
	request.Header.Set("X-Manent-Event", message.Event)
	request.Header.Set("X-Manent-Delivery", message.ID)
	client, err := web.Client(s.World, "", s.Callbacks.Timeout)
	if err != nil {
		return err
	}
	response, err := client.Do(request)
	if withAddress, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("%s: %w", request.URL.Host, withAddress.Err)
	} else if err != nil {
		return err
	}
	response.Body.Close()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("%s answered %d", request.URL.Host, response.StatusCode)
	}
	return nil
}

func sign(header http.Header, secret string, body []byte) {
	timestamp := strconv.FormatInt(time.Now().Unix(), 10)
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(timestamp + "."))
	mac.Write(body)
	header.Set("X-Manent-Timestamp", timestamp)
	header.Set("X-Manent-Signature", fmt.Sprintf("sha256=%x", mac.Sum(nil)))
}
