beside: playbook
