#!/bin/sh
# A local repository of empty packages.
set -e
apt-get install -y -qq --no-install-recommends dnf rpm createrepo-c >/dev/null 2>&1
mkdir -p /srv/rpms /etc/yum.repos.d /etc/dnf/vars
echo 9 >/etc/dnf/vars/releasever
build() {
	printf 'Name: %s\nVersion: %s\nRelease: 1\nSummary: demo\nLicense: MIT\nBuildArch: noarch\n%s\n%%description\ndemo\n%%files\n' "$@" >/tmp/p.spec
	rpmbuild --quiet -bb --define '_rpmdir /srv/rpms' /tmp/p.spec
}
build app 1.0 'Requires: lib'
build app 1.10 'Requires: lib'
build lib 1.0 ''
build tool 2.0 'Provides: virtual-tool'
createrepo_c --quiet /srv/rpms
printf '# kept by hand\n[other]\nname=Other\nenabled=0\nbaseurl=file:///srv/a\n  file:///srv/b\n' >/etc/yum.repos.d/local.repo
