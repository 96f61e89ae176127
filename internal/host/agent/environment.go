package agent

import (
	"os"
	"regexp"

	"fixpoint/internal/core/wire"
)

// expandEnv obeys a request's ExpandEnv. sudo escapes braces, so ${NAME} stays as it is.
func expandEnv(request *wire.Request) {
	if !request.ExpandEnv {
		return
	}
	variable := regexp.MustCompile(`\$[A-Za-z_]\w*`)
	for name, text := range request.Env {
		request.Env[name] = variable.ReplaceAllStringFunc(text, func(found string) string { return os.Getenv(found[1:]) })
	}
	request.ExpandEnv = false
}
