"""Runs Ansible's plugins for fixpoint's controller. The one argument is the process's role."""

import sys

from fixpoint_plugins import serve

serve.main(sys.argv[1])
