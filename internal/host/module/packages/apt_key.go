package packages

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/module/pgp"
	"fixpoint/internal/host/module/web"
	"fixpoint/internal/host/system"
)

const aptKeyring = "/etc/apt/trusted.gpg"

// AptKey keeps a key among those that apt trusts, or out of them.
type AptKey struct {
	ID            string `arg:"id" doc:"The key's id or fingerprint. With it, a key that is there already is not fetched."`
	URL           string `arg:"url" doc:"Where to download the key."`
	Data          string `arg:"data" doc:"The key itself."`
	File          string `arg:"file,path" doc:"A file on the host that has the key."`
	Keyserver     string `arg:"keyserver" doc:"A server to ask for id."`
	Keyring       string `arg:"keyring,path" doc:"The keyring, instead of apt's main one."`
	State         string `arg:"state" default:"present" choices:"absent,present" doc:"Whether it should be trusted."`
	ValidateCerts bool   `arg:"validate_certs" default:"true" doc:"Check the certificate of the server."`
}

// Rules says which options go together.
func (AptKey) Rules() argspec.Rules {
	return argspec.Rules{MutuallyExclusive: [][]string{{"data", "file", "keyserver", "url"}}}
}

// Run implements module.Module.
func (m AptKey) Run(c *module.Call) (_ any, err error) {
	var offered []pgp.Key
	if m.ID == "" {
		if m.Keyserver != "" {
			return nil, module.Failf("Missing key_id, required with keyserver.")
		}
		offered, err = m.obtain(c, "")
		if err != nil {
			return value.NewDict("id", nil), err
		}
		m.ID = pgp.ID(offered[0].Fingerprints[0])
	}
	id := pgp.NormalID(m.ID)
	if id == "" {
		return nil, module.Failf("Invalid key_id %q: it must be 8, 16 or more hexadecimal digits", m.ID)
	}
	before, found := m.trusted(c, id)
	result := value.NewDict("id", m.ID, "key_id", id, "short_id", id[len(id)-8:], "fp", pgp.ID(id), "before", before)
	switch {
	case found == (m.State == "present"):
		return result, nil
	case c.CheckMode() && !found && offered == nil: // Ansible's check fetches nothing
		result.Set("changed", true)
	case found:
		err = m.remove(c, id)
	default:
		err = m.add(c, id, offered)
	}
	if err != nil {
		result.Set("changed", true) // as Ansible has it
	}
	if !c.CheckMode() {
		after, _ := m.trusted(c, id)
		result.Set("after", after)
	}
	return result, err
}

func (m AptKey) keyrings(c *module.Call) []string {
	if m.Keyring != "" {
		return []string{m.Keyring}
	}
	paths := slices.DeleteFunc(c.Glob(aptKeyring+".d/*"), func(path string) bool {
		return !strings.HasSuffix(path, ".gpg") && !strings.HasSuffix(path, ".asc")
	})
	if defaultKeyring(c, "") == aptKeyring {
		return append([]string{aptKeyring}, paths...)
	}
	return paths
}

// defaultKeyring returns where a new key goes. Since 2.9.24, apt reads only trusted.gpg.d.
func defaultKeyring(c *module.Call, id string) string {
	debs, _ := c.Debs()
	if system.CompareDebVersions(debs["apt"].Version, "2.9.24") >= 0 {
		return aptKeyring + ".d/" + pgp.ID(id) + ".gpg"
	}
	return aptKeyring
}

func readKeyring(c *module.Call, path string) ([]pgp.Key, error) {
	text, _, err := c.ReadIfThere(path)
	keys, parseErr := pgp.Parse([]byte(text))
	if err := cmp.Or(err, parseErr); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return keys, nil
}

func writeKeyring(c *module.Call, path string, keys []pgp.Key) error {
	data := pgp.Join(keys)
	options := system.WriteOptions{}
	if strings.HasSuffix(path, ".asc") {
		data = pgp.Armor(data)
	}
	if !c.Exists(path) {
		options.Mode = 0o644 // apt reads it as a user of its own
	}
	_, err := c.WriteFile(c.RealPath(path), system.Bytes(data), options)
	return err
}

// trusted returns the ids of all keys, and whether id is among them.
func (m AptKey) trusted(c *module.Call, id string) (ids *value.List, found bool) {
	ids = value.NewList()
	for _, path := range m.keyrings(c) {
		keys, _ := readKeyring(c, path) // apt too passes over what it cannot read
		for _, key := range keys {
			found = found || key.Has(id)
			for _, fingerprint := range key.Fingerprints {
				ids.Append(pgp.ID(fingerprint)[16-min(len(id), 16):])
			}
		}
	}
	return ids, found
}

func (m AptKey) obtain(c *module.Call, id string) (_ []pgp.Key, err error) {
	data := []byte(m.Data)
	switch {
	case m.File != "":
		data, err = c.ReadFile(m.File)
	case m.URL != "":
		data, err = web.Read(c, m.URL, m.ValidateCerts)
	case m.Keyserver != "":
		data, err = web.Read(c, keyserverURL(m.Keyserver, id), m.ValidateCerts)
	case m.Data == "":
		err = errors.New("needed one of url, data, file and keyserver to get the key from")
	}
	keys, parseErr := pgp.Parse(data)
	if m.Keyserver != "" { // anyone may upload to one
		keys = slices.DeleteFunc(keys, func(key pgp.Key) bool { return !key.Has(id) })
	}
	if err := cmp.Or(err, parseErr); err != nil {
		return nil, err
	} else if len(keys) == 0 {
		return nil, errors.New("found no key there")
	}
	return keys, nil
}

func keyserverURL(server, id string) string {
	scheme, host, ok := strings.Cut(strings.TrimSuffix(server, "/"), "://")
	if !ok {
		scheme, host = "hkp", scheme
	}
	if scheme == "hkp" && (&url.URL{Host: host}).Port() == "" {
		host += ":11371"
	}
	return strings.Replace(scheme, "hkp", "http", 1) + "://" + host + "/pks/lookup?op=get&options=mr&search=0x" + id
}

func (m AptKey) add(c *module.Call, id string, offered []pgp.Key) (err error) {
	if offered == nil {
		offered, err = m.obtain(c, id)
		if err != nil {
			return err
		}
	}
	if !slices.ContainsFunc(offered, func(key pgp.Key) bool { return key.Has(id) }) {
		return fmt.Errorf("the key is %s, not %s, so it was not added", offered[0].Fingerprints[0], id)
	}
	path := cmp.Or(m.Keyring, defaultKeyring(c, id))
	keys, err := readKeyring(c, path)
	if err != nil {
		return err
	}
	for _, key := range offered {
		keys = append(slices.DeleteFunc(keys, func(old pgp.Key) bool { return old.Fingerprints[0] == key.Fingerprints[0] }), key)
	}
	return writeKeyring(c, path, keys)
}

func (m AptKey) remove(c *module.Call, id string) (err error) {
	for _, path := range m.keyrings(c) {
		keys, _ := readKeyring(c, path)
		switch kept := slices.DeleteFunc(slices.Clone(keys), func(key pgp.Key) bool { return key.Has(id) }); {
		case len(kept) == len(keys):
		case len(kept) == 0 && path != aptKeyring:
			err = c.Remove(path)
		default:
			err = writeKeyring(c, path, kept)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
