"""`python -m netkin` is the `netkin` command."""

import sys

from netkin.cli.main import program

if __name__ == "__main__":
    sys.exit(program())
