from ansible.plugins.action.group_by import ActionModule  # noqa: F401
