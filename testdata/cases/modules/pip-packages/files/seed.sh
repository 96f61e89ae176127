#!/bin/sh
# Two versions of an empty wheel.
set -e
apt-get install -y -qq --no-install-recommends python3-venv python3-packaging >/dev/null 2>&1
mkdir /srv/wheels && cd /srv/wheels
for v in 1.0 2.0; do
	d=demo_lib-$v.dist-info
	mkdir $d && : >$d/RECORD
	printf 'Metadata-Version: 2.1\nName: demo-lib\nVersion: %s\n' $v >$d/METADATA
	printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n' >$d/WHEEL
	python3 -m zipfile -c demo_lib-$v-py3-none-any.whl $d
done
echo demo-lib >/srv/requirements.txt
