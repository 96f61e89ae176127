from ansible.inventory.host import Host
from ansible.plugins.vars import BaseVarsPlugin


class VarsModule(BaseVarsPlugin):
    def get_vars(self, loader, path, entities, cache=True):
        found = {}
        for entity in entities:
            if isinstance(entity, Host):
                found["place"] = f"rack{entity.vars['rack']}"
                found["within"] = sorted(group.name for group in entity.get_groups())
            else:
                found[entity.name + "_members"] = sorted(host.name for host in entity.get_hosts())
        return found
