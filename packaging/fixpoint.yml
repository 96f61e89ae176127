# For nfpm. packaging/dist sets the variables, and runs it in the folder that it has filled.
name: fixpoint
arch: ${ARCH}
version: ${RELEASE}
version_schema: none
release: "1"
section: admin
priority: optional
maintainer: ${MAINTAINER}
license: Apache-2.0
description: |-
  Run Ansible projects unchanged, and faster
  fixpoint runs playbooks, says beforehand what a run will do, proves that a
  second run does nothing, configures network devices, and releases in waves.
suggests: [git, python3, rsync]
rpm: {buildhost: localhost}
contents:
  - {src: fixpoint/bin/fixpoint, dst: /usr/bin/fixpoint}
  - {src: fixpoint/share/doc/fixpoint, dst: /usr/share/doc/fixpoint, type: tree}
  - {src: fixpoint/share/doc/fixpoint/LICENSE, dst: /usr/share/doc/fixpoint/copyright, packager: deb}
  - {src: fixpoint/lib/systemd/system/fixpoint-server.service, dst: /usr/lib/systemd/system/fixpoint-server.service}
  - {src: fixpoint/share/man/man1/*, dst: /usr/share/man/man1/}
  - {src: fixpoint/share/bash-completion/completions/*, dst: /usr/share/bash-completion/completions/}
  - {src: fixpoint/share/fish/vendor_completions.d/*, dst: /usr/share/fish/vendor_completions.d/}
  - {src: fixpoint/share/zsh/site-functions/*, dst: /usr/share/zsh/vendor-completions/, packager: deb}
  - {src: fixpoint/share/zsh/site-functions/*, dst: /usr/share/zsh/site-functions/, packager: rpm}
