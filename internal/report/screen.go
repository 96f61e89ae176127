// Package report turns a run's events into what people and programs read.
package report

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"fixpoint/internal/load/config"
)

// A Screen is standard output and standard error, with colours, the log file and the live line.
// It is safe for concurrent use.
type Screen struct {
	Config   *config.Config
	Out, Err io.Writer
	Columns  int // of the terminal; 0 when Out is none
	Log      io.Writer

	mu   sync.Mutex
	live bool // a live line is showing
}

// A Color is the end of the name of a COLOR_ setting.
type Color string

// The colours of a report.
const (
	Plain       Color = ""
	OK          Color = "OK"
	Changed     Color = "CHANGED"
	Skip        Color = "SKIP"
	Error       Color = "ERROR"
	Unreachable Color = "UNREACHABLE"
	Warn        Color = "WARN"
	Deprecate   Color = "DEPRECATE"
	Verbose     Color = "VERBOSE"
	Debug       Color = "DEBUG"
	Included    Color = "INCLUDED"
	DiffAdd     Color = "DIFF_ADD"
	DiffRemove  Color = "DIFF_REMOVE"
	DiffLines   Color = "DIFF_LINES"
)

func (s *Screen) colored() bool {
	if s.Config.Display.ForceColor {
		return true
	}
	return s.Columns > 0 && !s.Config.Display.NoColor && s.Config.Getenv("NO_COLOR") == ""
}

// Paint colours each line of text, where colours are on.
func (s *Screen) Paint(color Color, text string) string {
	if color == Plain || !s.colored() {
		return text
	}
	start := "\x1b[" + colorCode(s.Config.Text("COLOR_"+string(color))) + "m"
	return start + strings.ReplaceAll(text, "\n", "\x1b[0m\n"+start) + "\x1b[0m"
}

func colorCode(name string) string {
	if n, ok := strings.CutPrefix(name, "color"); ok {
		return "38;5;" + n
	}
	if n, err := strconv.Atoi(strings.TrimPrefix(name, "gray")); err == nil {
		return "38;5;" + strconv.Itoa(232+n)
	}
	if len(name) == len("rgb000") && strings.HasPrefix(name, "rgb") {
		return "38;5;" + strconv.Itoa(16+36*int(name[3]-'0')+6*int(name[4]-'0')+int(name[5]-'0'))
	}
	switch name {
	case "white":
		return "1;37"
	case "bright gray":
		return "0;37"
	case "dark gray":
		return "1;30"
	}
	base, bright := strings.CutPrefix(strings.Replace(name, "magenta", "purple", 1), "bright ")
	for i, known := range []string{"black", "red", "green", "yellow", "blue", "purple", "cyan"} {
		if base == known && bright {
			return "1;3" + strconv.Itoa(i)
		} else if base == known {
			return "0;3" + strconv.Itoa(i)
		}
	}
	return "0"
}

// Print writes text and a line end to standard output.
func (s *Screen) Print(color Color, text string) { s.write(s.Out, color, text) }

// Complain writes text and a line end to standard error.
func (s *Screen) Complain(color Color, text string) { s.write(s.Err, color, text) }

// LogOnly writes text to the log file, if there is one.
func (s *Screen) LogOnly(color Color, text string) { s.write(io.Discard, color, text) }

func (s *Screen) write(to io.Writer, color Color, text string) {
	text = strings.TrimSuffix(text, "\n")
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clearLive()
	io.WriteString(to, s.Paint(color, text)+"\n") //nolint:errcheck // a run must not stop halfway; the command checks its output at the end
	if s.Log != nil {
		s.log(color, text)
	}
}

// log adds a line to the log file, in Ansible's form.
func (s *Screen) log(color Color, text string) {
	level := "INFO"
	switch color {
	case Error, Unreachable:
		level = "ERROR"
	case Warn, Deprecate:
		level = "WARNING"
	default:
	}
	stamp := time.Now().Format("2006-01-02 15:04:05,000")
	text = withoutColors(strings.TrimPrefix(text, "\n"))
	fmt.Fprintf(s.Log, "%s p=%d u=%s n=ansible %s| %s\n", stamp, os.Getpid(), s.Config.Getenv("USER"), level, text)
}

func withoutColors(text string) string {
	before, rest, found := strings.Cut(text, "\x1b[")
	var out strings.Builder
	for ; found; before, rest, found = strings.Cut(rest, "\x1b[") {
		out.WriteString(before)
		_, rest, _ = strings.Cut(rest, "m")
	}
	return out.String() + before
}

// Banner writes a heading, filled out with stars.
func (s *Screen) Banner(title string) {
	title = strings.TrimSpace(title)
	stars := max(max(79, s.Columns-1)-utf8.RuneCountInString(title), 3)
	s.Print(Plain, "\n"+title+" "+strings.Repeat("*", stars))
}

// Live shows a line that the next output replaces. It reaches only a terminal.
func (s *Screen) Live(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clearLive()
	if s.Columns == 0 || text == "" {
		return
	}
	if runes := []rune(text); len(runes) >= s.Columns {
		text = string(runes[:s.Columns-1])
	}
	// Wrapping is off while it is written, in case of wide characters.
	fmt.Fprint(s.Out, "\x1b[?7l"+s.Paint(Debug, text)+"\x1b[?7h")
	s.live = true
}

func (s *Screen) clearLive() {
	if s.live {
		fmt.Fprint(s.Out, "\r\x1b[K")
		s.live = false
	}
}
