"""A trial is one generated host state and one generated call of a module."""

import random
import shlex
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

DIR = "/srv/t"  # emptied before each trial, and listed whole after it


@dataclass
class Trial:
    module: str
    seed: int
    args: dict[str, Any] = field(default_factory=dict)
    keywords: dict[str, Any] = field(default_factory=dict)
    setup: list[str] = field(default_factory=list)  # shell lines, run as root in DIR
    probes: list[str] = field(default_factory=list)  # shell lines whose output is part of the resulting state
    project_files: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.random = random.Random(f"{self.module}/{self.seed}")
        self.name = f"{self.module}_{self.seed}"
        self.check = self.chance(0.25)
        self.diff = self.chance(0.5)
        self.runs = self.pick(1, 1, 2)
        self.setgid = random.Random(f"{self.name}/setgid").random() < 0.15  # the folders hand down their group

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, *choices: Any) -> Any:
        return self.random.choice(choices)

    def some(self, *choices: Any, most: int = 3) -> list[Any]:
        return self.random.sample(choices, self.random.randint(1, min(most, len(choices))))

    def give(self, **options: list[Any]) -> None:
        """Set each option to one of its values."""
        for name, values in options.items():
            self.args[name] = self.pick(*values)

    def maybe(self, probability: float, **options: list[Any]) -> None:
        """Set each option, or leave it out."""
        for name, values in options.items():
            if self.chance(probability):
                self.args[name] = self.pick(*values)

    def flags(self, probability: float, *names: str) -> None:
        self.maybe(probability, **{name: [True, False] for name in names})

    def attributes(self, probability: float = 0.2) -> None:
        modes = ["0644", "0600", "755", 0o640, "u+x", "go-rwx", "u=rwX,g=rX,o=", "g+s", "a=r", "1777", "g=u"]
        self.maybe(probability, mode=modes, owner=["root", "deploy", "1001"], group=["root", "adm", "1001"])

    def unprivileged(self) -> None:
        """Now and then, run the module as an ordinary user who owns DIR."""
        if self.chance(0.12):
            self.keywords |= {"become": True, "become_user": "deploy"}
            self.sh(f"chown -Rh deploy: {DIR}")

    def sh(self, *lines: str) -> None:
        self.setup.extend(lines)

    def write(self, path: str, content: str) -> None:
        self.sh(f"printf %s {shlex.quote(content)} >{shlex.quote(path)}")

    def text(self, *lines: str, most: int = 6) -> str:
        """Return some of the lines, now and then with CRLF or without the last line end."""
        chosen = self.random.choices(lines, k=self.random.randint(0, most))
        text = "".join(line + "\n" for line in chosen)
        if self.chance(0.08):
            text = text.replace("\n", "\r\n")
        return text.rstrip("\r\n") if self.chance(0.12) else text

    def entry(self, name: str, content: str, *kinds: str) -> str:
        """Put one of these kinds of thing at a name in DIR, and return its path."""
        kind = self.pick(*kinds)
        if kind in ("file", "hard"):
            self.write(name, content)
            self.sh(f"chmod {self.pick('644', '644', '600', '755', '664')} {name}")
            self.sh(f"chown {self.pick('root:root', 'root:root', 'alice:adm')} {name}")
        if kind == "hard":
            self.sh(f"ln {name} {name}.twin")
        elif kind == "link":
            self.write(f"{name}.target", content)
            self.sh(f"ln -s {DIR}/{name}.target {name}")
            if self.chance(0.5):
                self.sh(f"chmod 640 {name}.target; chown alice:adm {name}.target")
        elif kind == "dangling":
            self.sh(f"ln -s nowhere {name}")
        elif kind == "empty folder":
            self.sh(f"mkdir {name}")
        elif kind == "folder":
            self.sh(f"mkdir -p {name}/sub", f"echo one >{name}/one", f"echo two >{name}/sub/two", f"ln -s one {name}/link")
        elif kind == "folder link":
            self.sh(f"mkdir {name}.target", f"ln -s {name}.target {name}")
        return f"{DIR}/{name}"

    def project_file(self, name: str, content: str) -> str:
        """Add a file to the playbook's project, and return its path there."""
        path = f"{self.name}/{name}"
        self.project_files[path] = content
        return path


@dataclass
class Generator:
    generate: Callable[[Trial], None]
    packages: str  # that the hosts need
    prepare: str  # a script that runs once on each host


GENERATORS: dict[str, Generator] = {}


def generator(*modules: str, packages: str = "", prepare: str = "") -> Callable[[Callable[[Trial], None]], Callable[[Trial], None]]:
    def register(generate: Callable[[Trial], None]) -> Callable[[Trial], None]:
        for module in modules:
            GENERATORS[module] = Generator(generate, packages, prepare)
        return generate

    return register
