"""The one exception that earmark raises on purpose."""


class EarmarkError(Exception):
    """Something that the user can put right. The message names the cause and, where there is one, the remedy."""
