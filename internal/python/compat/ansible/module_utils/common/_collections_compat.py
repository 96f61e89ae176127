"""The former home of the abstract containers."""

from collections.abc import *  # noqa: F403
