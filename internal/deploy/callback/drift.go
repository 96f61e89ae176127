package callback

import (
	"context"
	"fmt"
	"strings"
	"time"

	"fixpoint/internal/deploy/settings"
	"fixpoint/internal/deploy/store"
	"fixpoint/internal/deploy/web"
)

// TellOfDrift sends the server's drift webhook, if it has one. The message names hosts, and none of their content.
func TellOfDrift(ctx context.Context, s *settings.Settings, drift *store.Drift) error {
	hook := s.Server.Drift.Webhook
	if hook.URL == "" {
		return nil
	}
	message := &Message{
		ID: drift.Deployment + ":drift:" + drift.Checked.Format(time.RFC3339Nano), Event: "drift", Status: "drifted", Timestamp: drift.Checked,
		Deployment: drift.Deployment, Application: drift.Application, Environment: drift.Environment,
	}
	for _, host := range drift.Hosts {
		if len(host.Resources) > 0 {
			message.Hosts = append(message.Hosts, host.Host)
		}
	}
	message.Text = fmt.Sprintf("%s/%s has drifted on %s", drift.Application, drift.Environment, strings.Join(message.Hosts, ", "))
	login := web.Login{Scheme: web.Scheme{Type: "hmac"}, SecretRef: hook.SecretRef}
	return post(ctx, s, hook.URL, login, message)
}
