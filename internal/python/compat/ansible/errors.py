"""The errors that plugins raise."""

from typing import Any


class AnsibleError(Exception):
    def __init__(self, message: str = "", *_: Any, **__: Any) -> None:
        super().__init__(message)
        self.message = message


class AnsibleTemplateError(AnsibleError):
    pass


class AnsibleUndefinedVariable(AnsibleTemplateError):
    pass


class AnsibleParserError(AnsibleError):
    pass


class AnsibleTypeError(AnsibleError, TypeError):
    pass


AnsibleFilterError = AnsibleLookupError = AnsibleTemplatePluginError = AnsibleTemplateError
AnsibleOptionsError = AnsibleRuntimeError = AnsibleFileNotFound = AnsibleAssertionError = AnsibleError
AnsibleFilterTypeError = AnsibleTypeError
