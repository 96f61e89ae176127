#!/bin/sh
# Makes a repository with two groups, an environment, and a module of two streams.
set -e
apt-get install -y -qq --no-install-recommends dnf rpm createrepo-c >/dev/null
rm -rf /srv/rpms
mkdir -p /srv/rpms /etc/yum.repos.d
cd /srv/rpms
build() {
  printf 'Name: %s\nVersion: %s\nRelease: 1\nSummary: x\nLicense: MIT\nBuildArch: noarch\n%s\n%%description\nx\n%%files\n' "$1" "$2" "$3" >/tmp/p.spec
  rpmbuild --quiet -bb --define '_rpmdir /srv/rpms' /tmp/p.spec
}
build saw 1
build saw 2
build drill 1
build glue 1
build pen 1
build db 1 'ModularityLabel: db:1:1:c'
build db 2 'ModularityLabel: db:2:1:c'
cat >/tmp/comps.xml <<'END'
<?xml version="1.0" encoding="UTF-8"?>
<comps>
  <group><id>tools</id><name>Hand Tools</name><description>x</description><uservisible>true</uservisible><packagelist>
    <packagereq type="mandatory">saw</packagereq><packagereq type="default">drill</packagereq><packagereq type="optional">glue</packagereq>
  </packagelist></group>
  <group><id>office</id><name>Office</name><description>x</description><uservisible>true</uservisible><packagelist>
    <packagereq type="mandatory">pen</packagereq>
  </packagelist></group>
  <environment><id>shop</id><name>Work Shop</name><description>x</description>
    <grouplist><groupid>tools</groupid></grouplist><optionlist><groupid>office</groupid></optionlist>
  </environment>
</comps>
END
for stream in 1 2; do
  cat <<END
---
document: modulemd
version: 2
data:
  name: db
  stream: "$stream"
  version: 1
  context: c
  arch: noarch
  summary: x
  description: x
  license: {module: [MIT]}
  profiles: {server: {rpms: [db]}, empty: {rpms: []}}
  artifacts: {rpms: ["db-0:$stream-1.noarch"]}
...
END
done >/tmp/modules.yaml
cat >>/tmp/modules.yaml <<'END'
---
document: modulemd-defaults
version: 1
data: {module: db, profiles: {"1": [server], "2": [server]}}
...
END
createrepo_c --quiet --groupfile /tmp/comps.xml .
modifyrepo_c --mdtype=modules /tmp/modules.yaml repodata
printf '[local]\nname=Local\nbaseurl=file:///srv/rpms\ngpgcheck=0\n' >/etc/yum.repos.d/local.repo
printf '[main]\nmodule_platform_id=platform:el9\n' >/etc/dnf/dnf.conf
