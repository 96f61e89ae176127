# For nfpm. packaging/dist sets the variables, and runs it in the folder that it has filled.
name: fixpoint-ansible-links
arch: all
version: ${RELEASE}
version_schema: none
release: "1"
section: admin
priority: optional
maintainer: ${MAINTAINER}
license: Apache-2.0
description: |-
  Let fixpoint answer to the names of Ansible's programs
  Links named ansible, ansible-playbook, ansible-vault and so on, for scripts
  and tools that call them.
depends: [fixpoint]
# These own the same paths. It does not provide them, since their dependants may import Ansible's Python.
conflicts: [ansible, ansible-base, ansible-core]
rpm: {buildhost: localhost}
# zsh and fish bring completions for these names themselves.
contents:
  - {src: links/bin/*, dst: /usr/bin/}
  - {src: links/share/man/man1/*, dst: /usr/share/man/man1/}
  - {src: links/share/bash-completion/completions/*, dst: /usr/share/bash-completion/completions/}
