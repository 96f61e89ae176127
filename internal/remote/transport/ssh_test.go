package transport

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

func newSigner() ssh.Signer {
	_, key, _ := ed25519.GenerateKey(nil)
	return must(ssh.NewSignerFromKey(key))
}

func keyText(signer ssh.Signer) string {
	return strings.TrimSpace(string(ssh.MarshalAuthorizedKey(signer.PublicKey())))
}

func certified(host, authority ssh.Signer, principal string) ssh.Signer {
	certificate := &ssh.Certificate{
		Key: host.PublicKey(), CertType: ssh.HostCert, ValidPrincipals: []string{principal}, ValidBefore: ssh.CertTimeInfinity,
	}
	return must(ssh.NewCertSigner(must(certificate, certificate.SignCert(rand.Reader, authority)), host))
}

func writeFile(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "file")
	return must(path, os.WriteFile(path, []byte(content), 0o600))
}

// serve starts a server on loopback, at which every command succeeds.
func serve(t *testing.T, config *ssh.ServerConfig, keys ...ssh.Signer) SSHTarget {
	if _, err := exec.LookPath("ssh"); err != nil {
		t.Skip("needs ssh")
	}
	for _, key := range keys {
		config.AddHostKey(key)
	}
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			context := t.Context()
			go func() {
				<-context.Done()
				conn.Close()
			}()
			go serveConn(conn, config)
		}
	}()
	return SSHTarget{
		Host: "127.0.0.1", Port: listener.Addr().(*net.TCPAddr).Port, User: "ann",
		Args: "-F none -o IdentityAgent=none -o GlobalKnownHostsFile=none -o UpdateHostKeys=no",
	}
}

func serveConn(conn net.Conn, config *ssh.ServerConfig) {
	defer conn.Close()
	_, channels, requests, err := ssh.NewServerConn(conn, config)
	if err != nil {
		return
	}
	go ssh.DiscardRequests(requests)
	for wanted := range channels {
		channel, requests, err := wanted.Accept()
		if err != nil {
			return
		}
		for request := range requests {
			_ = request.Reply(true, nil)
			if request.Type == "exec" {
				_, _ = channel.SendRequest("exit-status", false, make([]byte, 4))
				channel.Close()
			}
		}
	}
}

func connect(t *testing.T, dialer *Dialer, target SSHTarget) error {
	conn, err := dialer.Connect(t.Context(), target, func(string) {})
	if err != nil {
		return err
	}
	defer conn.Close()
	_, err = Run(t.Context(), conn, Command{Line: "true"})
	return err
}

func newDialer(t *testing.T, ask Ask) *Dialer {
	dialer := NewDialer(World{Environ: []string{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH")}}, ask, nil)
	t.Cleanup(dialer.Close)
	return dialer
}

// agree checks that we log in if and only if ssh does, and reports whether that is so.
func agree(t *testing.T, target SSHTarget, about string) bool {
	t.Helper()
	args := append(must(target.args()), "-o", "BatchMode=yes", target.Host, "true")
	said, theirs := exec.Command("ssh", args...).CombinedOutput()
	if ours := connect(t, newDialer(t, nil), target); (ours == nil) != (theirs == nil) {
		t.Errorf("%s\nssh: %v %s\nours: %v", about, theirs, said, ours)
	}
	return theirs == nil
}

func TestKnownHostsAreReadAsBySSH(t *testing.T) {
	host, second := newSigner(), must(ssh.NewSignerFromKey(must(rsa.GenerateKey(rand.Reader, 2048))))
	authority, stranger := newSigner(), newSigner()
	for _, principal := range []string{"127.0.0.1", "elsewhere"} {
		target := serve(t, &ssh.ServerConfig{NoClientAuth: true}, host, second, certified(host, authority, principal))
		name := fmt.Sprintf("[127.0.0.1]:%d", target.Port)
		words := strings.NewReplacer("NAME", name, "HASH", knownhosts.HashHostname(name), "HOST", keyText(host), "RSA", keyText(second),
			"CA", keyText(authority), "ODD", keyText(stranger))
		target.HostKeyChecking = true
		for _, known := range []string{
			"", "NAME HOST", "NAME RSA", "NAME ODD", "NAME ODD\nNAME HOST", "NAME ODD\nNAME RSA", "HASH HOST", "a,NAME,b HOST comment\r\n",
			"127.0.0.1 HOST", "127.0.0.1 RSA", "* HOST", "*,!NAME HOST", "[127.0.0.?]:* HOST", "[127.0.0.1]:1 HOST",
			"damaged\nNAME ssh-rsa ?\n  NAME\tHOST", "# NAME HOST", "@odd NAME HOST", "NAME HOST\n@revoked * HOST", "NAME HOST\n@revoked other HOST",
			"@cert-authority * CA", "@cert-authority 127.0.0.1 CA", "@cert-authority * ODD", "@cert-authority * ODD\nNAME HOST", "NAME CA",
			"@cert-authority * CA\nNAME ODD", "@cert-authority * CA\n@revoked * CA", "@cert-authority * CA\n@revoked * HOST",
		} {
			target.ExtraArgs = "-o UserKnownHostsFile=" + writeFile(t, words.Replace(known))
			agree(t, target, principal+": "+known)
		}
	}
}

func TestRestrictionsAreObeyed(t *testing.T) {
	private := must(rsa.GenerateKey(rand.Reader, 2048))
	key, edKey, authority := must(ssh.NewSignerFromKey(private)), newSigner(), newSigner()
	config := func() *ssh.ServerConfig {
		return &ssh.ServerConfig{
			Config:                  ssh.Config{Ciphers: []string{"aes128-ctr"}, MACs: []string{"hmac-sha2-256"}},
			PublicKeyAuthAlgorithms: []string{ssh.KeyAlgoRSASHA256},
			PublicKeyCallback:       func(ssh.ConnMetadata, ssh.PublicKey) (*ssh.Permissions, error) { return nil, nil },
		}
	}
	identity := writeFile(t, string(pem.EncodeToMemory(must(ssh.MarshalPrivateKey(private, "")))))
	known := writeFile(t, "* "+keyText(key)+"\n@cert-authority * "+keyText(authority))
	plain, signed := serve(t, &ssh.ServerConfig{NoClientAuth: true}, key), serve(t, config(), certified(edKey, authority, "127.0.0.1"))
	revoked := "RevokedHostKeys=" + writeFile(t, keyText(key))
	for _, c := range []struct {
		target  SSHTarget
		setting string
		passes  bool
	}{
		{plain, "RequiredRSASize=2048", true}, {plain, "RequiredRSASize=3072", false}, {signed, "RequiredRSASize=3072", false},
		{plain, "RequiredRSASize=big", false}, {plain, revoked, false}, {plain, "IgnoreUnknown=* -o " + revoked, false},
		{plain, "HostKeyAlgorithms=-rsa*", false}, {plain, "KexAlgorithms=diffie-hellman-group18-sha512", false},
		{signed, "PubkeyAcceptedAlgorithms=rsa-sha2-256", true}, {signed, "PubkeyAcceptedAlgorithms=-rsa-sha2-256", false},
		{signed, "PubkeyAcceptedAlgorithms=ssh-ed25519", false}, {signed, "PubkeyAcceptedAlgorithms=+ssh-rsa", true},
		{signed, "CASignatureAlgorithms=ssh-ed25519", true}, {signed, "CASignatureAlgorithms=-ssh-ed25519", false},
		{signed, "Ciphers=-aes*", false}, {signed, "MACs=hmac-sha2-512", false}, {signed, "PubkeyAuthentication=no", false},
		{signed, "PubkeyAuthentication=never", false}, {signed, "PreferredAuthentications=password", false},
	} {
		c.target.HostKeyChecking, c.target.PrivateKeyFile = true, identity
		c.target.ExtraArgs = "-o UserKnownHostsFile=" + known + " -o " + c.setting
		if agree(t, c.target, c.setting) != c.passes {
			t.Errorf("%s does not test what it should", c.setting)
		}
	}
}

func TestAWrongPasswordIsTriedOnce(t *testing.T) {
	for _, client := range []string{"", "-o CheckHostIP=yes"} { // the second is beyond the built-in one
		var tries, logins atomic.Int32
		judge := func(password string) (*ssh.Permissions, error) {
			if password == "right" {
				logins.Add(1)
				return nil, nil
			}
			tries.Add(1)
			return nil, errors.New("wrong")
		}
		target := serve(t, &ssh.ServerConfig{
			PasswordCallback: func(_ ssh.ConnMetadata, password []byte) (*ssh.Permissions, error) { return judge(string(password)) },
			KeyboardInteractiveCallback: func(_ ssh.ConnMetadata, ask ssh.KeyboardInteractiveChallenge) (*ssh.Permissions, error) {
				answers, err := ask("", "", []string{"Password: "}, []bool{false})
				if err != nil {
					return nil, err
				}
				return judge(answers[0])
			},
		}, newSigner())
		target.Password, target.Retries = "wrong", 2
		target.ExtraArgs = client + " -o PubkeyAuthentication=no -o UserKnownHostsFile=" + writeFile(t, "")
		dialer := newDialer(t, nil)
		var all sync.WaitGroup
		for range 3 {
			all.Go(func() {
				if _, lost := errors.AsType[*UnreachableError](connect(t, dialer, target)); !lost {
					t.Errorf("%q: the host is not unreachable", client)
				}
			})
		}
		all.Wait()
		if tries.Load() != 1 {
			t.Errorf("%q: %d tries", client, tries.Load())
		}
		target.Password = "right"
		if err := connect(t, dialer, target); err != nil || logins.Load() != 1 {
			t.Errorf("%q: %d logins, %v", client, logins.Load(), err)
		}
	}
}

func TestAnUnknownKeyIsAskedAboutOnce(t *testing.T) {
	key := newSigner()
	target := serve(t, &ssh.ServerConfig{NoClientAuth: true}, key)
	target.HostKeyChecking = true
	for answer, passes := range map[string]bool{"yes": true, "no": false, ssh.FingerprintSHA256(key.PublicKey()): true} {
		known, asked := writeFile(t, ""), 0
		target.ExtraArgs = "-o UserKnownHostsFile=" + known
		dialer := newDialer(t, func(string, bool) (string, error) {
			asked++
			return answer, nil
		})
		for range 2 {
			if err := connect(t, dialer, target); (err == nil) != passes || asked != 1 {
				t.Errorf("%s: asked %d times, %v", answer, asked, err)
			}
		}
		if recorded := strings.Contains(string(must(os.ReadFile(known))), keyText(key)); recorded != passes {
			t.Errorf("%s: recorded is %t", answer, recorded)
		}
	}
}

func FuzzKnownHosts(f *testing.F) {
	f.Add("@revoked |1|YQ==|Yg==,* " + keyText(newSigner()))
	f.Fuzz(func(t *testing.T, content string) {
		for _, known := range parseKnownHosts("file", content) {
			if known.concerns("host") && known.key == nil {
				t.Error("a record has no key")
			}
		}
	})
}
