package accounts

import (
	"slices"
	"strings"
)

// looksHashed reports whether a password is a whole hash in the form of crypt(5), or a mark that disables logins.
func looksHashed(password string) bool {
	if slices.Contains([]string{"", "!", "*", "*************"}, password) {
		return true
	}
	fields := strings.Split(password, "$")
	if len(fields) < 3 || strings.ContainsAny(password, ":*!") {
		return false
	}
	const alphabet = "./=0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	digest := fields[len(fields)-1]
	if strings.Trim(digest, alphabet) != "" {
		return false
	}
	lengths := map[string]int{"1": 22, "5": 43, "6": 86, "y": 43} // of MD5, SHA-256, SHA-512 and yescrypt
	length, known := lengths[fields[1]]
	return !known || len(digest) == length
}
