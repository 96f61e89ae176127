- hosts: localhost
  gather_facts: false
  tasks:
    - file: {path: "./{{ index }}", state: touch, modification_time: "202007010000.00"}
      environment: {TZ: "{{ item }}"}
      loop: [Asia/Tokyo, ":America/New_York", "CET-1CEST,M3.5.0,M10.5.0/3", "XYZ+3", "", nowhere]
      loop_control: {index_var: index}
    - command: stat -c %Y 0 1 2 3 4 5
      register: times
    - debug: {var: times.stdout_lines}
    - setup: {gather_subset: ["!all", "!min", date_time]}
      environment: {TZ: XYZ+3}
    - debug: {var: ansible_facts.date_time.tz_offset}
