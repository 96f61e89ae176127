package facts

import (
	"net/netip"
	"testing"

	"fixpoint/internal/host/system"
)

func TestAMetricHidesTheBroadcastAddress(t *testing.T) {
	address := system.Address{Prefix: netip.MustParsePrefix("10.9.9.9/24"), Broadcast: netip.MustParseAddr("10.9.9.255")}
	for hasMetric, want := range map[bool]string{false: "10.9.9.255", true: ""} {
		address.HasMetric = hasMetric
		if got := addressFacts(address).Get("broadcast"); got != want {
			t.Errorf("with a metric %t: got %q, want %q", hasMetric, got, want)
		}
	}
}
