package jinja

import "fixpoint/internal/lib/charset"

// Encode is Python's text.encode(name, onError).
func Encode(text, name, onError string) string {
	return Must(Must(charset.Lookup(name)).Encode(text, onError))
}

// Decode is Python's data.decode(name, onError).
func Decode(data, name, onError string) string {
	return Must(Must(charset.Lookup(name)).Decode(data, onError))
}
