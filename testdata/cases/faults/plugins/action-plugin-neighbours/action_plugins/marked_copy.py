from ansible.plugins.action.copy import ActionModule as Copy


class ActionModule(Copy):
    def run(self, tmp=None, task_vars=None):
        self._task.args["content"] = "# managed\n" + self._task.args["content"]
        return super().run(tmp, task_vars)
