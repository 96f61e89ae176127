"""Sets Ansible up as its own commands do: plugin folders, vault secrets, the command line and the display."""

import functools
import gc
import importlib
import json
import os
import sys
import threading
from typing import Any, Callable, Dict, List

from .channel import Channel

# Ansible's loader is not made for threads.
loading = threading.RLock()


class World:
    channel: Channel
    installed = False
    # Since ansible-core 2.19 templates are lazy, and text is a template only if it is marked as trusted.
    modern = False
    # Whether the native copy and file serve this process's action. They lack the options that Ansible keeps for actions.
    native_copy = True
    extra_vars: Dict[str, Any]
    secrets: List[Any]

    def __init__(self) -> None:
        self.dirs: List[str] = []
        # The steps of Ansible's set-up that wait until a call needs them.
        self.put_off: List[Callable[[], None]] = []


current = World()


@functools.lru_cache(maxsize=None)
def member(path: str) -> Any:
    """Return something of Ansible's. It is not imported by a statement, since it may not be installed."""
    module, _, name = path.rpartition(".")
    return getattr(importlib.import_module(module), name)


def module(name: str) -> Any:
    return importlib.import_module(name)


def loader(kind: str) -> Any:
    return member(f"ansible.plugins.loader.{kind}_loader")


def set_up(text: str, channel: Channel, has_terminal: bool) -> None:
    given = json.loads(text)
    current.channel, current.installed = channel, given["installed"]
    if not current.installed:
        sys.path += given["roots"]
        relay_display()
        return
    current.put_off.append(functools.partial(set_up_ansible, text, has_terminal))


def complete() -> None:
    """Finish the set-up. If that fails, no call can succeed, so the process ends with the cause."""
    with loading:
        if not current.put_off:
            return
        gc.disable()  # nearly all that imports make is kept
        try:
            for step in current.put_off:
                step()
        except BaseException:
            module("traceback").print_exc()
            os._exit(1)
        current.put_off.clear()
        gc.freeze()
        gc.enable()


def set_up_ansible(text: str, has_terminal: bool) -> None:
    load_settings()
    current.modern = hasattr(module("ansible.template"), "trust_as_template")
    module("fixpoint_plugins.variables").adapt_templar()
    given = module("fixpoint_plugins.values").decode(text)
    member("ansible.utils.display.Display")().verbosity = given["verbosity"]
    if not has_terminal:
        relay_display()
    module("ansible.context").CLIARGS = member("ansible.utils.context_objects.CLIArgs")(given["command_line"] or {})
    member("ansible.plugins.loader.init_plugin_loader")(given["roots"])
    current.extra_vars = member("ansible.utils.vars.load_extra_vars").extra_vars = given["extra_vars"]
    vault = module("ansible.parsing.vault")
    current.secrets = [(name, vault.VaultSecret(password)) for name, password in given["vault_secrets"]]
    if current.modern:
        vault.VaultSecretsContext.initialize(vault.VaultSecretsContext(current.secrets))


def load_settings() -> None:
    """Ansible makes a temporary folder as it reads its settings. In ours, it is removed even if we are killed."""
    earlier = os.environ.get("ANSIBLE_LOCAL_TEMP")
    os.environ["ANSIBLE_LOCAL_TEMP"] = os.path.dirname(os.path.dirname(__file__))
    module("ansible.constants")
    if earlier is None:
        del os.environ["ANSIBLE_LOCAL_TEMP"]
    else:
        os.environ["ANSIBLE_LOCAL_TEMP"] = earlier


def relay_display() -> None:
    """Have the controller show what plugins say."""

    def relay(kind: str) -> Any:
        def method(_: Any, msg: Any, *__: Any, log_only: bool = False, exception: Any = None, **___: Any) -> None:
            if not log_only:
                current.channel.send(0, {kind: " ".join(str(part) for part in (msg, exception) if part is not None)})

        return method

    display = member("ansible.utils.display.Display")
    display.display = relay("say")
    display.warning = display.error_as_warning = relay("warning")
    display.deprecated = relay("deprecation")


def add_folders(playbook_dirs: List[str], dirs: List[str]) -> None:
    """Make the plugins beside playbooks and in roles known."""
    if not current.installed:
        return
    with loading:
        if current.put_off:
            current.put_off.append(functools.partial(tell_loader, playbook_dirs, dirs))
        else:
            tell_loader(playbook_dirs, dirs)


def tell_loader(playbook_dirs: List[str], dirs: List[str]) -> None:
    member("ansible.utils.collection_loader.AnsibleCollectionConfig").playbook_paths = playbook_dirs
    for folder in dirs:
        if folder not in current.dirs and os.path.isdir(folder):
            current.dirs.append(folder)
            member("ansible.plugins.loader.add_all_plugin_dirs")(folder)


def data_loader(base_dir: str) -> Any:
    files = member("ansible.parsing.dataloader.DataLoader")()
    files.set_basedir(base_dir or ".")
    files.set_vault_secrets(current.secrets)
    return files


def load(kind: str, name: str, *args: Any, **options: Any) -> Any:
    """Return a plugin, which must exist."""
    with loading:
        plugin = loader(kind).get(name, *args, **options)
    if plugin is None:
        raise LookupError(f"the {kind} plugin {name} was not found")
    return plugin
