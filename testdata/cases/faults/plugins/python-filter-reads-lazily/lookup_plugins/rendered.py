from ansible.plugins.loader import lookup_loader
from ansible.plugins.lookup import LookupBase


class LookupModule(LookupBase):
    def run(self, terms, variables=None, **_):
        items = lookup_loader.get("items", loader=self._loader, templar=self._templar)
        return items.run([[self._templar.template(variables[name])] for name in terms], variables)
