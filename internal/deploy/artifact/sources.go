package artifact

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"fixpoint/internal/deploy/secrets"
	"fixpoint/internal/deploy/strict"
	"fixpoint/internal/deploy/web"
)

// Sources say where artifacts may come from, and how to log in there.
type Sources struct {
	Timeout       time.Duration `json:"timeout"`
	AllowUnlisted bool          `json:"allow_unlisted"`
	List          []Source      `json:"sources"`
}

// A Source is the addresses under a prefix.
type Source struct {
	Prefix string    `json:"prefix"`
	Auth   web.Login `json:"auth"`
	CAFile string    `json:"ca_file"`
}

// Check notes the mistakes of the sources that doc has at path.
func (s Sources) Check(doc *strict.Doc, path string) {
	for i, source := range s.List {
		at := fmt.Sprintf("%s.sources[%d]", path, i)
		if source.Prefix == "" {
			doc.Refuse(at, "a source needs a prefix")
		}
		if err := source.Auth.Check(); err != nil {
			doc.Refuse(at+".auth", "%s.auth: %v", at, err)
		} else if source.Auth.SecretRef != "" && !strings.HasPrefix(canonical(source.Prefix), "http") {
			doc.Refuse(at+".auth", "auth is for http:// and https:// sources: git over ssh uses the worker's own keys")
		}
	}
}

// canonical spells an address so that one that seems to be under a prefix really is.
func canonical(address string) string {
	address = strings.TrimPrefix(address, "git+")
	if path.IsAbs(address) {
		return "file://" + path.Clean(address)
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme == "" {
		return path.Clean(address) // as git@host:path
	}
	cleaned := path.Clean("/" + strings.ReplaceAll(parsed.Path, `\`, "/"))
	return parsed.Scheme + "://" + strings.ToLower(parsed.Host) + strings.TrimSuffix(cleaned, "/")
}

func (s Source) covers(address string) bool {
	rest, ok := strings.CutPrefix(canonical(address), canonical(s.Prefix))
	return ok && s.Prefix != "" && (rest == "" || rest[0] == '/' || rest == ".git")
}

// Lists reports whether a prefix covers an address.
func (s Sources) Lists(address string) bool {
	found, _ := s.find(address)
	return found.Prefix != ""
}

// IsUnder reports whether an address is a prefix, or lies below it.
func IsUnder(prefix, address string) bool { return Source{Prefix: prefix}.covers(address) }

// find returns the source with the longest prefix that covers address, or the zero one.
func (s Sources) find(address string) (found Source, err error) {
	for _, source := range s.List {
		if source.covers(address) && len(source.Prefix) > len(found.Prefix) {
			found = source
		}
	}
	if found.Prefix == "" && !s.AllowUnlisted {
		return found, fmt.Errorf("%s is under no prefix of artifacts.sources in fixpoint.yml", address)
	}
	return found, nil
}

func (c *Cache) login(ctx context.Context, source Source) (http.Header, error) {
	if source.Auth.SecretRef == "" {
		return nil, nil
	}
	header, err := source.Auth.Resolve(ctx, c.Vault.Resolver(""))
	if secrets.IsPassing(err) {
		err = fmt.Errorf("%w: %w", ErrPassing, err)
	}
	if err != nil {
		return nil, fmt.Errorf("the login to %s: %w", source.Prefix, err)
	}
	return header, nil
}

// loggingIn adds a login to the requests under its source's prefix, and so to no redirect that leaves it.
type loggingIn struct {
	next   http.RoundTripper
	source Source
	header http.Header
}

func (l loggingIn) RoundTrip(request *http.Request) (*http.Response, error) {
	if l.source.covers(request.URL.String()) {
		request = request.Clone(request.Context())
		maps.Copy(request.Header, l.header)
	}
	return l.next.RoundTrip(request)
}

func (c *Cache) download(ctx context.Context, address string, source Source, to io.Writer) error {
	header, err := c.login(ctx, source)
	if err != nil {
		return err
	}
	client, err := web.Client(c.World, source.CAFile, c.Sources.Timeout)
	if err != nil {
		return err
	}
	client.CheckRedirect = nil
	client.Transport = loggingIn{client.Transport, source, header}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Accept-Encoding", "identity") // or a .tgz served as gzip-encoded would arrive unpacked
	response, err := client.Do(request)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrPassing, err)
	}
	defer response.Body.Close()
	switch status := response.StatusCode; {
	case status >= 500 || status == http.StatusTooManyRequests:
		return fmt.Errorf("%w: %s answered %d", ErrPassing, address, status)
	case status == http.StatusUnauthorized && header == nil:
		return fmt.Errorf("%s answered %d: give it a login under artifacts.sources in fixpoint.yml", address, status)
	case status != http.StatusOK:
		return fmt.Errorf("%s answered %d", address, status)
	case response.ContentLength > MaxBytes:
		return errTooLarge
	}
	_, err = io.Copy(to, response.Body)
	if err != nil && !errors.Is(err, errTooLarge) {
		return fmt.Errorf("%w: %w", ErrPassing, err)
	}
	return err
}
