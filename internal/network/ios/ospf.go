package ios

import (
	"slices"
	"strings"

	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/value"
	"fixpoint/internal/network/conftree"
	"fixpoint/internal/network/resource"
)

func ospfv2() resource.Model {
	areas := resource.List{Path: "areas", Keys: []string{"area_id"}}
	inArea := func(line string, inner ...resource.List) resource.Setting {
		return resource.Setting{Line: resource.Compile(line), Each: append([]resource.List{areas}, inner...)}
	}
	beyond := func(s resource.Setting) resource.Setting {
		s.Beyond = true
		return s
	}
	settings := append(resource.Lines(
		"auto-cost (reference-bandwidth <auto_cost.reference_bandwidth:int>{auto_cost.set?} | {auto_cost.set})", "bfd all-interfaces{bfd}",
		"capability lls{capability.lls}", "capability opaque{capability.opaque}", "capability transit{capability.transit}", "capability vrf-lite{capability.vrf_lite}",
		"compatible rfc1583{compatible.rfc1583}", "compatible rfc1587{compatible.rfc1587}", "compatible rfc5243{compatible.rfc5243}",
		`default-information originate{default_information.originate} [always{default_information.always}] [metric <default_information.metric:int>]
			[metric-type <default_information.metric_type:int>] [route-map <default_information.route_map>]`,
		"default-metric <default_metric:int>",
		"distance <distance.admin_distance.distance:int> [<distance.admin_distance.address:ipv4> <distance.admin_distance.wildcard_bits:ipv4> [<distance.admin_distance.acl>]]",
		"domain-tag <domain_tag:int>", "ispf{ispf}", "log-adjacency-changes (detail{log_adjacency_changes.detail} | {log_adjacency_changes.set})",
		"max-lsa <max_lsa.number:int> [<max_lsa.threshold_value:int>] [ignore-count <max_lsa.ignore_count:int>] [ignore-time <max_lsa.ignore_time:int>] [reset-time <max_lsa.reset_time:int>] [warning-only{max_lsa.warning_only}]",
		`max-metric router-lsa{max_metric.router_lsa} [external-lsa <max_metric.external_lsa:int>] [include-stub{max_metric.include_stub}]
			[on-startup <max_metric.on_startup.time:int> | on-startup wait-for-bgp{max_metric.on_startup.wait_for_bgp}] [summary-lsa <max_metric.summary_lsa:int>]`,
		"maximum-paths <maximum_paths:int>", "mpls ldp sync{mpls.ldp.sync}",
		"neighbor <neighbor.address:ipv4> [cost <neighbor.cost:int>] [poll-interval <neighbor.poll_interval:int>] [priority <neighbor.priority:int>]",
		"prefix-suppression{prefix_suppression}", "priority <priority:int>", "router-id <router_id>", "shutdown{shutdown}",
		"summary-address <summary_address.address:ipv4> <summary_address.mask:ipv4> [not-advertise{summary_address.not_advertise}] [nssa-only{summary_address.nssa_only}] [tag <summary_address.tag:int>]",
		"timers throttle lsa <timers.throttle.lsa.first_delay:int> <timers.throttle.lsa.min_delay:int> <timers.throttle.lsa.max_delay:int>",
		"timers throttle spf <timers.throttle.spf.receive_delay:int> <timers.throttle.spf.between_delay:int> <timers.throttle.spf.max_delay:int>",
		"ttl-security all-interfaces (hops <ttl_security.hops:int> | {ttl_security.set})"),
		inArea("area <area_id> authentication (message-digest{authentication.message_digest} | {authentication.enable})"),
		inArea("area <area_id> default-cost <default_cost:int>"),
		inArea(`area <area_id> nssa ({nssa.set} [no-redistribution{nssa.no_redistribution}] [no-summary{nssa.no_summary}] | no-summary{nssa.no_summary})`),
		beyond(inArea("area <area_id> stub (no-summary{stub.no_summary} | {stub.set})")),
		inArea("area <^area_id> filter-list prefix <name> <direction:in|out>", resource.List{Path: "filter_list", Keys: []string{"direction"}}),
		beyond(inArea("area <^area_id> range <address:ipv4> <netmask:ipv4> [advertise{advertise} | not-advertise{not_advertise}] [cost <cost:int>]",
			resource.List{Path: "ranges", Keys: []string{"address", "netmask"}})),
		resource.Setting{Line: resource.Compile("network <address:ipv4> <wildcard_bits:ipv4> area <area>"), Displaces: "address",
			Each: []resource.List{{Path: "network", Keys: []string{"address", "wildcard_bits"}}}},
		resource.Setting{Custom: passiveInterfaces{}},
	)
	return &resource.Blocks{
		Header: resource.Compile("router ospf <process_id:int> [vrf <vrf>]"), Key: "process_id", Under: "processes",
		Settings: settings, DeletedGoes: true, UnlistedGoes: true,
		Scope: `area \S+ (authentication|capability|default-cost|filter-list|nssa|range|sham-link|stub)|adjacency |address-family |compatible |default-` +
			`|discard-route|distance |distribute-list |domain-|event-log|ignore|interface-id |limit |local-rib-criteria|max-|mpls |neighbor |network ` +
			`|nsf \S+ helper|queue-depth |summary-address |timers |traffic-share |ttl-security `,
	}
}

// passiveInterfaces is a default, and the interfaces that are the other way.
type passiveInterfaces struct{}

func (passiveInterfaces) Declare(block *argspec.Spec) string {
	resource.Option(block, "passive_interfaces.default").Type = argspec.Bool
	resource.Option(block, "passive_interfaces.interface.set_interface").Type = argspec.Bool
	names := resource.Option(block, "passive_interfaces.interface.name")
	names.Type = argspec.List
	names.Elements = argspec.Str
	return "passive_interfaces"
}

func passiveNames(process *value.Dict) (names []string) {
	for _, name := range process.Dict("passive_interfaces").Dict("interface").List("name").All() {
		names = append(names, conftree.InterfaceName(value.Str(name)))
	}
	return names
}

func (passiveInterfaces) Parse(line string, process *value.Dict) bool {
	name, ok := strings.CutPrefix(strings.TrimPrefix(line, "no "), "passive-interface ")
	if ok && name == "default" {
		resource.Put(process, "passive_interfaces.default", true)
	} else if ok {
		names := value.ListOf(append(passiveNames(process), name))
		resource.Put(process, "passive_interfaces.interface", value.NewDict("set_interface", !strings.HasPrefix(line, "no "), "name", names))
	}
	return ok
}

func (passiveInterfaces) Commands(want, have *value.Dict, merging bool) (commands []resource.Command, err error) {
	was := resource.Get(have, "passive_interfaces.default") == true
	given := resource.Get(want, "passive_interfaces.default")
	stays := given == nil && merging && was
	is := given == true || stays
	exceptions := passiveNames(have)
	add := func(name string, passive, beyond bool) {
		text := "passive-interface " + name
		if !passive {
			text = "no " + text
		}
		commands = append(commands, resource.Command{Text: text, Beyond: beyond})
	}
	if is != was {
		add("default", is, !is && given == nil)
		exceptions = nil // a new default wipes them
	}
	passive, names := resource.Get(want, "passive_interfaces.interface.set_interface") != false, passiveNames(want)
	for _, name := range names {
		if slices.Contains(exceptions, name) == (passive == is) {
			add(name, passive, false)
		}
	}
	for _, name := range exceptions {
		if !merging && !slices.Contains(names, name) {
			add(name, is, !want.Has("passive_interfaces"))
		}
	}
	return commands, nil
}
