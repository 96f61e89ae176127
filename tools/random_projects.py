"""Seeded random Ansible projects, for `differ`.

A project is a mapping from file names to data, with the run's arguments under "arguments". Each
variable's value names the layer that it is written in, so a transcript shows which layer won.
Tasks run on the controller where they can, since that is what Ansible does quickly.
"""

import random
from collections.abc import Callable
from typing import Any

Data = dict[str, Any]

HOSTS = ["h1", "h2", "h3"]
TAGS = ["red", "blue", "always", "never"]
SHOWN = [
    "{{ va | default('-') }} {{ vb | default('-') }}",
    "{{ va | default('-') }} {{ item | default('-') }}",
    "{{ ansible_play_hosts | join('+') }} {{ ansible_play_batch | join('+') }}",
    "{{ role_name | default('-') }} {{ ansible_role_names | sort | join('+') }} {{ vb | default('-') }}",
    "{{ hostvars.h1.va | default('-') }} {{ group_names | join('+') }}",
    "{{ r.changed | default('-') }} {{ r.failed | default('-') }} {{ r.skipped | default('-') }} {{ r.attempts | default('-') }}",
    "{{ ansible_failed_task.name | default('-') }} {{ ansible_check_mode }}",
]
CONDITIONS = [
    *(f"inventory_hostname == '{host}'" for host in HOSTS),
    *(f"inventory_hostname != '{host}'" for host in HOSTS),
    "'web' in group_names",
    "va is defined",
    "vb is not defined",
    "r is defined and r is changed",
    "r is not defined or r is not failed",
    "not ansible_check_mode",
    True,
    False,
]


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.files: Data = {}
        self.names = 0
        self.roles: list[str] = []
        self.handlers = ["one", "two", "topic"]

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def pick(self, *choices: Any) -> Any:
        return self.random.choice(choices)

    def name(self, kind: str) -> str:
        self.names += 1
        return f"{kind}{self.names}"

    def some(self, choices: dict[str, tuple[float, Callable[[], Any]]]) -> Data:
        """Each key with its own chance."""
        return {key: make() for key, (share, make) in choices.items() if self.chance(share)}

    def variables(self, layer: str) -> Data:
        return {self.pick("va", "vb"): self.name(layer)}

    def condition(self) -> Any:
        return self.pick(*CONDITIONS)

    def true(self) -> bool:
        return not self.chance(0.15)

    def common(self, layer: str) -> Data:
        """The keywords that every task, block, role and include may have."""
        return self.some({
            "when": (0.2, self.condition),
            "tags": (0.12, lambda: [self.pick(*TAGS)]),
            "vars": (0.15, lambda: self.variables(layer)),
            "ignore_errors": (0.07, self.true),
            "run_once": (0.06, self.true),
        })  # fmt: skip

    def inherited(self, layer: str) -> Data:
        """With those that an include can only pass on through apply."""
        return self.common(layer) | self.some({
            "any_errors_fatal": (0.05, self.true),
            "check_mode": (0.04, lambda: self.chance(0.5)),
            "delegate_to": (0.05, lambda: self.pick(*HOSTS, "localhost")),
        })  # fmt: skip

    def call(self, module: str, arguments: dict[str, str]) -> Data:
        """A module and its arguments, in one of the ways to write them."""
        pairs = " ".join(f'{key}="{text}"' for key, text in arguments.items())
        return self.pick(
            {module: arguments},
            {module: arguments},
            {"ansible.builtin." + module: arguments},
            {module: pairs},
            {module: None, "args": arguments},
            # Ansible takes the text of group_by for free-form, and then refuses it.
            {module: "{{ given }}", "vars": {"given": arguments}} if module != "group_by" else {module: pairs},
            {"action": f"{module} {pairs}"},
            {"action": {"module": module, **arguments}},
        )

    def action(self) -> Data:
        kind = self.random.choices(["debug", "set_fact", "fail", "include_vars", "group_by", "command", "raw"], [50, 12, 22, 4, 2, 2, 3])[0]
        if kind == "debug":
            return self.call("debug", {"msg": self.pick(*SHOWN)})
        if kind == "set_fact":
            return self.call("set_fact", self.variables("fact")) | self.some({"delegate_facts": (0.1, self.true)})
        if kind == "fail":
            return {"fail": None, "when": f"inventory_hostname == '{self.pick(*HOSTS)}'" if self.chance(0.8) else self.condition()}
        if kind == "include_vars":
            name = self.name("loaded") + ".yml"
            self.files["vars/" + name] = self.variables("loaded")
            return {"include_vars": name}
        if kind == "group_by":
            return self.call("group_by", {"key": "made_{{ inventory_hostname == 'h1' }}"})
        if kind == "command":
            return {"command": self.pick("true", "false")}
        # Nothing listens on this port, so the host is unreachable.
        lost = {"ansible_connection": "ssh", "ansible_host": "127.0.0.1", "ansible_port": 1}
        unreachable = {"raw": "true", "vars": lost, "when": f"inventory_hostname == '{self.pick(*HOSTS)}'"}
        return unreachable | self.some({"ignore_unreachable": (0.2, self.true)})

    def task(self) -> Data:
        action, keywords = self.action(), self.inherited("task")
        keywords |= self.some({
            "register": (0.25, lambda: "r"),
            "loop": (0.12, lambda: self.pick(["a", "b"], ["a"], [])),
            "failed_when": (0.08, self.condition),
        })  # fmt: skip
        if self.chance(0.3):
            keywords |= {"changed_when": self.pick(True, self.condition()), "notify": self.pick(*self.handlers)}
        # While Ansible retries, it takes in the results of other hosts, and so its lists of hosts depend on the clock.
        if self.chance(0.05) and "ansible_play_hosts" not in str(action):
            keywords |= {"register": "r", "until": self.pick("r.attempts | default(0) > 1", self.condition()), "retries": 2, "delay": 0}
        if "vars" in action:
            action["vars"] = keywords.get("vars", {}) | action["vars"]
        return {"name": self.name("t")} | keywords | action

    def meta(self, in_role: bool) -> Data:
        actions = ["flush_handlers"] * 4 + ["end_host"] * 2 + ["end_play", "end_batch", "clear_host_errors", "noop", "clear_facts"]
        action = self.pick(*actions, *["end_role"] * 3 * in_role)
        # In a task's condition, Ansible's list of hosts depends on which results have come in so far.
        when = "ansible_play_hosts | length == 3" if self.chance(0.1) else self.condition()
        return {"meta": action} | self.some({"when": (0.5 * (action != "noop"), lambda: when)})

    def block(self, depth: int, in_role: bool) -> Data:
        sections = self.some({
            "rescue": (0.6, lambda: self.steps(depth + 1, in_role, 2)),
            "always": (0.4, lambda: self.steps(depth + 1, in_role, 2)),
        })  # fmt: skip
        return {"block": self.steps(depth + 1, in_role, 3)} | sections | self.inherited("block")

    def include(self, depth: int, in_role: bool) -> Data:
        if self.chance(0.55):
            subject, arguments = "tasks", {"file": self.name("part") + ".yml"}
            self.files[arguments["file"]] = self.steps(depth + 1, in_role, 3)
        else:
            subject, arguments = "role", {"name": self.role(depth + 1)}
            arguments |= self.some({"public": (0.2, self.true), "allow_duplicates": (0.15, lambda: False)})
        if self.chance(0.4):
            return {"import_" + subject: arguments} | self.inherited("import")
        arguments |= self.some({"apply": (0.25, lambda: self.inherited("apply"))})
        return {"include_" + subject: arguments} | self.common("include") | self.some({"loop": (0.15, lambda: ["x", "y"])})

    def steps(self, depth: int, in_role: bool, most: int) -> list[Data]:
        def step() -> Data:
            nests = 0.36 / (1 + 2 * depth) if depth < 3 else 0
            if self.chance(nests):
                return self.block(depth, in_role) if self.chance(0.55) else self.include(depth, in_role)
            return self.meta(in_role) if self.chance(0.1) else self.task()

        return [step() for _ in range(self.random.randint(1, most))]

    def handler(self, name: str) -> Data:
        body = {"fail": None, "when": self.condition()} if self.chance(0.12) else {"debug": {"msg": self.pick(*SHOWN)}}
        chained = {"changed_when": True, "notify": "two"} if name == "one" and self.chance(0.3) else {}
        return {"name": name} | body | chained | self.some({"listen": (0.3, lambda: "topic"), "run_once": (0.05, self.true)})

    def role(self, depth: int) -> str:
        """An earlier role, or a new one. A role is listed only once it is whole, so none uses itself."""
        if self.roles and self.chance(0.5):
            return self.pick(*self.roles)
        name = self.name("role")
        meta = self.some({
            "dependencies": (0.3 * (depth < 2), lambda: [self.use_of_role(depth + 1)]),
            "allow_duplicates": (0.12, self.true),
        })  # fmt: skip
        parts = self.some({
            "defaults": (0.5, lambda: self.variables("default")),
            "vars": (0.3, lambda: self.variables("rolevar")),
            "handlers": (0.3, lambda: [self.handler(self.pick("one", "two", "own"))]),
        })  # fmt: skip
        for part, data in (parts | {"meta": meta, "tasks": self.steps(depth, True, 2)}).items():
            self.files[f"roles/{name}/{part}/main.yml"] = data
        self.roles.append(name)
        return name

    def use_of_role(self, depth: int) -> Any:
        name = self.role(depth)
        if self.chance(0.5):
            return name
        return {"role": name} | self.inherited("use") | (self.variables("param") if self.chance(0.3) else {})

    def vars_file(self) -> list[str]:
        name = self.name("file") + ".yml"
        self.files[name] = self.variables("file")
        return [name]

    def play(self) -> Data:
        handlers = [self.handler("one"), self.handler("two"), self.handler("last") | {"listen": "topic"}]
        return {"name": self.name("play"), "hosts": self.pick("all", "all", "web", "db"), "gather_facts": False} | self.some({
            "serial": (0.15, lambda: self.pick(1, 2, "50%", [1, 2])),
            "any_errors_fatal": (0.1, self.true),
            "max_fail_percentage": (0.08, lambda: self.pick(0, 34, 50)),
            "force_handlers": (0.12, self.true),
            "order": (0.05, lambda: "reverse_sorted"),
            "tags": (0.05, lambda: [self.pick(*TAGS[:2])]),
            "vars": (0.3, lambda: self.variables("play")),
            "vars_files": (0.15, self.vars_file),
            "pre_tasks": (0.15, lambda: self.steps(1, False, 2)),
            "roles": (0.35, lambda: [self.use_of_role(1) for _ in range(self.random.randint(1, 2))]),
            "post_tasks": (0.15, lambda: self.steps(1, False, 1)),
        }) | {"tasks": self.steps(0, False, 4), "handlers": handlers}  # fmt: skip

    def inventory(self) -> Data:
        def own(layer: str) -> Data:
            return self.variables(layer) if self.chance(0.2) else {}

        groups = {"web": ["h1", "h2"], "db": ["h2", "h3"]}
        children = {name: {"hosts": {host: own("host") for host in hosts}, "vars": own("group")} for name, hosts in groups.items()}
        for path in ["group_vars/all", "group_vars/web", "group_vars/db", "host_vars/h2"]:
            for folder in ["", "inventory/"]:
                if self.chance(0.12):
                    self.files[f"{folder}{path}.yml"] = self.variables(path.replace("/", "_"))
        connection = {"ansible_connection": "local", "ansible_python_interpreter": "/usr/bin/python3"}
        return {"all": {"vars": connection | own("all"), "children": children}}

    def project(self) -> Data:
        self.files["inventory/hosts.yml"] = self.inventory()
        self.files["site.yml"] = [self.play() for _ in range(self.pick(1, 1, 2))]
        arguments = self.some({
            "--check": (0.1, lambda: None),
            "--tags": (0.07, lambda: self.pick("red", "blue,untagged", "never,all", "tagged")),
            "--skip-tags": (0.07, lambda: self.pick("red", "blue", "always")),
            "--limit": (0.05, lambda: self.pick("h1,h3", "!h1")),
            "--extra-vars": (0.05, lambda: "vb=extra"),
            "--force-handlers": (0.03, lambda: None),
        })  # fmt: skip
        return {"arguments": [flag if text is None else f"{flag}={text}" for flag, text in arguments.items()], **self.files}


def project(seed: int) -> Data:
    return Generator(seed).project()
