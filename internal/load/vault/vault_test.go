package vault

import (
	"errors"
	"strings"
	"testing"
)

// Written by ansible-vault with the password dev-word.
const recorded = `$ANSIBLE_VAULT;1.2;AES256;dev
61386139616537633539323338303836383538636532346463363361653564396139313031343263
6564303436303666386638613763633564643562396333310a386162616535326361646635653833
37663334396434343935396162316338643766613866653038323735623130313662643461373139
6138303365666133650a356238626534386137316133323165333132353866333563616363373132
3935
`

func TestSameBytesAsAnsible(t *testing.T) {
	sealed, err := parse([]byte(recorded))
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := Encrypt([]byte("for dev"), "dev-word", "dev", sealed.salt); string(got) != recorded {
		t.Errorf("got\n%s", got)
	}
}

func TestKeyring(t *testing.T) {
	ring := Keyring{Secrets: []Secret{{"dev", "wrong"}, {"other", "dev-word"}}}
	plain, secret, err := ring.Open([]byte(strings.ReplaceAll(recorded, "\n", "\r\n")))
	if string(plain) != "for dev" || secret.ID != "other" || err != nil {
		t.Errorf("got %q, %v, %v", plain, secret, err)
	}
	ring.MatchID = true
	if _, _, err := ring.Open([]byte(recorded)); !errors.Is(err, ErrWrongPassword) {
		t.Errorf("with ids matched, got %v", err)
	}
}

func FuzzDecrypt(f *testing.F) {
	f.Add(recorded)
	f.Fuzz(func(t *testing.T, text string) {
		if plain, err := Decrypt([]byte(text), "dev-word"); err == nil && string(plain) != "for dev" {
			t.Errorf("a changed vault opened to %q", plain)
		}
	})
}
