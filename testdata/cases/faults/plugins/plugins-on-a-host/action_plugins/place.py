import os
import time

from ansible.plugins.action import ActionBase


class ActionModule(ActionBase):
    TRANSFERS_FILES = True

    def run(self, tmp=None, task_vars=None):
        super().run(tmp, task_vars)
        how, dest = self._task.args["how"], self._task.args["dest"]
        if how == "module":
            sent = self._transfer_data(self._connection._shell.tmpdir + "source", "placed\n")
            self._fixup_perms2((self._connection._shell.tmpdir, sent))
            return self._execute_module("copy", {"src": sent, "dest": dest}, task_vars=task_vars)
        if how == "command":
            self._low_level_execute_command(f"date +%N >{dest}")
        elif how == "controller":
            with open(dest, "w") as file:
                file.write("placed\n")
        elif how == "crash":
            os._exit(3)
        elif how == "hang":
            with open(dest, "w") as file:
                file.write(str(os.getpid()))
            time.sleep(600)
        return {"changed": False}
