package access

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"

	"fixpoint/internal/deploy/secrets"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/deploy/strict"
)

// Auth is the section of the settings that says how people and programs sign in.
type Auth struct {
	OIDC   *OIDC   `json:"oidc"`
	Tokens []Token `json:"tokens"`
}

// OIDC names a provider.
type OIDC struct {
	Issuer          string   `json:"issuer"`
	Audience        string   `json:"audience"`
	ClientID        string   `json:"client_id"` // if it is not the audience
	ClientSecretRef string   `json:"client_secret_ref"`
	DeviceClientID  string   `json:"device_client_id"` // a public client, for fixpoint login
	Scopes          []string `json:"scopes"`
	UsernameClaim   string   `json:"username_claim"`
	GroupsClaim     string   `json:"groups_claim"`
	CAFile          string   `json:"ca_file"`
}

// A Token is known only by its hash.
type Token struct {
	Name      string   `json:"name"`
	SHA256    string   `json:"sha256"`
	Groups    []string `json:"groups"`
	ExpiresAt string   `json:"expires_at"`
}

// IsSet reports whether there is a way to sign in.
func (a Auth) IsSet() bool { return a.OIDC != nil || len(a.Tokens) > 0 }

// Hash returns a token as the settings hold it.
func Hash(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}

// ByHash returns whose a token is, unless it is unknown or has expired.
func (a Auth) ByHash(hash string, now time.Time) (who Identity, ok bool) {
	for _, token := range a.Tokens {
		expiry, err := token.expiry()
		isCurrent := err == nil && (expiry.IsZero() || now.Before(expiry))
		if subtle.ConstantTimeCompare([]byte(strings.ToLower(token.SHA256)), []byte(hash)) == 1 && isCurrent {
			return Identity{Actor: "token:" + token.Name, Groups: append([]string{}, token.Groups...)}, true
		}
	}
	return who, false
}

func (t Token) expiry() (time.Time, error) {
	switch len(t.ExpiresAt) {
	case 0:
		return time.Time{}, nil
	case len(time.DateOnly):
		return time.Parse(time.DateOnly, t.ExpiresAt)
	}
	return time.Parse(time.RFC3339, t.ExpiresAt)
}

// IsPrivate reports whether what is sent to an address stays between its two ends: it is https, or on this machine.
func IsPrivate(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && (parsed.Scheme == "https" || parsed.Scheme == "http" && IsLoopback(parsed.Hostname()))
}

// IsLoopback reports whether a host is this machine.
func IsLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

// Check notes the mistakes of the section that doc has at path.
func (a Auth) Check(doc *strict.Doc, path string) {
	taken := map[string]bool{}
	for i, token := range a.Tokens {
		at := fmt.Sprintf("%s.tokens[%d]", path, i)
		if !spec.IsName(token.Name) {
			doc.Refuse(at+".name", "a token needs a name of letters, digits and ._:-")
		}
		if sum, err := hex.DecodeString(token.SHA256); err != nil || len(sum) != sha256.Size {
			doc.Refuse(at+".sha256", "sha256 must be the token's hash, as 64 hexadecimal digits")
		} else if taken[string(sum)] || strings.EqualFold(token.SHA256, Hash("")) {
			doc.Refuse(at+".sha256", "this is the hash of another token, or of an empty one")
		} else {
			taken[string(sum)] = true
		}
		if _, err := token.expiry(); err != nil {
			doc.Refuse(at+".expires_at", "expires_at must be a day or a time, such as 2030-12-24T00:00:00Z")
		}
	}
	if a.OIDC == nil {
		return
	}
	if !IsPrivate(a.OIDC.Issuer) {
		doc.Refuse(path+".oidc.issuer", "issuer must be an https:// address")
	}
	if a.OIDC.Audience == "" {
		doc.Refuse(path+".oidc.audience", "audience is required: it is the client's id at the provider")
	}
	if ref := a.OIDC.ClientSecretRef; ref != "" && secrets.CheckRef(ref) != nil {
		doc.Refuse(path+".oidc.client_secret_ref", "client_secret_ref: %v", secrets.CheckRef(ref))
	}
}
