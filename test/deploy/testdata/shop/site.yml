- name: Release the shop
  hosts: webservers
  gather_subset: [network]
  roles: [app]

- name: Balance it
  hosts: balancers
  gather_facts: false
  roles: [balancer]
