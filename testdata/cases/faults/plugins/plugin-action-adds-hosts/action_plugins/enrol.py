from ansible.plugins.action.add_host import ActionModule as AddHost


class ActionModule(AddHost):
    def run(self, tmp=None, task_vars=None):
        self._task.args["seen"] = [isinstance(task_vars, dict), self._task.get_play().hosts, self._task.get_play().vars["colour"]]
        return super().run(tmp, task_vars)
