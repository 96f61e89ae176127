package system

import "net/netip"

// An Address is one that an interface has.
type Address struct {
	Device    string
	Label     string // differs from Device for an alias such as eth0:1
	Prefix    netip.Prefix
	Broadcast netip.Addr
	Peer      netip.Addr // the other end of a point-to-point link, to which the length of Prefix then belongs
	Scope     string     // global, site, link or host
	Secondary bool
	HasMetric bool // for the route to its network
}

// A Route is how the kernel would reach an address.
type Route struct {
	Device          string
	Gateway, Source netip.Addr
}

// Space is the size and use of a file system.
type Space struct{ BlockSize, Blocks, BlocksAvailable, Inodes, InodesAvailable int }
