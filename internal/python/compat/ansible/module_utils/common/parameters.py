"""Checks a module's arguments against its argument spec, and hides its secrets."""

import os
from typing import Any, Dict, Iterable, Iterator, List, Set

from ansible.module_utils.common import validation
from ansible.module_utils.common.text.converters import to_text
from ansible.module_utils.parsing.convert_bool import BOOLEANS_FALSE, BOOLEANS_TRUE

Options = Dict[str, Any]


class AnsibleFallbackNotFound(Exception):
    """A fallback has no value to give."""


class Invalid(Exception):
    """The arguments break a rule."""


def env_fallback(*names: str, **_: Any) -> str:
    for name in names:
        if name in os.environ:
            return os.environ[name]
    raise AnsibleFallbackNotFound


def _leaves(value: Any) -> Iterator[str]:
    if isinstance(value, (dict, list, tuple, set)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item)
    elif value is not None and value != "" and not isinstance(value, bool):
        yield to_text(value)


def remove_values(value: Any, no_log_strings: Iterable[str]) -> Any:
    secrets = sorted(no_log_strings, key=len, reverse=True)
    if not secrets or value is None or isinstance(value, bool):
        return value
    if isinstance(value, dict):
        return {key: remove_values(item, secrets) for key, item in value.items()}
    if isinstance(value, (list, tuple, set, frozenset)):
        return [remove_values(item, secrets) for item in value]
    text = to_text(value)
    if not any(secret in text for secret in secrets):
        return value
    if text in secrets or isinstance(value, (int, float)):
        return "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER"
    for secret in secrets:
        text = text.replace(secret, "*" * 8)
    return text


def sanitize_keys(obj: Any, no_log_strings: Iterable[str], ignore_keys: Iterable[str] = ()) -> Any:
    if isinstance(obj, (list, tuple)):
        return [sanitize_keys(item, no_log_strings, ignore_keys) for item in obj]
    if not isinstance(obj, dict):
        return obj
    return {
        key if key in ignore_keys else remove_values(key, no_log_strings): sanitize_keys(item, no_log_strings, ignore_keys)
        for key, item in obj.items()
    }


def _listed(names: Any) -> List[str]:
    return [names] if isinstance(names, str) else list(names)


class Checker:
    """Converts arguments in place, and gathers what the module must report."""

    def __init__(self, module_name: str) -> None:
        self.module_name = module_name
        self.secrets: Set[str] = set()
        self.warnings: List[str] = []
        self.deprecations: List[Options] = []

    def check(self, spec: Options, rules: Options, params: Options, path: List[str]) -> None:
        where = " found in " + " -> ".join(path) if path else ""
        for name, option in spec.items():
            self._gather(name, option, params)
        self.find_secrets(spec, params)
        for group in rules.get("mutually_exclusive") or []:
            if sum(name in params for name in group) > 1:
                raise Invalid("parameters are mutually exclusive: " + "|".join(group) + where)
        for name, option in spec.items():
            if name not in params and option.get("default") is not None:
                params[name] = option["default"]
        missing = sorted(name for name, option in spec.items() if option.get("required") and name not in params)
        if missing:
            raise Invalid("missing required arguments: " + ", ".join(missing) + where)
        for name, option in spec.items():
            if name in params and (params[name] is not None or option.get("required") or option.get("default") is not None):
                params[name] = self._choose(name, option, self._convert(name, option, params[name], where), where)
        self._check_rules(rules, params, where)
        self.find_secrets(spec, params)
        for name, option in spec.items():
            if params.setdefault(name, None) is None and option.get("apply_defaults"):
                params[name] = {}
            if option.get("options") is not None:
                for inner in params[name] if isinstance(params[name], list) else [params[name]]:
                    if isinstance(inner, dict):
                        self.check(option["options"], option, inner, [*path, name])
        self._check_known(spec, params, path)

    def _gather(self, name: str, option: Options, params: Options) -> None:
        for alias in option.get("aliases") or []:
            if alias in params:
                if name in params:
                    self.warnings.append(f"Both option {name} and its alias {alias} are set.")
                params[name] = params[alias]
        for old in option.get("deprecated_aliases") or []:
            if old["name"] in params:
                self.deprecations.append({"msg": f"Alias '{old['name']}' is deprecated.", "version": old.get("version")})
        if name in params and (option.get("removed_in_version") or option.get("removed_at_date")):
            self.deprecations.append({"msg": f"Param '{name}' is deprecated.", "version": option.get("removed_in_version")})
        strategy, *extras = option.get("fallback") or [None]
        if name not in params and strategy is not None:
            args = [item for extra in extras if not isinstance(extra, dict) for item in extra]
            keywords = {key: item for extra in extras if isinstance(extra, dict) for key, item in extra.items()}
            try:
                params[name] = strategy(*args, **keywords)
            except AnsibleFallbackNotFound:
                return

    def find_secrets(self, spec: Options, params: Options) -> None:
        for name, option in spec.items():
            for given in (params.get(key) for key in [name, *(option.get("aliases") or [])]):
                if option.get("no_log") and given:
                    self.secrets.update(_leaves(given))
                for inner in given if isinstance(given, list) else [given]:
                    if isinstance(inner, dict):
                        self.find_secrets(option.get("options") or {}, inner)

    @staticmethod
    def _convert(name: str, option: Options, value: Any, where: str) -> Any:
        def convert(item: Any, kind: Any, subject: str) -> Any:
            converter = kind if callable(kind) else getattr(validation, f"check_type_{kind}")
            try:
                return converter(item)
            except (TypeError, ValueError) as error:
                wanted = getattr(kind, "__name__", kind)
                raise Invalid(
                    f"{subject} '{name}' is of type {type(item).__name__}{where} "
                    f"and we were unable to convert to {wanted}: {error}"
                ) from None

        value = convert(value, option.get("type") or "str", "argument")
        if option.get("elements") and isinstance(value, list):
            return [convert(item, option["elements"], "Elements value for option") for item in value]
        return value

    @staticmethod
    def _choose(name: str, option: Options, value: Any, where: str) -> Any:
        if option.get("choices") is None:
            return value
        choices = list(option["choices"])
        listed = ", ".join(map(str, choices))
        if isinstance(value, list):
            strays = ", ".join(str(item) for item in value if item not in choices)
            if strays:
                raise Invalid(f"value of {name} must be one or more of: {listed}. Got no match for: {strays}{where}")
            return value
        if value in choices:
            return value
        # YAML reads an unquoted yes as True, which has become "True" by now.
        spellings = {"True": BOOLEANS_TRUE, "False": BOOLEANS_FALSE}.get(str(value), frozenset())
        meant = [choice for choice in choices if choice in spellings]
        if len(meant) != 1:
            raise Invalid(f"value of {name} must be one of: {listed}, got: {value}{where}")
        return meant[0]

    @staticmethod
    def _check_rules(rules: Options, params: Options, where: str) -> None:
        for group in rules.get("required_together") or []:
            if 0 < sum(name in params for name in group) < len(group):
                raise Invalid("parameters are required together: " + ", ".join(group) + where)
        for group in rules.get("required_one_of") or []:
            if not any(name in params for name in group):
                raise Invalid("one of the following is required: " + ", ".join(group) + where)
        for name, value, needed, *one_is_enough in rules.get("required_if") or []:
            missing = [other for other in _listed(needed) if other not in params]
            amount = "any" if any(one_is_enough) else "all"
            satisfied = len(missing) < len(_listed(needed)) if amount == "any" else not missing
            if name in params and params[name] == value and not satisfied:
                raise Invalid(f"{name} is {value} but {amount} of the following are missing: {', '.join(missing)}{where}")
        for name, needed in (rules.get("required_by") or {}).items():
            missing = [other for other in _listed(needed) if params.get(other) is None]
            if params.get(name) is not None and missing:
                raise Invalid(f"missing parameter(s) required by '{name}': {', '.join(missing)}{where}")

    def _check_known(self, spec: Options, params: Options, path: List[str]) -> None:
        aliases = sorted(alias for option in spec.values() for alias in option.get("aliases") or [])
        unknown = sorted(".".join([*path, str(name)]) for name in params if name not in spec and name not in aliases)
        if unknown:
            supported = ", ".join(sorted(spec)) + (f" ({', '.join(aliases)})" if aliases else "")
            raise Invalid(
                f"Unsupported parameters for ({self.module_name}) module: {', '.join(unknown)}. "
                f"Supported parameters include: {supported}."
            )
