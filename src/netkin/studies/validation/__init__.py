"""Checks of netkin's own intervals and tests, in simulations where the truth is known."""
