#!/bin/sh
echo '{"all": {"children": ["named"]}, "named": ["of_named"], "other": ["of_script"], "_meta": {"hostvars": {}}}'
