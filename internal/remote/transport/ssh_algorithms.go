package transport

import (
	"cmp"
	"crypto/rsa"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"fixpoint/internal/remote/transport/sshconfig"
)

const (
	certificateSuffix = "-cert-v01@openssh.com"
	smallestRSAKey    = 1024 // in bits, whatever RequiredRSASize says
)

// algorithms returns what to offer, cheapest of the sound choices first.
func algorithms(settings *sshconfig.Settings, extra ssh.Algorithms) (ssh.Algorithms, error) {
	sound, weak := ssh.SupportedAlgorithms(), ssh.InsecureAlgorithms()
	sound.KeyExchanges = prefer(sound.KeyExchanges, ssh.KeyExchangeMLKEM768X25519, ssh.KeyExchangeCurve25519, ssh.KeyExchangeECDHP256)
	sound.HostKeys = prefer(sound.HostKeys, ssh.CertAlgoED25519v01, ssh.CertAlgoECDSA256v01, ssh.KeyAlgoED25519, ssh.KeyAlgoECDSA256)
	var err error
	choose := func(keyword string, sound, weak, extra []string) []string {
		chosen := settings.Algorithms(keyword, slices.Concat(sound, extra), slices.Concat(sound, weak))
		if len(chosen) == 0 {
			err = &BeyondError{Setting: keyword + " " + settings.Get(keyword)}
		}
		return chosen
	}
	chosen := ssh.Algorithms{
		KeyExchanges: choose("kexalgorithms", sound.KeyExchanges, weak.KeyExchanges, extra.KeyExchanges),
		Ciphers:      choose("ciphers", sound.Ciphers, weak.Ciphers, extra.Ciphers),
		MACs:         choose("macs", sound.MACs, weak.MACs, extra.MACs),
		HostKeys:     choose("hostkeyalgorithms", sound.HostKeys, weak.HostKeys, extra.HostKeys),
	}
	return chosen, err
}

// prefer moves those of first that are in names to its front.
func prefer(names []string, first ...string) []string {
	rank := func(name string) uint { return uint(slices.Index(first, name)) } // -1 sorts last
	return slices.SortedStableFunc(slices.Values(names), func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
}

// plainKey returns the key in a certificate, or else the key itself.
func plainKey(key ssh.PublicKey) ssh.PublicKey {
	if certificate, ok := key.(*ssh.Certificate); ok {
		return certificate.Key
	}
	return key
}

// checkSize applies RequiredRSASize.
func checkSize(settings *sshconfig.Settings, key ssh.PublicKey) error {
	parsed, _ := ssh.ParsePublicKey(key.Marshal()) // those of ssh-agent come unparsed
	inner, ok := plainKey(parsed).(ssh.CryptoPublicKey)
	if !ok {
		return nil
	}
	required := max(settings.Int("requiredrsasize", 0), smallestRSAKey)
	if public, ok := inner.CryptoPublicKey().(*rsa.PublicKey); ok && public.N.BitLen() < required {
		return fmt.Errorf("an RSA key of %d bits is below the RequiredRSASize of %d", public.N.BitLen(), required)
	}
	return nil
}

// accepts reports whether a list of signature algorithms admits one. SHA-1 has to be asked for.
func accepts(settings *sshconfig.Settings, keyword, algorithm string) bool {
	var defaults []string
	if !strings.HasPrefix(algorithm, ssh.KeyAlgoRSA) && !strings.HasPrefix(algorithm, "ssh-dss") {
		defaults = []string{algorithm}
	}
	return len(settings.Algorithms(keyword, defaults, []string{algorithm})) > 0
}

// restrict applies RequiredRSASize and PubkeyAcceptedAlgorithms to a key of ours.
func restrict(settings *sshconfig.Settings, signer ssh.Signer) (ssh.Signer, error) {
	const keyword = "pubkeyacceptedalgorithms"
	if err := checkSize(settings, signer.PublicKey()); err != nil {
		return nil, err
	}
	if settings.Get(keyword) == "" {
		return signer, nil
	}
	kind := signer.PublicKey().Type()
	refusal := fmt.Errorf("PubkeyAcceptedAlgorithms does not admit a key of type %s", kind)
	suffix, isRSA := strings.CutPrefix(kind, ssh.KeyAlgoRSA)
	flexible, isFlexible := signer.(ssh.AlgorithmSigner)
	if !isRSA || !isFlexible {
		if !accepts(settings, keyword, kind) {
			return nil, refusal
		}
		return signer, nil
	}
	hashes := slices.DeleteFunc([]string{ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256, ssh.KeyAlgoRSA},
		func(name string) bool { return !accepts(settings, keyword, name+suffix) })
	if len(hashes) == 0 {
		return nil, refusal
	}
	return ssh.NewSignerWithAlgorithms(flexible, hashes)
}
