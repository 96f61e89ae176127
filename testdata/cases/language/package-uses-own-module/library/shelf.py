#!/usr/bin/python
from ansible.module_utils.basic import AnsibleModule

module = AnsibleModule(argument_spec={"name": {}, "state": {}})
module.exit_json(changed=False, shelved=module.params["name"])
