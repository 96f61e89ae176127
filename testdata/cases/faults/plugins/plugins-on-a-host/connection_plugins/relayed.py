from ansible.plugins.connection import ssh

DOCUMENTATION = ssh.DOCUMENTATION.replace("name: ssh", "name: relayed", 1)


class Connection(ssh.Connection):
    pass
