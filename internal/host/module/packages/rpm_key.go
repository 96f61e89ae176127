package packages

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/host/module"
	"fixpoint/internal/host/module/pgp"
	"fixpoint/internal/host/module/web"
	"fixpoint/internal/host/system"
)

// RPMKey keeps a key among those that rpm trusts, or out of them.
type RPMKey struct {
	Key           string   `arg:"key,required" doc:"A URL, a file on the host, or the id of a key that rpm has."`
	State         string   `arg:"state" default:"present" choices:"absent,present" doc:"Whether it should be trusted."`
	Fingerprints  []string `arg:"fingerprint" doc:"The key must have one of these fingerprints."`
	ValidateCerts bool     `arg:"validate_certs" default:"true" doc:"Check the certificate of the server."`
}

// Run implements module.Module.
func (m RPMKey) Run(c *module.Call) (any, error) {
	id := pgp.NormalID(m.Key)
	keys := []pgp.Key(nil)
	if id == "" {
		var err error
		keys, err = m.obtain(c)
		if err != nil {
			return nil, err
		}
		id = keys[0].Fingerprints[0]
	}
	const end = "\n--next--\n"
	listed, err := c.Query(c.Tool("rpm", "--query", "gpg-pubkey", "--queryformat", `%{VERSION}\n%{DESCRIPTION}`+end))
	if err != nil {
		return nil, err
	}
	setting := "rpm key " + id[len(id)-8:]
	version := ""
	for entry := range strings.SplitSeq(listed.Stdout, end) {
		if known, _ := pgp.Parse([]byte(entry)); len(known) > 0 && known[0].Has(id) {
			version, _, _ = strings.Cut(entry, "\n")
		}
	}
	version = c.Setting(setting, version)
	switch {
	case (version != "") == (m.State == "present"):
	case version != "":
		_, err = c.Perform(c.Tool("rpm", "--erase", "--allmatches", "gpg-pubkey-"+version), system.SettingChange(setting, version, ""))
	case keys == nil:
		err = errors.New("when importing a key, a valid file must be given")
	default:
		var path string
		path, err = c.ScratchFile("key", 0o600, bytes.NewReader(armorEach(keys)))
		if err == nil {
			_, err = c.Perform(c.Tool("rpm", "--import", path), system.SettingChange(setting, "", strings.ToLower(id[len(id)-8:])))
		}
	}
	return nil, err
}

// armorEach gives each key a block of its own, as rpm reads only the first key of a block.
func armorEach(keys []pgp.Key) (text []byte) {
	for _, key := range keys {
		text = append(text, pgp.Armor(key.Packets)...)
	}
	return text
}

func (m RPMKey) obtain(c *module.Call) (_ []pgp.Key, err error) {
	var data []byte
	if strings.Contains(m.Key, "://") {
		data, err = web.Read(c, m.Key, m.ValidateCerts)
	} else {
		data, err = c.ReadFile(m.Key)
	}
	keys, parseErr := pgp.Parse(data)
	if err = cmp.Or(err, parseErr); err != nil || keys == nil {
		return nil, module.Failf("Not a valid key %s: %w", m.Key, cmp.Or(err, errors.New("it is empty")))
	}
	expected := func(text string) bool {
		return slices.ContainsFunc(keys, func(key pgp.Key) bool { return slices.Contains(key.Fingerprints, pgp.NormalID(text)) })
	}
	if strings.Join(m.Fingerprints, "") != "" && m.State == "present" && !slices.ContainsFunc(m.Fingerprints, expected) {
		return nil, fmt.Errorf("the key's fingerprint is %s, which is not the one specified", keys[0].Fingerprints[0])
	}
	return keys, nil
}
