from ansible.plugins.action.template import ActionModule as Template


class ActionModule(Template):
    def run(self, tmp=None, task_vars=None):
        return super().run(tmp, {**task_vars, "base": self._task.args.pop("base")})
