"""The `netkin` command."""
