#!/usr/bin/python
import os
import sys

from ansible.module_utils.basic import AnsibleModule

AnsibleModule({}).exit_json(prefix=sys.prefix, site=os.environ.get("SITE"), sees_system="/usr/lib/python3/dist-packages" in sys.path)
