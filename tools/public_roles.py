"""The public roles of testdata/cases/public-roles.jsonl, which `foresight` scores and `race` times."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

LIST = Path(__file__).resolve().parent.parent / "testdata/cases/public-roles.jsonl"


@dataclass
class Role:
    name: str
    repo: str
    commit: str
    stock: list[str]  # the packages that it installs
    vars: dict[str, object]

    def playbook(self, folder: Path) -> str:
        """Return a playbook that applies the role, which is cloned into the folder unless it is there."""
        source = folder / self.name
        if not source.exists():
            subprocess.run(["git", "clone", "-q", f"https://github.com/{self.repo}", source], check=True)
            subprocess.run(["git", "-C", source, "checkout", "-q", self.commit], check=True)
        use = json.dumps({"role": str(source), "vars": self.vars})
        return f"- hosts: all\n  become: true\n  roles:\n    - {use}\n"


def public_roles() -> dict[str, Role]:
    roles = [Role(**json.loads(line)) for line in LIST.read_text().splitlines()]
    return {role.name: role for role in roles}
