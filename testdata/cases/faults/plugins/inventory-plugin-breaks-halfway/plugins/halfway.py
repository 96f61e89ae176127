from ansible.plugins.inventory import BaseInventoryPlugin


class InventoryModule(BaseInventoryPlugin):
    NAME = "halfway"

    def parse(self, inventory, loader, path, cache=True):
        inventory.add_group("web")
        inventory.add_host("second", "web")
        inventory.set_variable("second", "ansible_connection", "local")
        raise ValueError("the next page is missing")
