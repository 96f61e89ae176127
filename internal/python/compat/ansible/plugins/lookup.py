"""The base of a lookup plugin, as far as it can work without Ansible."""

import os
from typing import Any, Dict, List, Optional

from ansible.errors import AnsibleError
from ansible.utils.display import Display


class _Missing:
    def __init__(self, what: str) -> None:
        self._what = what

    def __getattr__(self, name: str) -> Any:
        raise AnsibleError(f"this plugin uses Ansible's {self._what} ({name}): install ansible-core")


class LookupBase:
    _display = Display()
    _loader, _templar = _Missing("loader"), _Missing("templar")
    # The helper fills this in from the plugin's DOCUMENTATION.
    _declared: Dict[str, Any]

    def __init__(self, loader: Any = None, templar: Any = None, **_: Any) -> None:
        self._options: Dict[str, Any] = {}

    def set_options(self, task_keys: Any = None, var_options: Any = None, direct: Any = None) -> None:
        for name, option in self._declared.items():
            given = [(direct or {}).get(key) for key in [name, *option.get("aliases", [])]]
            given += [(var_options or {}).get(entry["name"]) for entry in reversed(option.get("vars", []))]
            given += [os.environ.get(entry["name"]) for entry in reversed(option.get("env", []))]
            found = next((item for item in [*given, option.get("default")] if item is not None), None)
            if found is None and option.get("required") and not name.startswith("_"):
                raise AnsibleError(f"Required config '{name}' not provided.")
            self._options[name] = found if found is None else self._convert(found, option.get("type", "raw"))

    @staticmethod
    def _convert(found: Any, kind: str) -> Any:
        from ansible.module_utils.common import validation

        kind = {"boolean": "bool", "integer": "int", "string": "str", "dictionary": "dict"}.get(kind, kind)
        return getattr(validation, "check_type_" + kind, validation.check_type_raw)(found)

    def set_option(self, option: str, value: Any) -> None:
        self._options[option] = value

    def get_option(self, option: str) -> Any:
        return self._options[option]

    def get_options(self) -> Dict[str, Any]:
        return dict(self._options)

    def get_basedir(self, variables: Any) -> Any:
        return variables.get("role_path") or variables["playbook_dir"]

    def find_file_in_search_path(self, myvars: Any, subdir: str, needle: str, ignore_missing: bool = False) -> Optional[str]:
        needle = os.path.expanduser(needle)
        places = [os.path.join(folder, sub, needle) for folder in myvars["ansible_search_path"] for sub in (subdir, "")]
        return next(filter(os.path.exists, places), None)

    @staticmethod
    def _flatten(terms: List[Any]) -> List[Any]:
        return [item for term in terms for item in (term if isinstance(term, (list, tuple)) else [term])]
