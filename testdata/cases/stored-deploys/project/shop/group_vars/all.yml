ansible_connection: local
out: /tmp/fixpoint-stored-deploys/hosts
