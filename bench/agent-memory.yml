# Run after a workload. The agent itself reads the file, so /proc/self is the agent.
- name: Read the agent's memory
  hosts: all
  become: true
  gather_facts: false
  tasks:
    - ansible.builtin.slurp: {src: /proc/self/status}
      register: status
    - ansible.builtin.debug:
        msg: agent={{ status.content | b64decode | regex_findall('VmRSS:\s*(\d+)') | first }}
