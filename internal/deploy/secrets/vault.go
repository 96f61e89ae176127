package secrets

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/vault/api"

	"fixpoint/internal/deploy/strict"
	"fixpoint/internal/load/config"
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

// A vaultRef is PATH?version=N#FIELD. The version may also come after the field.
type vaultRef struct{ path, version, field string }

func parseVaultRef(text string) (ref vaultRef, err error) {
	ref.path, ref.field, _ = strings.Cut(text, "#")
	var query string
	var hasQuery bool
	ref.path, query, hasQuery = strings.Cut(ref.path, "?")
	if !hasQuery {
		ref.field, query, hasQuery = strings.Cut(ref.field, "?")
	}
	ref.path = strings.Trim(ref.path, "/")
	if ref.path == "" || ref.field == "" {
		return ref, errNoRef
	}
	version, isVersion := strings.CutPrefix(query, "version=")
	if n, err := strconv.Atoi(version); hasQuery && (!isVersion || err != nil || n < 1) {
		return ref, errors.New("all that may follow the ? in a path of Vault is version=N")
	}
	ref.version = version
	return ref, nil
}

// unleasedLife is how long an answer without a lease is used again: enough for a submission and its first run.
const unleasedLife = time.Minute

// A Session is a process's login to Vault, and what each deployment has read. It is safe for concurrent use.
type Session struct {
	world config.World
	vault Vault

	mu      sync.Mutex
	client  *api.Client
	renewAt time.Time             // zero if the token is not ours, or does not expire
	answers map[[2]string]*answer // by owner and path
}

type answer struct {
	data    map[string]any
	expires time.Time
}

// NewSession logs in only when a secret is read.
func NewSession(world config.World, vault Vault) *Session {
	return &Session{world: world, vault: vault, answers: map[[2]string]*answer{}}
}

// Resolver returns one that shares what it reads with the others of the same owner, for the first
// half of its lease. So the batches of a deploy get the same dynamic account.
func (s *Session) Resolver(owner string) *Resolver {
	return &Resolver{world: s.world, vault: s, owner: owner, answers: map[string]*answer{}}
}

func (s *Session) newClient() (*api.Client, error) {
	settings := api.DefaultConfig()
	settings.Address = cmp.Or(s.vault.Address, s.world.Getenv("VAULT_ADDR"))
	if settings.Address == "" {
		return nil, errors.New("set vault.address in fixpoint.yml, or VAULT_ADDR")
	}
	settings.AgentAddress = ""
	if s.vault.CACert != "" {
		if err := settings.ConfigureTLS(&api.TLSConfig{CACert: s.world.Abs(s.vault.CACert)}); err != nil {
			return nil, err
		}
	}
	client, err := api.NewClient(settings)
	if err != nil {
		return nil, err
	}
	client.ClearToken() // the library has read the process's
	if namespace := cmp.Or(s.vault.Namespace, s.world.Getenv("VAULT_NAMESPACE")); namespace != "" {
		client.SetNamespace(namespace)
	}
	return client, nil
}

// login gives the client a token. One that is given is read anew each time, since an agent may replace it.
func (s *Session) login(ctx context.Context) (isNew bool, err error) {
	role := s.vault.AppRole
	stillGood := s.renewAt.IsZero() || time.Now().Before(s.renewAt)
	if role.RoleID != "" && s.client != nil && stillGood {
		return false, nil
	}
	client, err := s.newClient()
	if err != nil {
		return false, err
	}
	credential, err := s.Resolver("").Resolve(ctx, cmp.Or(role.SecretIDRef, s.vault.TokenRef, "env:VAULT_TOKEN"))
	if err != nil {
		return false, err
	}
	if role.RoleID != "" {
		granted, err := client.Logical().WriteWithContext(ctx, "auth/"+cmp.Or(role.Mount, "approle")+"/login",
			map[string]any{"role_id": role.RoleID, "secret_id": credential})
		if err != nil {
			return false, fmt.Errorf("AppRole login: %w", err)
		} else if granted == nil || granted.Auth == nil {
			return false, errors.New("AppRole login gave no token")
		}
		credential = granted.Auth.ClientToken
		s.renewAt = time.Time{}
		if granted.Auth.LeaseDuration > 0 {
			s.renewAt = halfway(granted.Auth.LeaseDuration)
		}
	}
	client.SetToken(credential)
	s.client = client
	return true, nil
}

func halfway(seconds int) time.Time { return time.Now().Add(time.Duration(seconds) * time.Second / 2) }

func (s *Session) read(ctx context.Context, owner string, ref vaultRef) (*answer, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.answers, func(_ [2]string, old *answer) bool { return time.Now().After(old.expires) })
	key := [2]string{owner, ref.path + "?" + ref.version}
	if known := s.answers[key]; known != nil {
		return known, nil
	}
	secret, err := s.request(ctx, ref)
	if err != nil {
		return nil, err
	} else if secret == nil || secret.Data == nil {
		return nil, errors.New("there is no such secret (the path of KV version 2 has data/ after the mount)")
	}
	got := &answer{data: secret.Data, expires: time.Now().Add(unleasedLife)}
	if _, versioned := secret.Data["metadata"].(map[string]any); versioned {
		got.data, _ = secret.Data["data"].(map[string]any) // nil once deleted
	} else if ref.version != "" {
		return nil, errors.New("it has no versions: only KV version 2 does")
	}
	if secret.LeaseID != "" && secret.LeaseDuration > 0 {
		got.expires = halfway(secret.LeaseDuration)
	}
	if !s.renewAt.IsZero() && s.renewAt.Before(got.expires) { // a lease ends with its token
		got.expires = s.renewAt
	}
	s.answers[key] = got
	return got, nil
}

func (s *Session) request(ctx context.Context, ref vaultRef) (*api.Secret, error) {
	isNew, err := s.login(ctx)
	if err != nil {
		return nil, err
	}
	defer s.client.CloneConfig().HttpClient.CloseIdleConnections()
	query := url.Values{}
	if ref.version != "" {
		query.Set("version", ref.version)
	}
	secret, err := s.client.Logical().ReadWithDataWithContext(ctx, ref.path, query)
	if refusal, ok := errors.AsType[*api.ResponseError](err); ok && refusal.StatusCode == http.StatusForbidden && !isNew {
		s.client = nil // the token may have been revoked, or used up
		return s.request(ctx, ref)
	}
	return secret, err
}

func (r *Resolver) fromVault(ctx context.Context, text string) (string, error) {
	ref, err := parseVaultRef(text)
	if err != nil {
		return "", err
	}
	key := ref.path + "?" + ref.version
	if r.answers[key] == nil {
		r.answers[key], err = r.vault.read(ctx, r.owner, ref)
		if err != nil {
			return "", err
		}
	}
	switch v := r.answers[key].data[ref.field].(type) {
	case nil:
		return "", fmt.Errorf("the secret has no field %s", ref.field)
	case string:
		return v, nil
	default:
		encoded, err := json.Marshal(v)
		return string(encoded), err
	}
}
