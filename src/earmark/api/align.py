"""Aligning typed transcripts."""


def align() -> None:
    """Give times to a typed transcript."""
