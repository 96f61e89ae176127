- hosts: all
  fact_path: "{{ playbook_dir }}/facts"
  gather_subset: ["!all", "!min", local]
  tasks:
    - debug:
        msg: "{{ ansible_local.good | string }}"
    - name: A file that cannot be read gives a message in place of its facts
      debug:
        msg: "{{ ansible_local.twice is string }} {{ ansible_local.percent is string }}"
    - debug:
        msg: "{{ query('ini', '.*', section='app', file='facts/good.fact', re=true) }}"
    - debug:
        msg: "{{ lookup('ini', 'share', section='app', file='facts/percent.fact', interpolation=false) }}"
    - debug:
        msg: "{{ lookup('ini', 'a', section='DEFAULT', file='facts/percent.fact', default='none') }}"
    - debug:
        msg: "{{ lookup('ini', 'share', section='app', file='facts/percent.fact') }}"
      ignore_errors: true
