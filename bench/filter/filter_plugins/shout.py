from collections.abc import Callable

from ansible.errors import AnsibleFilterError


def shout(text: object) -> str:
    if not isinstance(text, str):
        raise AnsibleFilterError("shout takes text")
    return text.upper()


class FilterModule:
    def filters(self) -> dict[str, Callable[..., str]]:
        return {"shout": shout}
