package agent

import (
	"cmp"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/secret"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/host/module/catalog"
)

const (
	syslogSocket = "/dev/log"
	maxLogLine   = 64 << 10
	// A logger that has stopped reading must not stop the run.
	logLimit = time.Second
)

// A syslog writes the line by which Ansible's modules say that they were invoked. The zero value is ready.
type syslog struct {
	socket string // by default the host's

	mu   sync.Mutex
	conn net.Conn
}

func (s *syslog) invoked(request *wire.Request) {
	declaration, native := catalog.Find(request.Module)
	if request.Log == nil || !native || !s.present() {
		return
	}
	log, args := request.Log, request.Args
	if log.Args != nil {
		args = log.Args
	}
	const info = 6
	text := strings.TrimSpace(log.Prefix + " " + invocation(declaration.Spec(), args))
	s.write(fmt.Sprintf("<%d>%s ansible-%s: %.*s", facility(log.Facility)<<3|info, time.Now().Format(time.Stamp), log.Name, maxLogLine, text))
}

func facility(name string) int {
	names := []string{"KERN", "USER", "MAIL", "DAEMON", "AUTH", "SYSLOG", "LPR", "NEWS", "UUCP", "CRON", "AUTHPRIV", "FTP",
		16: "LOCAL0", "LOCAL1", "LOCAL2", "LOCAL3", "LOCAL4", "LOCAL5", "LOCAL6", "LOCAL7"}
	if number := slices.Index(names, strings.TrimPrefix(name, "LOG_")); number > 0 && name != "" {
		return number
	}
	return 1
}

var (
	passwordName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|_)pass(word|phrase|wd)?($|_)`) })
	urlPassword  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(://[^/:@\s]*:)\S*@`) })
)

// invocation lists the arguments that were given, then the other options with their defaults.
func invocation(spec argspec.Spec, args *value.Dict) string {
	var line strings.Builder
	add := func(name string, option argspec.Option, v value.Value) {
		text := value.Str(v)
		switch {
		case strings.HasPrefix(name, "_") && name != "_raw_params": // set by the controller
			return
		case option.NoLog:
			text = "NOT_LOGGING_PARAMETER"
		case strings.Contains(name, "pass") && passwordName().MatchString(name) && option.Choices == nil:
			text = "NOT_LOGGING_PASSWORD"
		case strings.Contains(text, "@"):
			text = urlPassword().ReplaceAllString(text, "${1}"+secret.Stars+"@")
		}
		line.WriteString(" " + name + "=" + text)
	}
	for name, v := range args.Named() {
		option, _ := spec.Option(name)
		add(name, option, v)
	}
	for _, option := range spec.Options {
		if !args.Has(option.Name) && !slices.ContainsFunc(option.Aliases, func(alias string) bool { return args.Has(alias) }) {
			add(option.Name, option, option.Default)
		}
	}
	secrets := slices.DeleteFunc(spec.Secrets(args), func(text string) bool { return text == "" })
	return secret.HideArguments(value.NewDict("line", "Invoked with"+line.String()), secrets).Text("line")
}

func (s *syslog) path() string { return cmp.Or(s.socket, syslogSocket) }

// present is false on a host without a logger, where syslog(3) does nothing either.
func (s *syslog) present() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.conn != nil || unix.Access(s.path(), unix.F_OK) == nil
}

// write connects anew if it must, as after a task has restarted the logger.
func (s *syslog) write(message string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.conn != nil && s.send(message) {
		return
	}
	for _, kind := range []string{"unixgram", "unix"} {
		if conn, err := net.DialTimeout(kind, s.path(), logLimit); err == nil {
			s.conn = conn
			s.send(message)
			return
		}
	}
}

func (s *syslog) send(message string) bool {
	if s.conn.RemoteAddr().Network() == "unix" { // a stream needs an end to each message
		message += "\x00"
	}
	_ = s.conn.SetWriteDeadline(time.Now().Add(logLimit))
	if _, err := s.conn.Write([]byte(message)); err != nil {
		s.conn.Close()
		s.conn = nil
	}
	return s.conn != nil
}
