- hosts: all
  gather_facts: false
  vars: {ansible_httpapi_restconf_root: /restconf}
  tasks:
    - ansible.netcommon.restconf_get: {path: /data/example:system}
    - ansible.netcommon.restconf_config: {path: /data/example:system, method: put, content: '{"example:system": {"hostname": "r2"}}'}
