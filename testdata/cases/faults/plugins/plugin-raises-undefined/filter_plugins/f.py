from ansible.errors import AnsibleUndefinedVariable
def boom(x): raise AnsibleUndefinedVariable("nope")
def jboom(x):
    import jinja2
    raise jinja2.UndefinedError("nope")
def member(x): return x["a"].upper()
class FilterModule:
    def filters(self): return {"boom": boom, "member": member, "jboom": jboom}
