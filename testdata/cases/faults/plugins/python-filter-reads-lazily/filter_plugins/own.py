import ipaddress
import json

import yaml
from ansible.parsing.yaml.dumper import AnsibleDumper
from ansible.template import accept_args_markers
from jinja2 import Undefined


@accept_args_markers
def or_else(first, second):
    return second if isinstance(first, Undefined) else first


class FilterModule:
    def filters(self):
        named = {"pick": lambda mapping, key: mapping[key], "same": lambda item: item, "or_else": or_else}
        named.update(dumped=json.dumps, as_yaml=lambda item: yaml.dump(item, Dumper=AnsibleDumper), address=ipaddress.ip_address)
        named["".join(["up", "per"])] = lambda text: "mine"
        return {**named, "network": ipaddress.ip_network}
