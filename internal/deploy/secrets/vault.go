package secrets

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/hashicorp/vault/api"

	"fixpoint/internal/deploy/strict"
)

// Vault says how to reach HashiCorp Vault. What is left out comes from VAULT_ADDR and its kin.
type Vault struct {
	Address   string `json:"address"`
	Namespace string `json:"namespace"`
	CACert    string `json:"ca_cert"`
	TokenRef  string `json:"token_ref"`
	AppRole   struct {
		RoleID      string `json:"role_id"`
		SecretIDRef string `json:"secret_id_ref"`
		Mount       string `json:"mount"`
	} `json:"approle"`
	Kubernetes strict.Unsupported `json:"kubernetes"`
}

// IsPassing reports whether an error of Resolve may be gone on another try.
func IsPassing(err error) bool {
	if answer, ok := errors.AsType[*api.ResponseError](err); ok {
		return answer.StatusCode >= 500 || answer.StatusCode == http.StatusTooManyRequests
	}
	_, unreached := errors.AsType[*url.Error](err)
	return unreached
}

func (r *Resolver) login(ctx context.Context) (*api.Client, error) {
	settings := api.DefaultConfig()
	settings.Address = cmp.Or(r.Vault.Address, r.Getenv("VAULT_ADDR"))
	if settings.Address == "" {
		return nil, errors.New("set vault.address in fixpoint.yml, or VAULT_ADDR")
	}
	settings.AgentAddress = ""
	if r.Vault.CACert != "" {
		if err := settings.ConfigureTLS(&api.TLSConfig{CACert: r.Abs(r.Vault.CACert)}); err != nil {
			return nil, err
		}
	}
	client, err := api.NewClient(settings)
	if err != nil {
		return nil, err
	}
	client.ClearToken() // the library has read the process's
	if namespace := cmp.Or(r.Vault.Namespace, r.Getenv("VAULT_NAMESPACE")); namespace != "" {
		client.SetNamespace(namespace)
	}
	role := r.Vault.AppRole
	credential, err := r.Resolve(ctx, cmp.Or(role.SecretIDRef, r.Vault.TokenRef, "env:VAULT_TOKEN"))
	if err != nil {
		return nil, err
	}
	if role.RoleID != "" {
		answer, err := client.Logical().WriteWithContext(ctx, "auth/"+cmp.Or(role.Mount, "approle")+"/login",
			map[string]any{"role_id": role.RoleID, "secret_id": credential})
		if err != nil {
			return nil, fmt.Errorf("AppRole login: %w", err)
		} else if answer == nil || answer.Auth == nil {
			return nil, errors.New("AppRole login gave no token")
		}
		credential = answer.Auth.ClientToken
	}
	client.SetToken(credential)
	return client, nil
}

func (r *Resolver) fromVault(ctx context.Context, ref string) (text string, err error) {
	if r.client == nil {
		r.client, err = r.login(ctx)
		if err != nil {
			return "", err
		}
	}
	defer r.client.CloneConfig().HttpClient.CloseIdleConnections()
	path, field, _ := strings.Cut(ref, "#")
	secret, err := r.client.Logical().ReadWithContext(ctx, path)
	if err != nil {
		return "", err
	} else if secret == nil || secret.Data == nil {
		return "", errors.New("there is no such secret (the path of KV version 2 has data/ after the mount)")
	}
	data := secret.Data
	if _, versioned := data["metadata"].(map[string]any); versioned {
		data, _ = data["data"].(map[string]any) // nil once deleted
	}
	switch v := data[field].(type) {
	case nil:
		return "", fmt.Errorf("the secret has no field %s", field)
	case string:
		return v, nil
	default:
		encoded, err := json.Marshal(v)
		return string(encoded), err
	}
}
