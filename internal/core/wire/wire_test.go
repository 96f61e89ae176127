package wire

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/value"
)

func sample() *Reply {
	moment := time.Date(2024, 2, 29, 1, 2, 3, 4000, time.FixedZone("", 3600))
	return &Reply{
		Result: value.NewDict("z", nil, "text", "caf\xe9", 1, value.Tuple{true, -5, 1.5}, "bytes", value.Bytes("\x00"),
			"big", new(big.Int).Lsh(big.NewInt(-1), 80), "list", value.NewList(value.NewDict(), value.Unknown{Task: "t"}),
			"date", value.Date{Time: moment.UTC()}, "time", value.DateTime{Time: moment, Zoned: true}),
		Changes: []change.Change{{Kind: change.File, Name: "/etc/x"}},
	}
}

func TestValuesSurviveTheTrip(t *testing.T) {
	data, err := Marshal(sample())
	var got Reply
	if err = errors.Join(err, Unmarshal(data, &got)); err != nil {
		t.Fatal(err)
	}
	if value.Repr(got.Result) != value.Repr(sample().Result) || got.Result.Text("text") != "caf\xe9" ||
		got.Result.List("list").At(1) != (value.Unknown{Task: "t"}) || got.Changes[0].Name != "/etc/x" {
		t.Errorf("got %s, %v", value.Repr(got.Result), got.Changes)
	}
	for n := range data {
		if err := Unmarshal(data[:n], &Reply{}); !errors.Is(err, ErrMalformed) {
			t.Fatalf("%d of %d bytes: %v", n, len(data), err)
		}
	}
}

func TestRepeatedWordsAreKeptOnce(t *testing.T) {
	decode := func(word func(i int) string) (allocations float64) {
		rows := value.NewList()
		for i := range 2 * maxWords {
			rows.Append(value.NewDict("type", word(i)))
		}
		data, err := Marshal(&Reply{Result: value.NewDict("rows", rows)})
		var got Reply
		allocations = testing.AllocsPerRun(1, func() { err = errors.Join(err, Unmarshal(data, &got)) })
		if err != nil || !value.Equal(got.Result.List("rows"), rows) {
			t.Fatalf("the rows have changed: %v", err)
		}
		return allocations
	}
	same, distinct := decode(func(int) string { return "ether" }), decode(func(i int) string { return "eth" + strconv.Itoa(i) })
	if distinct-same < 2*maxWords {
		t.Errorf("%v allocations for one word, and %v for a word in each row", same, distinct)
	}
}

func TestACycleIsRefused(t *testing.T) {
	loop := value.NewList()
	loop.Append(loop, loop)
	if _, err := Marshal(&Reply{Result: value.NewDict("loop", loop)}); err == nil {
		t.Error("no error")
	}
}

func TestTooManyItemsAreRefused(t *testing.T) {
	row := value.NewList(make([]value.Value, 4000)...)
	rows := value.NewList(slices.Repeat([]value.Value{row}, maxMembers/4000)...)
	if _, err := Marshal(&Reply{Result: value.NewDict("rows", rows)}); !errors.Is(err, errTooMany) {
		t.Errorf("sending: %v", err)
	}
	d := decoder{in: append(binary.AppendUvarint([]byte{tagList}, maxMembers+1), make([]byte, maxMembers+1)...)}
	d.value(0)
	if !errors.Is(d.err, ErrMalformed) {
		t.Errorf("receiving: %v", d.err)
	}
}

func connect(t *testing.T, handle Handler) *Client {
	agentIn, controllerOut := io.Pipe()
	controllerIn, agentOut := io.Pipe()
	served := make(chan error)
	go func() { served <- Serve(context.Background(), agentIn, agentOut, handle) }()
	t.Cleanup(func() {
		controllerOut.Close()
		if err := <-served; err != nil {
			t.Error(err)
		}
		agentOut.Close()
	})
	return NewClient(controllerIn, controllerOut, func(err error) error { return err })
}

func send(t *testing.T, client *Client, request *Request, after *Call) *Call {
	t.Helper()
	call, err := client.Send(request, after)
	if err != nil {
		t.Fatal(err)
	}
	return call
}

func TestAWindowRunsInOrder(t *testing.T) {
	var count atomic.Int64
	client := connect(t, func(_ context.Context, request *Request) *Reply {
		time.Sleep(time.Duration(request.Verbosity) * time.Millisecond)
		return &Reply{Result: value.NewDict("place", int(count.Add(1)))}
	})
	calls := []*Call{nil}
	for i := range 10 {
		calls = append(calls, send(t, client, &Request{Verbosity: 10 - i}, calls[i]))
	}
	for i, call := range calls[1:] {
		if reply, err := call.Wait(t.Context()); err != nil || reply.Result.Get("place") != i+1 {
			t.Fatalf("request %d: %v, %v", i+1, reply, err)
		}
	}
}

func TestCancellingReachesTheHandler(t *testing.T) {
	cancelled := make(chan struct{})
	client := connect(t, func(ctx context.Context, request *Request) *Reply {
		request.Output([]byte("running"))
		<-ctx.Done()
		close(cancelled)
		return Failure(ctx.Err())
	})
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := send(t, client, &Request{Output: func([]byte) { cancel() }}, nil).Wait(ctx); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
	<-cancelled
}

type zeros struct{ read atomic.Int64 }

func (z *zeros) Read(p []byte) (int, error) { z.read.Add(int64(len(p))); return len(p), nil }

func TestFiles(t *testing.T) {
	client := connect(t, func(_ context.Context, request *Request) *Reply {
		content, err := request.Files[0].Open()
		if err == nil {
			defer content.Close()
			_, err = io.Copy(request.Download, io.LimitReader(content, 10<<20))
		}
		if err != nil {
			return Failure(err)
		}
		return &Reply{Result: value.NewDict()}
	})
	echo := func(file File) (string, string) {
		var back strings.Builder
		unopened := File{Size: 1 << 30, Open: func() (io.ReadCloser, error) { panic("opened unasked") }}
		reply, err := send(t, client, &Request{Files: []File{file, unopened}, Download: &back}, nil).Wait(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		return back.String(), reply.Result.Text("msg")
	}
	for _, content := range []string{"", "small", strings.Repeat("0123456789a", 900_000)} {
		if got, msg := echo(File{Content: []byte(content)}); got != content {
			t.Errorf("sent %d bytes and got back %d: %s", len(content), len(got), msg)
		}
	}
	if _, msg := echo(File{Lazy: true, Open: func() (io.ReadCloser, error) { return nil, errors.New("gone") }}); !strings.Contains(msg, "gone") {
		t.Errorf("an unreadable file gave %q", msg)
	}
	var endless zeros
	echo(File{Size: 1 << 40, Open: func() (io.ReadCloser, error) { return io.NopCloser(&endless), nil }})
	if n := endless.read.Load(); n > 10<<20+(window+1)*chunkSize {
		t.Errorf("%d bytes were read ahead of the agent", n)
	}
}

// hear gives a client with one open call what a host sends, and returns the call's error.
func TestReadingAhead(t *testing.T) {
	for name, c := range map[string]struct{ step, waits, asked int }{
		"every file":      {step: 1, waits: 2, asked: 1000},
		"scattered files": {step: 10, waits: 100, asked: 100},
	} {
		var wanted, waits, asked int
		lazy := &readAhead{files: slices.Repeat([]File{{Lazy: true, Size: 10}}, 1000), ask: func(i int) (io.ReadCloser, error) {
			asked++
			if i == wanted {
				waits++
			}
			return io.NopCloser(strings.NewReader(strconv.Itoa(i))), nil
		}}
		for ; wanted < len(lazy.files); wanted += c.step {
			file, err := lazy.open(wanted)
			if err != nil {
				t.Fatal(err)
			}
			if content, _ := io.ReadAll(file); string(content) != strconv.Itoa(wanted) {
				t.Fatalf("%s: file %d holds %s", name, wanted, content)
			}
		}
		if waits != c.waits || asked != c.asked {
			t.Errorf("%s: waited for %d of %d files", name, waits, asked)
		}
	}
}

func TestLazyFilesInAnyOrder(t *testing.T) {
	files := make([]File, 600)
	for i := range files {
		files[i] = File{Lazy: i%50 != 7, Content: []byte(strconv.Itoa(i))}
	}
	client := connect(t, func(_ context.Context, request *Request) *Reply {
		random := rand.New(rand.NewPCG(1, 2))
		for i := 0; i < len(files); i = max(0, i+[]int{1, 1, 1, 1, 1, 1, 1, 1, 0, -3, 2, 9}[random.IntN(12)]) {
			if content, err := request.Files[i].Bytes(); err != nil || string(content) != strconv.Itoa(i) {
				t.Errorf("file %d: %q, %v", i, content, err)
			}
		}
		return &Reply{Result: value.NewDict()}
	})
	if _, err := send(t, client, &Request{Files: files}, nil).Wait(t.Context()); err != nil {
		t.Fatal(err)
	}
}

func hear(t *testing.T, data []byte) error {
	in, host := io.Pipe()
	client := NewClient(in, io.Discard, func(err error) error { in.Close(); return err })
	call := send(t, client, &Request{Files: []File{{Lazy: true}}}, nil)
	go func() { _, _ = host.Write(data); host.Close() }()
	_, err := call.Wait(t.Context())
	return err
}

func TestMalformedRepliesFailTheCall(t *testing.T) {
	for name, data := range map[string]string{
		"text":           "Welcome to the host\n",
		"too large":      "\xe4\x00\x00\x00\x01\xff\xff\xff\xff",
		"unknown id":     "\xe4\x00\x00\x00\x09\x00\x00\x00\x00",
		"no result":      "\xe4\x00\x00\x00\x01\x00\x00\x00\x03\x00\x00\x00",
		"unasked output": "\xe5\x00\x00\x00\x01\x00\x00\x00\x01x",
		"another file":   "\xe7\x00\x00\x00\x01\x00\x00\x00\x02\x01\x01",
	} {
		if err := hear(t, []byte(data)); !errors.Is(err, ErrMalformed) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func FuzzReply(f *testing.F) {
	body, _ := Marshal(sample())
	f.Add(kindReply, body)
	f.Add(kindOpen, []byte{1, 0})
	f.Fuzz(func(t *testing.T, kind byte, body []byte) {
		_ = hear(t, append([]byte{kind, 0, 0, 0, 1, 0, 0, byte(len(body) >> 8), byte(len(body))}, body...))
		var first, second Reply
		if Unmarshal(body, &first) != nil {
			return
		}
		first.Changes = nil
		once, _ := Marshal(&first)
		err := Unmarshal(once, &second)
		if twice, _ := Marshal(&second); err != nil || !bytes.Equal(once, twice) {
			t.Errorf("%q became %q: %v", once, twice, err)
		}
	})
}
