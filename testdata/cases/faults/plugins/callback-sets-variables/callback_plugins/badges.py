import os

from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):
    CALLBACK_VERSION, CALLBACK_NAME = 2.0, "badges"

    def v2_playbook_on_play_start(self, play):
        manager = play.get_variable_manager()
        for host in manager._inventory.list_hosts(play.hosts[0]):
            host.vars["badge"] = host.name + "-" + manager.get_vars(play=play, host=host)["stage"]
        play.vars["banner"] = "hello"
        os.environ["GREETER"] = "badges"
