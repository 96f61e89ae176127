#!/usr/bin/python
from ansible.module_utils.basic import AnsibleModule

module = AnsibleModule(argument_spec={"path": {"type": "path"}, "text": {}, "extra": {"type": "dict", "default": {}}})
with open(module.params["path"], "a") as log:
    log.write(module.params["text"] + " ")
module.exit_json(changed=True, **module.params["extra"])
