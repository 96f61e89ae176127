from ansible.plugins.vars import BaseVarsPlugin


class VarsModule(BaseVarsPlugin):
    def get_vars(self, loader, path, entities, cache=True):
        return {"with_late": "plugin", "among_plugins": "late"} if entities[0].name == "site" else {}
