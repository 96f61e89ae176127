- hosts: all
  gather_facts: false
  module_defaults:
    pip: {virtualenv: /tmp/venv, virtualenv_command: python3 -m venv}
  environment: {PIP_NO_INDEX: "1", PIP_FIND_LINKS: /tmp/wheels}
  tasks:
    - apt: {name: [python3-venv, python3-packaging]}
      become: true
    - name: Make wheels, and a project that builds itself
      shell: |
        mkdir -p /tmp/wheels ~/project; cd /tmp/wheels
        for name in one-1.0 two-1.0 four-1.0 three-1.0+cpu own-1.0; do
          info=$name.dist-info; mkdir $info
          printf 'Metadata-Version: 2.1\nName: %s\nVersion: %s\n' ${name%-*} ${name#*-} >$info/METADATA
          printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n' >$info/WHEEL
          printf '%s,,\n' $info/METADATA $info/WHEEL $info/RECORD >$info/RECORD
          python3 -m zipfile -c $name-py3-none-any.whl $info; rm -r $info
        done
        cd ~/project; mv /tmp/wheels/own-* .
        printf '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n' >pyproject.toml
        printf 'import os, shutil\ndef build_wheel(to, *_, **__): return os.path.basename(shutil.copy("own-1.0-py3-none-any.whl", to))\nbuild_editable = build_wheel\n' >backend.py
    - name: A version that is none, or that goes with no plain name, is left out
      pip: {name: "{{ item[0] }}", version: "{{ item[1] }}"}
      loop: [[one, latest], [/tmp/wheels/three-1.0+cpu-py3-none-any.whl, "1.0"]]
      ignore_errors: true
    - name: Only the first name is editable, and paths are expanded
      pip: {name: [$HOME/project, two], editable: true, extra_args: --no-build-isolation}
      ignore_errors: true
    - name: What is installed again is a change
      pip: {name: "three @ file:///tmp/wheels/three-1.0+cpu-py3-none-any.whl", state: forcereinstall}
    - pip: {requirements: ""}
      ignore_errors: true
    - name: Offer a newer Python than the default
      copy: {dest: /usr/local/bin/python3.14, content: "#!/bin/sh\nexec /tmp/venv/bin/python \"$@\"\n", mode: "0755"}
      become: true
    - pip: {name: four}
      module_defaults: {pip: {}}
      vars: {ansible_python_interpreter: auto_silent}
      environment: {PYTHONPATH: /usr/lib/python3/dist-packages}
      ignore_errors: true
    - shell: ls /tmp/venv/lib/*/site-packages | grep -e -1.0
      register: installed
    - debug: {var: installed.stdout_lines}
