"""Runs a module on a host that has no agent. Its input is a length, then a zip of the module's tree."""

import io
import os
import subprocess
import sys
import tempfile
import zipfile

archive = sys.stdin.buffer.read(int(sys.stdin.buffer.readline()))
with tempfile.TemporaryDirectory(prefix="fixpoint-") as tree:
    zipfile.ZipFile(io.BytesIO(archive)).extractall(tree)
    worker, task = os.path.join(tree, "fixpoint_worker.py"), os.path.join(tree, "task")
    status = subprocess.call([sys.executable, worker, "once", task], stdin=subprocess.DEVNULL)
sys.exit(status)
