"""`earmark align`."""


def align() -> None:
    """Give times to a typed transcript."""
