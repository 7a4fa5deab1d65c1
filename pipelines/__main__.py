"""Where the `trackpipe` command starts."""

import signal
from typing import NoReturn


def main() -> NoReturn:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C during the imports needs no traceback or tidying.
    from pipelines import cli

    cli.main()


if __name__ == "__main__":
    main()
