- hosts: all
  gather_facts: false
  tasks:
    - ansible.netcommon.netconf_get: {source: running}
    - ansible.netcommon.netconf_config:
        content: <config xmlns="urn:ietf:params:xml:ns:netconf:base:1.0"><system xmlns="urn:example"><hostname>r2</hostname></system></config>
