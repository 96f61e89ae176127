from ansible.plugins.callback.default import CallbackModule as Default

DOCUMENTATION = """
name: shouting
type: stdout
short_description: The default output, with plays in capitals
description: The default output, with plays in capitals.
extends_documentation_fragment: [default_callback, result_format_callback]
"""


class CallbackModule(Default):
    CALLBACK_VERSION, CALLBACK_TYPE, CALLBACK_NAME = 2.0, "stdout", "shouting"

    def v2_playbook_on_play_start(self, play):
        play.name = play.name.upper()
        super().v2_playbook_on_play_start(play)
