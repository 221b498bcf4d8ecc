"""The exceptions that earmark raises on purpose."""


class EarmarkError(Exception):
    """Something that the user can put right. The message names the cause and, where there is one, the remedy.

    `code` names the kind of problem and `facts` are its details, from which a page words its own message.
    """

    def __init__(self, message: object = "", code: str = "refused", /, **facts: object) -> None:
        super().__init__(message)
        self.code, self.facts = code, facts


class ConflictError(EarmarkError):
    """The data to be changed has itself changed since it was read. Nothing was written."""
