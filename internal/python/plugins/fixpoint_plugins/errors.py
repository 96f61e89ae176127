"""What a plugin's exceptions mean to the controller."""

from typing import Iterator, Optional

from .channel import Message
from .world import current, member


def causes(error: Optional[BaseException]) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__


def is_a(error: BaseException, *names: str) -> bool:
    """Go by the names of classes, which Ansible's errors, our stand-ins for them and Jinja's have in common."""
    return any(base.__name__ in names for cause in causes(error) for base in type(cause).__mro__)


def text(error: BaseException) -> str:
    if current.modern and isinstance(error, Exception):
        return member("ansible._internal._errors._error_utils.format_exception_message")(error) or type(error).__name__
    said = str(error) or type(error).__name__
    if isinstance(error, ImportError) and not current.installed and "ansible" in said:
        said += " (the plugin needs ansible-core to be installed)"
    return said


def describe(error: BaseException) -> Message:
    source = getattr(error, "source", None) if is_a(error, "MarkerError") else None
    if source is not None:
        error = source._as_exception()
    # Only the use of an undefined value is one that `default` catches. An error that a plugin raises itself is not.
    from_value = source is not None or any(getattr(cause, "from_value", False) for cause in causes(error))
    return {
        "error": text(error),
        "undefined": from_value and is_a(error, "AnsibleUndefinedVariable", "UndefinedError"),
        "unreachable": is_a(error, "AnsibleConnectionFailure"),
    }
