"""Inventory and vars plugins."""

import copy
import threading
from typing import Any, Dict, List

from . import errors, world
from .channel import Call, Message
from .values import Encoder, ask
from .world import member, module

PRIORITY = "ansible_group_priority"

# The inventory that vars plugins last looked into, under its generation.
latest: Dict[int, Any] = {}
fetching = threading.Lock()


def fill(inventory: Any, listing: Message) -> None:
    """Put hosts and groups, in the form of a script's --list, into one of Ansible's InventoryData."""
    groups = {name: group for name, group in listing.items() if name != "_meta"}
    for name, host_vars in listing["_meta"]["hostvars"].items():
        inventory.add_host(name)
        inventory.hosts[name].vars = copy.deepcopy(host_vars)
    for name in groups:
        inventory.add_group(name)
    for name, group in groups.items():
        for key, item in group["vars"].items():
            inventory.groups[name].set_variable(key, copy.deepcopy(item))
        for child in group["children"]:
            inventory.groups[name].add_child_group(inventory.groups[child])
    for name, group in groups.items():
        for host in group["hosts"]:
            inventory.groups[name].add_host(inventory.hosts[host])


def news(now: Message, before: Message) -> Message:
    return {key: item for key, item in now.items() if key not in before or before[key] != item}


def additions(inventory: Any, earlier: Message) -> Message:
    """List an inventory, with only those variables that are not in an earlier listing."""
    known = earlier["_meta"]["hostvars"]
    listing: Message = {"_meta": {"hostvars": {name: news(host.vars, known.get(name, {})) for name, host in inventory.hosts.items()}}}
    for name, group in inventory.groups.items():
        group_vars = {**group.vars, **({PRIORITY: group.priority} if group.priority != 1 else {})}
        listing[name] = {
            "hosts": [host.name for host in group.hosts],
            "children": [child.name for child in group.child_groups],
            "vars": news(group_vars, earlier.get(name, {}).get("vars", {})),
        }
    return listing


def parse(_: Call, message: Message) -> Any:
    name, path = message["name"], message["path"]
    plugin = world.load("inventory", name)
    if not plugin.verify_file(path):
        raise ValueError(f"inventory source '{path}' could not be verified by inventory plugin '{name}'")
    inventory = member("ansible.inventory.data.InventoryData")()
    fill(inventory, message["earlier"])
    inventory.current_source, inventory.processed_sources = path, message["sources"]
    outcome: Message = {}
    try:
        plugin.parse(inventory, world.data_loader(message["base_dir"]), path, cache=message["cache"])
        if getattr(plugin, "_cache", None) is not None:
            plugin.update_cache_if_changed()
    except Exception as error:  # as in Ansible, what it has added so far stays
        outcome["error"] = errors.text(error)
    outcome["listing"] = Encoder(keep_trust=True).encode(additions(inventory, message["earlier"]))
    return outcome


def stage_of(plugin: Any) -> str:
    """Return the last stage at which a vars plugin runs."""
    try:
        stage = plugin.get_option("stage")
    except (AttributeError, KeyError):
        stage = None
    stage = stage or {"start": "inventory"}.get(module("ansible.constants").RUN_VARS_PLUGINS)
    return "inventory" if stage == "inventory" else "task"


def whole_inventory(call: Call, generation: int) -> Any:
    with fetching:
        if generation not in latest:
            latest.clear()
            inventory = member("ansible.inventory.data.InventoryData")()
            fill(inventory, ask(call, "inventory"))
            latest[generation] = inventory
        return latest[generation]


def make_entity(call: Call, message: Message, name: str) -> Any:
    """Return a host or a group. Most plugins read only its name, so the inventory is fetched when one reads more."""
    kind = member("ansible.inventory.host.Host" if message["is_host"] else "ansible.inventory.group.Group")

    def look_up(_: Any, attribute: str) -> Any:
        inventory = whole_inventory(call, message["generation"])
        known = inventory.hosts if message["is_host"] else inventory.groups
        return getattr(known.get(name) or kind(name), attribute)

    entity: Any = object.__new__(type(kind.__name__, (kind,), {"__getattr__": look_up}))
    entity.name = name
    return entity


def vars_plugins(message: Message) -> List[Any]:
    """Return them in Ansible's order: the project's that need no enabling, then the enabled. host_group_vars is None."""
    ordered: Message = {}
    with world.loading:
        for name in sorted(message["own"]):
            plugin = world.loader("vars").get(name)
            if plugin is not None and not getattr(plugin, "REQUIRES_ENABLED", getattr(plugin, "REQUIRES_WHITELIST", False)):
                ordered[name] = plugin
        for name in filter(None, message["enabled"]):
            if name not in ordered:
                ordered[name] = None if name in ("host_group_vars", "ansible.builtin.host_group_vars") else world.load("vars", name)
    return list(ordered.values())


def variables(call: Call, message: Message) -> Any:
    entities = [make_entity(call, message, name) for name in message["names"]]
    found: Message = {"before": {}, "after": {}}
    place = "before"
    for plugin in vars_plugins(message):
        if plugin is None:
            place = "after"
        elif stage_of(plugin) == message["stage"]:
            more = plugin.get_vars(world.data_loader(message["base_dir"]), message["base_dir"], entities)
            found[place] = member("ansible.utils.vars.combine_vars")(found[place], more or {})
    return Encoder(keep_trust=True).encode(found)
