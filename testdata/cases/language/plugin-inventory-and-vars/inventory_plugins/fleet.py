from ansible.plugins.inventory import BaseInventoryPlugin, Constructable

DOCUMENTATION = """
name: fleet
short_description: Numbered hosts
extends_documentation_fragment: constructed
options:
  plugin: {description: Its name.}
  size: {description: How many., type: int}
"""


class InventoryModule(BaseInventoryPlugin, Constructable):
    NAME = "fleet"

    def parse(self, inventory, loader, path, cache=True):
        super().parse(inventory, loader, path, cache)
        self._read_config_data(path)
        for number in range(self.get_option("size")):
            host = inventory.add_host(f"node{number}")
            facts = {"ansible_connection": "local", "zone": "ab"[number], "label": "{{ 1 + 1 }}"}
            for name, value in facts.items():
                inventory.set_variable(host, name, value)
            self._add_host_to_keyed_groups(self.get_option("keyed_groups"), facts, host)
