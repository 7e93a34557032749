"""The arguments of the commands on graphs."""

from typing import Any


def add_commands(commands: Any) -> None:
    """Add the commands on graphs."""
