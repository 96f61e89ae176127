// Package ios declares the resources of Cisco IOS.
package ios

import "fixpoint/internal/network/resource"

// Resources returns them all.
func Resources() []*resource.Resource {
	return []*resource.Resource{acls(), hostname(), interfaces(), l2Interfaces(), l3Interfaces(), ospfv2(), staticRoutes(), vlans()}
}
