from ansible.plugins.action.copy import ActionModule as Copy


class ActionModule(Copy):
    def _execute_module(self, *args, **keywords):
        return {**super()._execute_module(*args, **keywords), "seen": True}
