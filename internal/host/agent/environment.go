package agent

import (
	"os"
	"regexp"
	"sync"

	"fixpoint/internal/core/wire"
)

var envVariable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$[A-Za-z_]\w*`) })

// expandEnv obeys a request's ExpandEnv. sudo escapes braces, so ${NAME} stays as it is.
func expandEnv(request *wire.Request) {
	if !request.ExpandEnv {
		return
	}
	for name, text := range request.Env {
		request.Env[name] = envVariable().ReplaceAllStringFunc(text, func(found string) string { return os.Getenv(found[1:]) })
	}
	request.ExpandEnv = false
}
