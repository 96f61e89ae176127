package transport

import "strings"

const pathLabel = "LOGIN-PATH="

// TellPath is a command that prints its user's PATH for CutPath.
const TellPath = `echo "` + pathLabel + `$PATH"`

// CutPath returns the PATH that TellPath has printed, or "", and the rest of the output.
func CutPath(output string) (path, rest string) {
	before, line, _ := strings.Cut(output, pathLabel)
	path, after, _ := strings.Cut(line, "\n")
	return strings.TrimSuffix(path, "\r"), before + after
}
