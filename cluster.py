"""The same as `respell cluster`."""

import sys

from respell.commands.main import main

if __name__ == "__main__":
    main(["cluster", *sys.argv[1:]])
