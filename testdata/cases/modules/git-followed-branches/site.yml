# A fetch brings the branches that the clone follows, whatever single_branch says by then.
- hosts: all
  gather_facts: false
  vars:
    ansible_pipelining: true
  tasks:
    - apt: {name: git}
      become: true
    - shell: |
        git init -qb main /tmp/origin; cd /tmp/origin
        git -c user.name=lab -c user.email=lab@example.org commit -q --allow-empty -m first
        git branch old; git update-ref refs/changes/1 HEAD
    - git: {repo: /tmp/origin, dest: "/tmp/clones/{{ item.dest }}", single_branch: "{{ item.single }}"}
      loop:
        - {dest: single, single: true}
        - {dest: single-at-commit, single: true}
        - {dest: full, single: false}
        - {dest: full-with-refspec, single: false}
    - git: {repo: /tmp/origin, dest: /tmp/clones/shallow, depth: 1}
    - shell: |
        cd /tmp/origin
        git -c user.name=lab -c user.email=lab@example.org commit -q --allow-empty -m second
        git branch new; git tag v2; git rev-parse HEAD
      register: second
    - git:
        repo: /tmp/origin
        dest: "/tmp/clones/{{ item.1.dest }}"
        version: "{{ second.stdout if 'commit' in item.1 else item.1.version | default(omit) }}"
        single_branch: "{{ item.1.single | default(omit) }}"
        refspec: "{{ item.1.refspec | default(omit) }}"
      loop: "{{ ['first', 'again'] | product(updates) }}"
      vars:
        updates:
          - {dest: single}
          - {dest: single-at-commit, commit: true}
          - {dest: shallow, version: main}
          - {dest: full, single: true}
          - {dest: full-with-refspec, refspec: refs/changes/1, version: v2}
    - shell: for clone in /tmp/clones/*; do git -C $clone for-each-ref --format="$clone %(refname) %(subject)"; done
      register: refs
    - debug: {var: refs.stdout_lines}
