- hosts: all
  gather_facts: false
  tasks:
    - cisco.ios.ios_user: {name: ann, nopassword: true}
    - cisco.ios.ios_ntp_global: {state: replaced, config: {servers: [{server: 192.0.2.2}]}}
    - cisco.ios.ios_l2_interfaces: {config: [{name: GigabitEthernet0/1, spanning_tree: {guard: {root: true}}}]}
    - cisco.ios.ios_facts: {gather_subset: min, gather_network_resources: [ntp_global]}
