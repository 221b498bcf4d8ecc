"""The `earmark` command. It imports the rest only once it is ready to be interrupted."""

from earmark.cli.signals import stopping_quietly


def main() -> None:
    with stopping_quietly():
        from earmark.cli.commands import run

        run()
