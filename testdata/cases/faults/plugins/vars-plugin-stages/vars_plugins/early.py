import os

from ansible.inventory.group import Group
from ansible.plugins.vars import BaseVarsPlugin

DOCUMENTATION = """
name: early
short_description: Say which folder was last asked about
description: Say which folder was last asked about.
options:
  stage: {description: When it runs., default: inventory}
"""


class VarsModule(BaseVarsPlugin):
    def get_vars(self, loader, path, entities, cache=True):
        if not any(isinstance(entity, Group) and entity.name == "all" for entity in entities):
            return {}
        return {"early": os.path.basename(path) == "inventory", "contested": "plugin"}
