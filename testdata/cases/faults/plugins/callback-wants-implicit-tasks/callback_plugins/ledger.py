from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):
    CALLBACK_VERSION, CALLBACK_TYPE, CALLBACK_NAME = 2.0, "notification", "ledger"
    lines = []

    def __init__(self):
        super().__init__()
        self.wants_implicit_tasks = True

    def v2_playbook_on_task_start(self, task, is_conditional):
        self.lines.append(f"{task.get_name()} {task.action} {task.args.get('_raw_params')} {task.implicit} {task.tags}")

    def v2_playbook_on_notify(self, handler, host):
        self.lines.append(f"notify {host}")

    def v2_runner_on_ok(self, result):
        self.lines += [f"warning {warning.event.msg}" for warning in result.warnings]
        self.lines += [f"deprecation {d.event.msg} {d.version} {d.date} {d.deprecator.resolved_name}" for d in result.deprecations]
        self.lines += [f"{key} {result.result[key]}" for key in ("warnings", "deprecations") if key in result.result]

    v2_runner_item_on_ok = v2_runner_on_ok

    def v2_playbook_on_stats(self, stats):
        with open("ledger.txt", "w") as ledger:
            ledger.write("\n".join(self.lines))
