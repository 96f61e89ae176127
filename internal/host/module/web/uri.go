package web

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"mime"
	"net/http"
	"net/netip"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/change"
	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
	"fixpoint/internal/lib/charset"
	"fixpoint/internal/lib/rawurl"
)

const maxContent = 256 << 20

// URI makes an HTTP request.
type URI struct {
	access
	User          string      `arg:"url_username" alias:"user" doc:"The user to log in as."`
	Method        string      `arg:"method" default:"GET" doc:"The request's method."`
	Body          value.Value `arg:"body" doc:"What to send."`
	BodyFormat    string      `arg:"body_format" default:"raw" choices:"form-urlencoded,json,raw,form-multipart" doc:"How to encode body, which also sets Content-Type."`
	Src           string      `arg:"src,path" doc:"A file to send instead of body."`
	RemoteSrc     bool        `arg:"remote_src" default:"false" doc:"Find the files to send on the host."`
	Dest          string      `arg:"dest,path" doc:"A file or folder to save the answer in."`
	ReturnContent bool        `arg:"return_content" default:"false" doc:"Return the answer as content."`
	StatusCodes   []int       `arg:"status_code" default:"200" doc:"The statuses that mean success."`
	Follow        string      `arg:"follow_redirects" default:"safe" choices:"all,no,none,safe,urllib2,yes" doc:"Which redirects to follow; safe means those of GET and HEAD."`
	Creates       string      `arg:"creates,path" doc:"Do nothing if this path exists."`
	Removes       string      `arg:"removes,path" doc:"Do nothing unless this path exists."`
	Timeout       int         `arg:"timeout" default:"30" doc:"Seconds that the server may stay silent."`
	CAPath        string      `arg:"ca_path,path" doc:"A PEM file of the only authorities to trust."`
	Socket        string      `arg:"unix_socket,path" doc:"A socket to connect to instead of the url's host."`
	system.Attributes
}

// Rules says which options go together.
func (URI) Rules() argspec.Rules {
	return argspec.Rules{MutuallyExclusive: [][]string{{"body", "src"}}}
}

// Run implements module.Module.
func (m URI) Run(c *module.Call) (any, error) {
	switch {
	case c.CheckMode():
		return value.NewDict("skipped", true, "msg", "This action (uri) does not support check mode."), nil
	case m.needsPython() && len(c.Files) > 0:
		return nil, errors.New("with ciphers or use_gssapi, copy the files to the host first and set remote_src")
	case m.needsPython():
		return module.Fallback("ansible.builtin.uri")
	case m.Creates != "" && c.Exists(m.Creates):
		return value.NewDict("stdout", fmt.Sprintf("skipped, since '%s' exists", m.Creates)), nil
	case m.Removes != "" && !c.Exists(m.Removes):
		return value.NewDict("stdout", fmt.Sprintf("skipped, since '%s' does not exist", m.Removes)), nil
	}
	ask, err := m.request(c)
	if err != nil {
		return m.unanswered(err), err
	}
	if !ask.onlyReads() {
		c.Record(change.Change{Kind: change.Effect, Name: ask.method + " " + withoutLogin(m.URL), Incidental: true})
	}
	// A GET can act too, so a plan sends one only on the task's word.
	mayAct := !ask.onlyReads() || !c.Harmless
	if c.Simulated() && mayAct {
		return nil, system.ErrUnknown
	}
	if c.HasPending() && m.asksOwnHost(c) {
		return nil, system.ErrUnknown
	}
	ask.asURLLib = m.Follow == "urllib2"
	began := time.Now()
	result, err := m.perform(c, ask)
	result.Set("elapsed", int(time.Since(began).Seconds()))
	if m.Dest != "" && !result.Has("path") {
		result.Set("path", m.Dest)
	}
	if status, _ := result.Get("status").(int); err == nil && !slices.Contains(m.StatusCodes, status) {
		err = module.Failf("Status code was %d and not %s: %s", status, value.Repr(value.ListOf(m.StatusCodes)), result.Text("msg"))
	}
	if err != nil && c.HasPending() {
		err = errors.Join(err, system.ErrUnknown)
	}
	return result, err
}

func (r request) onlyReads() bool { return r.method == "GET" || r.method == "HEAD" }

// asksOwnHost reports whether the answer may depend on what a plan has left undone.
func (m URI) asksOwnHost(c *module.Call) bool {
	address, err := rawurl.Parse(m.URL)
	if err != nil {
		return false
	}
	ip, _ := netip.ParseAddr(address.Hostname())
	own, _ := c.Addresses()
	return m.Socket != "" || ip.IsLoopback() || address.Hostname() == "localhost" || address.Hostname() == c.Uname().Node ||
		slices.ContainsFunc(own, func(a system.Address) bool { return a.Prefix.Addr() == ip })
}

func (m URI) request(c *module.Call) (_ request, err error) {
	ask := request{access: m.access, method: strings.ToUpper(m.Method), user: m.User, timeout: m.Timeout, caPath: m.CAPath, socket: m.Socket}
	if ask.method == "" || strings.Trim(ask.method, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != "" {
		return ask, module.Failf("Parameter 'method' needs to be a single word in uppercase, like GET or POST.")
	}
	switch m.Follow {
	case "no", "none":
		ask.stay = true
	case "safe":
		ask.stay = !ask.onlyReads()
	}
	if old, _ := c.Stat(m.Dest); old.IsRegular() {
		ask.since = old.Modified
	}
	ask.body, ask.contentType, err = m.encodeBody(c)
	return ask, err
}

func (m URI) perform(c *module.Call, ask request) (*value.Dict, error) {
	answer, err := ask.send(c)
	if err != nil {
		return m.unanswered(err), nil
	}
	defer answer.Body.Close()
	result := describe(answer)
	if m.Dest != "" {
		result.Set("path", m.fileFor(c, answer))
	}
	kind, terms, _ := mime.ParseMediaType(answer.Header.Get("Content-Type"))
	isJSON := strings.HasSuffix(kind, "json") || strings.HasSuffix(kind, "/javascript")
	if m.Dest != "" && slices.Contains(m.StatusCodes, answer.StatusCode) && answer.StatusCode != http.StatusNotModified {
		download, err := m.save(c, answer, result)
		if err != nil {
			return result, err
		}
		answer.Body, err = c.Open(download)
		if err != nil {
			return result, err
		}
		defer answer.Body.Close()
	}
	// Ansible leaves in its result the text of an error that was expected, unless it has another use for it.
	expectedError := answer.StatusCode/100 != 2 && slices.Contains(m.StatusCodes, answer.StatusCode)
	if !m.ReturnContent && !isJSON && !expectedError {
		return result, nil
	}
	data, err := readAtMost(answer.Body, maxContent)
	if encoding, unknown := charset.Lookup(cmp.Or(terms["charset"], "utf-8")); err == nil && unknown == nil {
		var text string
		text, err = encoding.Decode(string(data), charset.Keep)
		data = []byte(text)
	}
	if m.ReturnContent {
		result.Set("content", string(data))
	} else if !isJSON {
		result.Set("body", string(data))
	}
	if isJSON {
		if parsed, err := value.ParseJSON(string(data)); err == nil {
			result.Set("json", parsed)
		}
	}
	return result, err
}

func (m URI) unanswered(err error) *value.Dict {
	result := value.NewDict("status", -1, "msg", err.Error(), "url", m.URL, "redirected", false, "elapsed", 0)
	if m.ReturnContent {
		result.Set("content", "")
	}
	return result
}

func describe(answer *response) *value.Dict {
	result := value.NewDict()
	for _, name := range slices.Sorted(maps.Keys(answer.Header)) {
		// A server must not be able to set the keys that steer a run.
		key := strings.ReplaceAll(strings.ToLower(name), "-", "_")
		steers := slices.Contains([]string{"failed", "skipped", "unreachable", "rc", "warnings", "diff", "path", "dest", "add_host", "add_group"}, key)
		if !steers && key[0] != '_' && !strings.HasPrefix(key, "ansible_") {
			result.Set(key, strings.Join(answer.Header[name], ", "))
		}
	}
	if answer.Close && answer.ProtoAtLeast(1, 1) { // Go takes these two out of the header
		result.Set("connection", "close")
	}
	if answer.TransferEncoding != nil {
		result.Set("transfer_encoding", strings.Join(answer.TransferEncoding, ", "))
	}
	if location, err := answer.location(); err == nil {
		result.Set("location", rawurl.String(location))
	}
	var pairs []string
	for name, text := range answer.cookies.Named() {
		pairs = append(pairs, name+"="+value.Str(text))
	}
	result.Update(value.NewDict("changed", false, "status", answer.StatusCode, "msg", answer.message(), "url", rawurl.String(answer.url),
		"redirected", answer.redirected, "cookies", answer.cookies, "cookies_string", strings.Join(pairs, "; ")))
	return result
}

func (m URI) fileFor(c *module.Call, answer *response) string {
	if !c.IsDir(m.Dest) {
		return m.Dest
	}
	address := answer.url
	declined := answer.StatusCode/100 == 3 && (m.Follow == "no" || m.Follow == "none")
	if next, err := answer.location(); err == nil && declined {
		address = next
	}
	plain := rawurl.Unescape(address.Path) // get_url leaves it encoded
	return filepath.Join(m.Dest, cmp.Or(answer.suggestedName(), withinFolder(plain), "index.html"))
}

func (m URI) save(c *module.Call, answer *response, result *value.Dict) (download string, err error) {
	dest := result.Text("path")
	download, err = c.ScratchFile("download", 0o600, answer.Body)
	if err != nil {
		return "", fmt.Errorf("the download broke off: %w", err)
	}
	content, err := c.ContentOf(download)
	if err == nil {
		_, err = c.WriteFile(dest, content, system.WriteOptions{Staged: true, Attributes: m.Attributes})
	}
	result.Set("changed", err == nil)
	return download, err
}
