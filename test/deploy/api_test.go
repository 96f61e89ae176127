package deploy_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"

	"fixpoint/internal/deploy/access"
	"fixpoint/test/lab"
)

// A server is a running fixpoint server, as one caller sees it.
type server struct {
	*process
	url, entrance, token string
	client               *http.Client
}

func (s *site) serve(listen string) *server {
	s.Helper()
	p := s.start("server", "--listen", listen)
	p.says("Open http")
	found := regexp.MustCompile(`Open ((https?://[^/]+)/\S*)`).FindStringSubmatch(p.text())
	return &server{process: p, entrance: found[1], url: found[2], client: &http.Client{}}
}

// needConfinement skips a test where the server serves only admins. In CI it fails instead.
func (s *server) needConfinement() {
	s.Helper()
	if !strings.Contains(s.text(), "Only admins") {
		return
	} else if os.Getenv("CI") != "" {
		s.Fatal(s.text())
	}
	s.Skip("this needs root or user namespaces: " + s.text())
}

func secretOf(name string) string { return "token-of-" + name }

// tokens returns the settings of a token for each name, which is in the group of that name.
func tokens(names ...string) (text string) {
	for _, name := range names {
		text += fmt.Sprintf("    - {name: %s, sha256: %s, groups: [%[1]s]}\n", name, access.Hash(secretOf(name)))
	}
	return "  tokens:\n" + text
}

func (s *server) as(name string) *server {
	other := *s
	other.token = secretOf(name)
	return &other
}

// cli returns a site of its own, whose commands go through the server.
func (s *server) cli() *site {
	return newSite(s.TB).with("FIXPOINT_SERVER="+s.url, "FIXPOINT_TOKEN="+s.token)
}

var openAPI = sync.OnceValues(func() (*openapi3.T, error) {
	return openapi3.NewLoader().LoadFromFile(filepath.Join(lab.Root(), "internal/server/api/openapi.yaml"))
})

var openAPIRouter = sync.OnceValues(func() (routers.Router, error) {
	document, err := openAPI()
	if err != nil {
		return nil, err
	}
	return legacy.NewRouter(document)
})

// send makes a request, such as "GET /me". An answer of the API must be as its document says.
func (s *server) send(line, body string, headers ...string) (int, string) {
	s.Helper()
	method, path, _ := strings.Cut(line, " ")
	request, err := http.NewRequestWithContext(s.Context(), method, s.url+path, strings.NewReader(body))
	if err != nil {
		s.Fatal(err)
	}
	if s.token != "" {
		request.Header.Set("Authorization", "Bearer "+s.token)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := s.client.Do(request)
	if err != nil {
		s.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		s.Fatal(err)
	}
	if strings.HasPrefix(path, "/api/") {
		s.checkAgainstDocument(request, response, text)
	}
	return response.StatusCode, string(text)
}

func (s *server) checkAgainstDocument(request *http.Request, response *http.Response, text []byte) {
	s.Helper()
	router, err := openAPIRouter()
	if err != nil {
		s.Fatal(err)
	}
	relative := request.Clone(s.Context())
	relative.URL.Scheme, relative.URL.Host = "", ""
	route, parameters, err := router.FindRoute(relative)
	if err == nil {
		err = openapi3filter.ValidateResponse(s.Context(), &openapi3filter.ResponseValidationInput{
			RequestValidationInput: &openapi3filter.RequestValidationInput{Request: relative, PathParams: parameters, Route: route},
			Status:                 response.StatusCode, Header: response.Header, Body: io.NopCloser(bytes.NewReader(text)),
		})
	}
	if err != nil {
		s.Errorf("%s %s: %v", request.Method, request.URL.Path, err)
	}
}

// api sends a request whose path is under /api/v1. The answer must have a status, and each phrase.
func (s *server) api(line, body string, status int, phrases ...string) string {
	s.Helper()
	return s.expect(strings.Replace(line, " ", " /api/v1", 1), body, status, phrases...)
}

func (s *server) expect(line, body string, status int, phrases ...string) string {
	s.Helper()
	got, text := s.send(line, body, "Content-Type", "application/x-www-form-urlencoded")
	if got != status {
		s.Fatalf("%s: status %d, not %d:\n%s\n%s", line, got, status, text, s.text())
	}
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			s.Errorf("%s does not say %q:\n%s", line, phrase, text)
		}
	}
	return text
}

func (s *server) field(text, name string) string {
	s.Helper()
	var fields map[string]any
	if err := json.Unmarshal([]byte(text), &fields); err != nil {
		s.Fatal(err, text)
	}
	return fmt.Sprint(fields[name])
}

// reaches waits until a deployment has a state, and fails if it ends in another.
func (s *server) reaches(id, state string) (report string) {
	s.Helper()
	s.eventually(id+" is "+state, func() bool {
		_, report = s.send("GET /api/v1/deployments/"+id, "")
		return strings.Contains(report, `"state":"`+state+`"`) || strings.Contains(report, `"finished_at"`) && !strings.Contains(report, `"members"`)
	})
	if got := s.field(report, "state"); got != state {
		s.Fatalf("%s is %s, not %s:\n%s", id, got, state, report)
	}
	return report
}

// upload packs a folder of the site, sends it, and returns a descriptor for it.
func (s *server) upload(folder, id, application, environment string) string {
	s.Helper()
	var packed struct{ SHA256 string }
	s.json("pack "+folder+" -o packed.tgz", 0, &packed)
	s.api("PUT /artifacts/"+packed.SHA256, s.read("packed.tgz"), http.StatusCreated)
	return fmt.Sprintf("apiVersion: manent/v1\nid: %s\napplication: %s\nenvironment: %s\nartifact: {type: ansible, name: site, version: %[1]s, sha256: '%[4]s'}\n",
		id, application, environment, packed.SHA256)
}
