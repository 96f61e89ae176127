package catalog

import (
	"cmp"
	"crypto/sha256"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func (b *bench) tryWith(env map[string]string, name string, pairs ...value.Value) *value.Dict {
	request := b.request(name, pairs...)
	request.Env = env
	return b.runner.Run(b.t.Context(), request).Result
}

func TestCredentialsStayWithTheirServer(t *testing.T) {
	echo := func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("WWW-Authenticate", `Basic realm="x"`)
		w.WriteHeader(http.StatusUnauthorized)
		fmt.Fprint(w, r.Header.Get("Authorization") != "", r.Header.Get("X-Api-Key") != "", r.Header.Get("Accept") != "")
	}
	other := serve(t, echo)
	first := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if to := r.URL.Query().Get("to"); to != "" {
			http.Redirect(w, r, to, http.StatusFound)
		} else {
			echo(w, r)
		}
	})
	b := newBench(t, wire.Live)
	for to, want := range map[string]string{first: "true true true", other: "false false true"} {
		for _, force := range []bool{true, false} {
			result := b.run("uri", "url", first+"?to="+to, "user", "ann", "password", "sesame", "force_basic_auth", force,
				"headers", value.NewDict("X-Api-Key", "k", "Accept", "*/*"), "status_code", 401, "return_content", true)
			b.expect(result.Get("content"), want)
		}
	}
}

func TestFailedDownloadLeavesTheFile(t *testing.T) {
	site := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/short":
			w.Header().Set("Content-Length", "100")
		case "/gone":
			w.WriteHeader(http.StatusNotFound)
		case "/named":
			w.Header().Set("Content-Disposition", `attachment; filename="../../up"`)
		case "/sums":
			fmt.Fprintf(w, "SHA256 (file) = %x\n", sha256.Sum256([]byte("new")))
			return
		}
		fmt.Fprint(w, "new")
	})
	b := newBench(t, wire.Live)
	b.write("file", "old")
	for _, args := range [][]value.Value{
		{"get_url", "url", site + "/short"}, {"get_url", "url", site + "/gone"}, {"get_url", "url", site, "checksum", "md5:00"},
		{"uri", "url", site + "/short"}, {"uri", "url", site + "/gone"},
	} {
		b.expect(b.try(args[0].(string), append(args[1:], "dest", "@/file")...).Get("failed"), true)
		b.expect(b.read("file"), "old")
	}
	b.expect(b.run("get_url", "url", site+"/named", "dest", "@").Get("dest"), b.root+"/up")
	b.run("get_url", "url", site+"/file", "dest", "@/file", "checksum", "sha256:"+site+"/sums")
	b.expect(b.read("file"), "new")
}

func TestProxyAndAuthoritiesComeFromTheTask(t *testing.T) {
	b := newBench(t, wire.Live)
	site := serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "direct") })
	proxy := serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "proxied") })
	for exception, want := range map[string]string{"": "proxied", "example.org, 127.0.0.1": "direct"} {
		b.expect(b.tryWith(map[string]string{"http_proxy": proxy, "no_proxy": exception}, "uri", "url", site, "return_content", true).Get("content"), want)
	}
	secure := httptest.NewTLSServer(http.NotFoundHandler())
	defer secure.Close()
	b.write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw})))
	for file, want := range map[string]int{"": -1, b.root + "/ca.pem": 404} {
		b.expect(b.tryWith(map[string]string{"SSL_CERT_FILE": file, "https_proxy": ""}, "uri", "url", secure.URL).Get("status"), want)
	}
}

func TestMultipartBody(t *testing.T) {
	site := serve(t, func(w http.ResponseWriter, r *http.Request) {
		file, header, err := r.FormFile("upload")
		if err == nil {
			data, _ := io.ReadAll(file)
			fmt.Fprintf(w, "%s %s %s", r.FormValue("note"), header.Filename, data)
		}
	})
	b := newBench(t, wire.Live)
	b.write("a.txt", "text")
	body := value.NewDict("note", "hello", "upload", value.NewDict("filename", b.root+"/a.txt", "multipart_encoding", "7or8bit"))
	result := b.run("uri", "url", site, "method", "POST", "body_format", "form-multipart", "body", body, "remote_src", true, "return_content", true)
	b.expect(result.Get("content"), "hello a.txt text")
}

func TestPlanSendsOnlyWhatCannotAct(t *testing.T) {
	var sent []string
	site := serve(t, func(w http.ResponseWriter, r *http.Request) {
		sent = append(sent, r.Method+" "+r.URL.Path)
		switch r.URL.Path {
		case "/signed":
			w.WriteHeader(http.StatusForbidden)
		case "/gone":
			w.WriteHeader(http.StatusNotFound)
		}
		fmt.Fprint(w, "port=1\n")
	})
	b := newBench(t, wire.Plan)
	for _, method := range []string{"GET", "POST"} {
		request := b.request("uri", "url", site+"/status", "method", method)
		request.Harmless = true
		b.expect(b.runner.Run(t.Context(), request).Unknown != nil, method == "POST")
		b.expect(b.reply("uri", "url", site+"/flush", "method", method).Unknown != nil, true)
	}
	b.expect(b.run("get_url", "url", site+"/conf", "dest", "@/conf").Get("changed"), true)
	b.expect(b.run("file", "path", "@/conf", "mode", "0600").Get("changed"), true)
	b.expect(b.reply("replace", "path", "@/conf", "regexp", "1").Unknown != nil, true)
	b.expect(b.read("conf"), "")

	b.write("old", "port=0\n")
	b.expect(b.reply("get_url", "url", site+"/old", "dest", "@/old", "force", true).Unknown != nil, true)
	b.expect(b.reply("get_url", "url", site+"/signed", "dest", "@/new").Unknown != nil, true)
	gone := b.reply("get_url", "url", site+"/gone", "dest", "@/new")
	b.expect(gone.Unknown == nil && gone.Result.Is("failed"), true)
	b.expect(strings.Join(sent, ", "), "GET /status, HEAD /conf, HEAD /old, HEAD /signed, HEAD /gone")
	b.expect(b.reply("wait_for", "path", "@/never").Unknown != nil, true)
}

func TestWaitForAPort(t *testing.T) {
	b := newBench(t, wire.Live)
	_, port, _ := strings.Cut(strings.TrimPrefix(serve(t, http.NotFound), "http://"), ":")
	b.run("wait_for", "port", port)
	b.run("wait_for", "port", port, "state", "drained", "active_connection_states", "SYN_SENT")
	b.expect(b.try("wait_for", "port", port, "state", "drained", "active_connection_states", "LISTEN", "timeout", 0).Get("failed"), true)
	b.expect(b.try("wait_for", "port", port, "search_regex", "SSH", "timeout", 0, "msg", "silent").Get("msg"), "silent")
}

func TestARefusedConnectionIsWordedAsInAnsible(t *testing.T) {
	b := newBench(t, wire.Live)
	closed := httptest.NewServer(nil)
	closed.Close()
	if message := b.try("uri", "url", closed.URL).Text("msg"); !strings.HasSuffix(message, "] Connection refused>") {
		t.Error(message)
	}
}

func TestPathsAndCookiesKeepTheirSpelling(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/start" {
			w.Header()["Set-Cookie"] = []string{"gone=1", `quoted="x y"; HttpOnly`}
			w.Header().Set("Location", "queues/%2F/{a|b}")
			w.WriteHeader(http.StatusFound)
			return
		}
		w.Header()["Set-Cookie"] = []string{"gone=; Max-Age=0", `data={"a":1}`}
		fmt.Fprint(w, r.RequestURI)
	})
	b := newBench(t, wire.Live)
	result := b.run("uri", "url", address+"/start", "return_content", true)
	b.expect(result.Get("content"), "/queues/%2F/{a|b}")
	b.expect(result.Get("url"), address+"/queues/%2F/{a|b}")
	b.expect(result.Get("cookies_string"), `quoted="x y"; data={"a":1}`)
}

func TestADownloadIsNamedAndCheckedAsServersSpellIt(t *testing.T) {
	sum := fmt.Sprintf("%x", sha256.Sum256([]byte("new")))
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Disposition", r.URL.Query().Get("name"))
		fmt.Fprint(w, cmp.Or(r.URL.Query().Get("list"), "new"))
	})
	b := newBench(t, wire.Live)
	for header, want := range map[string]string{
		"attachment; filename=tool (2).tgz":          "tool (2).tgz",
		`filename="a;b.tgz"; filename*=UTF-8''other`: "a;b.tgz",
		"attachment; filename=../up":                 "up",
		"inline":                                     "file",
	} {
		b.run("get_url", "url", address+"/file?name="+url.QueryEscape(header), "dest", "@/")
		b.expect(b.read(want), "new")
	}
	for _, line := range []string{sum + "\tfile", sum + " *./file", "SHA256(file)= " + sum, "SHA256 (file) = " + sum} {
		list := address + "/sums?list=" + url.QueryEscape("00 other\n"+line+"\n")
		b.expect(b.run("get_url", "url", address+"/file", "dest", "@/file", "checksum", "sha256:"+list).Get("msg"), "file already exists")
	}
}

func TestAMultipartBodyKeepsItsBoundary(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.FormValue("field")) })
	b := newBench(t, wire.Live)
	result := b.run("uri", "url", address, "method", "POST", "body_format", "form-multipart", "body", value.NewDict("field", "sent"),
		"headers", value.NewDict("Content-Type", "multipart/form-data"), "return_content", true)
	b.expect(result.Get("content"), "sent")
}
