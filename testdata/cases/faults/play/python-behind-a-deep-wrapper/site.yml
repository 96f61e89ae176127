# A wrapper of Python decides the user, umask, limits and folder of every module.
- hosts: all
  gather_facts: false
  tasks:
    - copy: {dest: "~/{{ item.key }}", content: "#!/bin/sh\n{{ item.value }} /usr/bin/python3 \"$@\"\n", mode: "755"}
      with_dict: {elevated: exec sudo, strict: umask 077; ulimit -n 512; cd /var; unset LOGNAME; exec, sourcing: . /tmp/stage; exec}
    - {copy: {dest: ~/resource.py, content: raise SystemExit}, name: Nothing is imported from the working folder}
    - vars: {ansible_python_interpreter: /home/deploy/elevated, ansible_pipelining: true}
      block:
        - {shell: echo $(id -un) $HOME, register: root}
        - {file: {path: ~/made, state: directory}, register: made}
        - {who: , register: who}
    - vars: {ansible_python_interpreter: /home/deploy/strict}
      block:
        - {copy: {content: x, dest: /tmp/private}, register: private}
        - {shell: "echo $(ulimit -n) $PWD ${LOGNAME-none} $OWN", environment: {OWN: own}, register: strict}
    - copy: {content: export STAGE=one, dest: /tmp/stage}
    - shell: echo $STAGE; echo export STAGE=other >/tmp/stage
      vars: {ansible_python_interpreter: /home/deploy/sourcing}
      loop: [1, 2]
      register: stages
    - debug: {msg: "{{ root.stdout }} {{ made.path }} {{ who.uid }} {{ private.mode }} {{ strict.stdout }} {{ stages.results | map(attribute='stdout') }}"}
