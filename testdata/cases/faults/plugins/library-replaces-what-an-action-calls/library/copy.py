#!/usr/bin/python
import json
import sys

from ansible.module_utils.basic import _load_params

given = {name: item for name, item in _load_params().items() if not name.startswith("_ansible")}
content = open(given["src"]).read() if "src" in given else None
print(json.dumps({"changed": True, "own": True, "options": sorted(given), "content": content}))
sys.exit(0)
