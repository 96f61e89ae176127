import os
import time

from ansible.errors import AnsibleActionSkip, AnsibleConnectionFailure
from ansible.plugins.action import ActionBase


class ActionModule(ActionBase):
    calls = []

    def run(self, tmp=None, task_vars=None):
        super().run(tmp, task_vars)
        do = self._task.args["do"]
        if do == "raise":
            raise KeyError("lost")
        if do == "skip":
            raise AnsibleActionSkip("not today")
        if do == "lose":
            raise AnsibleConnectionFailure("gone")
        if do == "sleep":
            time.sleep(60)
        if do == "render":
            return {"text": self._templar.template(self._task.args["text"])}
        if do == "judge":
            return {"holds": self._templar.evaluate_conditional(self._task.args["that"])}
        self.calls.append(do)
        seen = os.environ.get("PROBED")
        os.environ["PROBED"] = "yes"
        return {"calls": len(self.calls), "seen": seen}
