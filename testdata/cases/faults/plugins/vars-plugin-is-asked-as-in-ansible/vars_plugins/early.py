import pathlib

from ansible.inventory.group import Group
from ansible.plugins.vars import BaseVarsPlugin


class VarsModule(BaseVarsPlugin):
    def get_vars(self, loader, path, entities, cache=True):
        names = [entity.name for entity in entities]
        if isinstance(entities[0], Group) and names != ["all"]:
            return {"asked_about": names, "with_early": "plugin", "among_plugins": "early", "own_or_enabled": "own"}
        note = pathlib.Path(path, "note")
        return {"note": note.read_text()} if note.exists() else {}
