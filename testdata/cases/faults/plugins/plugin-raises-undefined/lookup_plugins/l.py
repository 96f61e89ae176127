from ansible.errors import AnsibleUndefinedVariable
from ansible.plugins.lookup import LookupBase
class LookupModule(LookupBase):
    def run(self, terms, variables=None, **kw):
        if terms: return [self._templar.template(variables["d"])]
        raise AnsibleUndefinedVariable("nope")
