from ansible.plugins.become import BecomeBase

DOCUMENTATION = """
name: asking
short_description: sudo, with a prompt of its own
description: sudo, with a prompt of its own.
options:
  become_user: {description: The user., default: root, keyword: [{name: become_user}]}
  become_pass: {description: The password., vars: [{name: ansible_become_password}]}
"""


class BecomeModule(BecomeBase):
    name = "asking"

    def build_become_command(self, cmd, shell):
        super().build_become_command(cmd, shell)
        self.prompt = "the word, please?"
        return f"sudo -S -p '{self.prompt}' -u {self.get_option('become_user')} {self._build_success_command(cmd, shell)}"
