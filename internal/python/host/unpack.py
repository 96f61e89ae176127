"""Runs a module on a host that has no agent. Its input is a length, then a zip of the module's tree.

The zip's comment is what stands in the task for the folder of the files that came with it.
"""

import io
import json
import os
import subprocess
import sys
import tempfile
import zipfile

archive = zipfile.ZipFile(io.BytesIO(sys.stdin.buffer.read(int(sys.stdin.buffer.readline()))))
with tempfile.TemporaryDirectory(prefix="fixpoint-") as tree:
    archive.extractall(tree)
    worker, task, staged = (os.path.join(tree, name) for name in ("fixpoint_worker.py", "task", "staged"))
    os.makedirs(staged, exist_ok=True)
    with open(task, "wb") as target:
        target.write(archive.read("task").replace(archive.comment, json.dumps(staged)[1:-1].encode()))
    status = subprocess.call([sys.executable, worker, "once", task], stdin=subprocess.DEVNULL)
sys.exit(status)
