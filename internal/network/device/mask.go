package device

import (
	"regexp"
	"strings"
	"sync"
)

// A secret is the first word after one of the leads that is no qualifier.
var secrets = sync.OnceValue(func() *regexp.Regexp {
	const word = `[^\s"]+`
	leads := []string{
		`password|passwd|secret|community|key-string|psk|md5|sha|aes(?: \d+)?|priv +(?:3?des|aes-\d+)|auth +sha-?\d+`,
		`pre-shared-key(?: +(?:address|hostname)(?: +` + word + `){1,3}? +key)?`,
		`ntp authentication-key +\d+|authentication-key`,
		`(?:server|isakmp|pac|(?:host|server-private|client)(?: +` + word + `){1,12}?) key|(?m:^ *key)`,
		`(?:nhrp|(?:standby|vrrp|glbp)(?: \d+)?) authentication|authentication text`,
		`snmp-server host +` + word + `(?: +(?:vrf +` + word + `|traps|informs|version +(?:1|2c|3 +(?:auth|noauth|priv))))*`,
	}
	const qualifier = `\d|ascii|hex|local|remote|text|clear|encrypted|level \d+|md5|sha-?\d+|[ch]mac-[\w-]+|key-string|key-chain`
	return regexp.MustCompile(`(?i)\b((?:` + strings.Join(leads, "|") + `) +(?:(?:` + qualifier + `) +)*)` + word)
})

// Mask hides the passwords and keys in configuration lines.
func Mask(text string) string { return secrets().ReplaceAllString(text, "${1}********") }
