"""Messages from plugins. The helper replaces the methods whose messages reach the user."""

from typing import Any


class Display:
    verbosity = 0

    def debug(self, msg: str, *_: Any, **__: Any) -> None:
        """Detail that is not shown."""

    v = vv = vvv = vvvv = vvvvv = vvvvvv = verbose = display = warning = deprecated = debug
