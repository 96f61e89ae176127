package charset

import "testing"

// The bytes are those that Python 3.14 gives.
func TestRoundTrip(t *testing.T) {
	for _, c := range []struct{ name, text, data string }{
		{"Shift_JIS", "日本", "\x93\xfa\x96\x7b"},
		{"euc-jp", "日本", "\xc6\xfc\xcb\xdc"},
		{"iso2022_jp", "日本", "\x1b$BF|K\\\x1b(B"},
		{"cp949", "한", "\xc7\xd1"},
		{"gb2312", "中", "\xd6\xd0"},
		{"big5", "中", "\xa4\xa4"},
		{"koi8-r", "я", "\xd1"},
		{"windows-1253", "α", "\xe1"},
		{"mac_roman", "é", "\x8e"},
		{"utf-16", "a", "\xff\xfea\x00"},
	} {
		charset, err := Lookup(c.name)
		if err != nil {
			t.Fatal(err)
		}
		if data, err := charset.Encode(c.text, Strict); data != c.data {
			t.Errorf("%s: encoded as %q, %v", c.name, data, err)
		}
		if text, err := charset.Decode(c.data, Strict); text != c.text {
			t.Errorf("%s: decoded as %q, %v", c.name, text, err)
		}
	}
}

func TestErrors(t *testing.T) {
	ascii, _ := Lookup("ascii")
	for onError, want := range map[string][2]string{
		"ignore": {"caf", "caf"}, "replace": {"caf?", "caf\ufffd"}, "backslashreplace": {`caf\xe9`, `caf\xe9`}, Strict: {},
	} {
		data, encodeErr := ascii.Encode("café", onError)
		text, decodeErr := ascii.Decode("caf\xe9", onError)
		if data != want[0] || text != want[1] || (encodeErr != nil && decodeErr != nil) != (onError == Strict) {
			t.Errorf("%s: %q, %v; %q, %v", onError, data, encodeErr, text, decodeErr)
		}
	}
	japanese, _ := Lookup("shift_jis")
	if text, err := japanese.Decode("\x93", Strict); err == nil {
		t.Errorf("half a character decoded as %q", text)
	}
}
