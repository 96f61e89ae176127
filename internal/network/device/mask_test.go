package device_test

import (
	"strings"
	"testing"

	"fixpoint/internal/network/device"
)

func TestMaskHidesTheSecretAndNothingElse(t *testing.T) {
	for _, line := range []string{
		"enable secret level 15 0 SECRET",
		"username ann privilege 15 secret sha512 SECRET",
		"ntp authentication-key 1 md5 SECRET 7",
		"ntp authentication-key 12 hmac-sha2-256 SECRET",
		"ip ospf authentication-key 7 SECRET",
		"ip ospf message-digest-key 1 md5 SECRET",
		"snmp-server host 192.0.2.1 SECRET",
		"snmp-server host 192.0.2.1 vrf mgmt informs version 2c SECRET udp-port 162",
		"snmp-server user ann ops v3 auth sha SECRET priv 3des SECRET",
		"snmp-server user ann auth sha-256 SECRET priv aes-128 SECRET",
		"standby 1 authentication SECRET",
		"standby 1 authentication md5 key-string 7 SECRET",
		"vrrp 10 authentication text SECRET",
		"ip nhrp authentication SECRET",
		"radius-server host 192.0.2.1 auth-port 1812 acct-port 1813 key 7 SECRET",
		"server-private 192.0.2.1 timeout 3 key SECRET",
		"pre-shared-key address 192.0.2.0 255.255.255.0 key SECRET",
		"pre-shared-key local SECRET",
		"crypto isakmp key SECRET address 192.0.2.1",
		`["permit ip host 192.0.2.1 any", "tacacs-server key SECRET", "ip ospf authentication message-digest"]`,
		"aaa authentication login default local",
	} {
		if got, want := device.Mask(line), strings.ReplaceAll(line, "SECRET", "********"); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
