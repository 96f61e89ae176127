# setup asks ethtool about each interface, and describes the Python that modules run in.
- hosts: all
  gather_facts: false
  become: true
  tasks:
    - shell: apt-get install -y -qq ethtool >/dev/null 2>&1; cp /usr/bin/python3 /usr/bin/own-python
    - setup: {gather_subset: ["!all", "!min", network, python]}
      vars: {ansible_python_interpreter: /usr/bin/own-python}
    - debug:
        msg:
          - "{{ ansible_facts.lo.features.scatter_gather }}, {{ ansible_facts.lo.features.loopback }}"
          - "{{ ansible_facts.lo.hw_timestamp_filters }}"
          - "{{ ansible_facts.lo.phc_index is defined }}"
          - "{{ ansible_facts.python.executable }}"
