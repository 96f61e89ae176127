"""Ansible's own objects for plays and tasks, filled from the controller's descriptions."""

import hashlib
import types
import uuid
from typing import Any, List, Optional

from . import world
from .channel import Message
from .world import current, member


def identifier(text: str) -> str:
    return str(uuid.UUID(bytes=hashlib.sha256(f"{RUN} {text}".encode("utf-8", "surrogateescape")).digest()[:16], version=4))


RUN = uuid.uuid4()
# The play that callbacks were last told of. An action that is forked from their process has it too.
playing = types.SimpleNamespace(uuid=str(RUN))


def fill(thing: Any, about: Message) -> Any:
    """Set the keywords and the place of a play or a task."""
    thing._finalized = thing._squashed = thing._validated = True
    for name, item in about["keywords"].items():
        if name in thing.fattributes:
            setattr(thing, name, item)
    path, line, column = about["position"]
    if current.modern:
        thing._ds = dict(about["keywords"])
        if path.startswith("/"):
            thing._origin = member("ansible._internal._datatag._tags.Origin")(path=path, line_num=line or None, col_num=column or None)
            thing._ds = thing._origin.tag(thing._ds)
    else:
        thing._ds = member("ansible.parsing.yaml.objects.AnsibleMapping")(about["keywords"])
        thing._ds.ansible_pos = path, line, column
    return thing


def make_play(about: Message, manager: Any, loader: Any) -> Any:
    play = fill(member("ansible.playbook.play.Play")(), about)
    play._variable_manager, play._loader = manager, loader
    play.roles = [make_role(role, play) for role in about["roles"]]
    return play


def make_role(about: Optional[Message], play: Any) -> Any:
    if not about:
        return None
    role = member("ansible.playbook.role.Role")(play=play)
    role._role_name, role._role_path, role._role_collection = about["name"], about["path"], about["collection"] or None
    role._uuid, role._loader, role._variable_manager = identifier(about["path"]), play._loader, play._variable_manager
    return role


def task_class(about: Message) -> Any:
    """Return the class that Ansible has for a task."""
    if about["handler"]:
        return member("ansible.playbook.handler.Handler")
    if about["module"] == "ansible.builtin.include_role":
        return member("ansible.playbook.role_include.IncludeRole")
    if about["module"] == "ansible.builtin.include_tasks":
        return member("ansible.playbook.task_include.TaskInclude")
    return member("ansible.playbook.task.Task")


def make_task(about: Message, play: Any) -> Any:
    role = make_role(about["role"], play)
    block = member("ansible.playbook.block.Block")(play=play, role=role)
    block._dep_chain = [make_role({"name": "", "path": path, "collection": ""}, play) for path in outer_roles(about)] + [role] * bool(role)
    block._variable_manager, block._loader = play._variable_manager, play._loader
    task = fill(task_class(about)(block=block, role=role), about)
    task._uuid, task.implicit = identifier(about["use"]), about["implicit"]
    task._variable_manager, task._loader = play._variable_manager, play._loader
    setattr(task, "_resolved_action" if current.modern else "resolved_action", about["module"])
    if about["module"] == "ansible.builtin.include_role":
        task._role_name = task.args.get("name", task.args.get("role"))
    return task


def outer_roles(about: Message) -> List[str]:
    return about["role"]["parents"][::-1] if about["role"] else []


def make_manager(loader: Any, get_vars: Any) -> Any:
    """Return a variable manager with an empty inventory, whose variables come from get_vars."""
    inventory = member("ansible.inventory.manager.InventoryManager")(loader=loader, sources=[], parse=False)
    manager = member("ansible.vars.manager.VariableManager")(loader=loader, inventory=inventory)
    manager._extra_vars = world.current.extra_vars
    manager.get_vars = get_vars
    return manager
