"""Tells which calls need no more of Ansible than its errors. Setting up the rest takes longer than most runs.

They are those of a project's filter or test that imports only the standard library, on text and numbers.
A list or a dict must be one of Ansible's lazy ones, as a plugin may look at its type.
"""

import ast
import functools
import importlib
import importlib.util
import json
import os
import sys
from typing import Any, Dict, List

from .values import has_markup

# From ansible-core 2.19 on, these read no settings.
LIGHT = "ansible.errors", "ansible.module_utils.common.text.converters"
# With these, a file may import what its statements do not say.
DYNAMIC = {"importlib", "pkgutil", "runpy", "__import__", "eval", "exec", "modules"}


def suffices(text: str) -> bool:
    """Report whether a call, as it has come from the controller, can do without Ansible's set-up."""
    if not text.startswith(('{"do": "functions.describe"', '{"do": "functions.call"')) or has_markup(text):
        return False
    message = json.loads(text)
    plugin = message["plugin"]
    operands = [*message.get("args", []), *(message.get("keywords") or {}).values()]
    if plugin["kind"] == "lookup" or not plugin["files"] or any(isinstance(operand, (list, dict)) for operand in operands):
        return False
    return is_modern() and all(stands_alone(path) for path in plugin["files"])


@functools.lru_cache(maxsize=None)
def is_modern() -> bool:
    spec: Any = importlib.util.find_spec("ansible")
    return os.path.isdir(os.path.join(os.path.dirname(spec.origin), "_internal", "_templating"))


@functools.lru_cache(maxsize=None)
def stands_alone(path: str) -> bool:
    try:
        with open(path, "rb") as source:
            nodes = list(ast.walk(ast.parse(source.read())))
        return DYNAMIC.isdisjoint(map(word_of, nodes)) and all(map(is_light, imports(nodes))) and finds_its_attributes(nodes)
    except Exception:  # loading it will say what is wrong
        return False


def word_of(node: ast.AST) -> str:
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


def imports(nodes: List[ast.AST]) -> List[str]:
    names = []
    for node in nodes:
        if isinstance(node, ast.Import):
            # That of an Ansible module binds the name ansible, through which any other is in reach.
            names += [alias.name if alias.asname else alias.name.partition(".")[0] for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [f"{'.' * node.level}{node.module}.{alias.name}" for alias in node.names]
    return names


def is_light(name: str) -> bool:
    top = name.partition(".")[0]
    if top in vars(sys)["stdlib_module_names"]:
        return top not in DYNAMIC
    owner, _, attribute = name.rpartition(".")
    return name in LIGHT or owner in LIGHT and has(owner, attribute)


def has(module: str, attribute: str) -> bool:
    """Report false for what a module makes on demand, as Ansible does with deprecated names."""
    return attribute in vars(importlib.import_module(module))


def finds_its_attributes(nodes: List[ast.AST]) -> bool:
    """Report false for a file that imports urllib and uses urllib.parse, which works only because Ansible has imported it."""
    bound: Dict[str, str] = {}
    named = set()
    for node in nodes:
        if isinstance(node, ast.Import):
            for alias in node.names:
                top = alias.name.partition(".")[0]
                bound[alias.asname or top] = alias.name if alias.asname else top
                named.add(alias.name)
        elif isinstance(node, ast.ImportFrom):
            wholes = {alias.asname or alias.name: f"{node.module}.{alias.name}" for alias in node.names}
            bound.update({name: whole for name, whole in wholes.items() if whole in LIGHT})
    for node in nodes:
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.value.id in bound:
            module = bound[node.value.id]
            if f"{module}.{node.attr}" not in named and not has(module, node.attr):
                return False
    return True
