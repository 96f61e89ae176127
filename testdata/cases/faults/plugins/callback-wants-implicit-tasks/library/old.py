#!/usr/bin/python
from ansible.module_utils.basic import AnsibleModule

module = AnsibleModule(argument_spec={})
module.deprecate("old ways", version="9.0", collection_name="acme.site")
module.warn("take care")
module.exit_json()
