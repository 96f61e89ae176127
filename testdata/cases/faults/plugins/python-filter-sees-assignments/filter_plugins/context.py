from jinja2 import pass_context


@pass_context
def from_context(context, name):
    return context.get(name, "missing")


class FilterModule:
    def filters(self):
        return {"from_context": from_context}
