"""Speech-to-text that knows where it is wrong."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from earmark.api.exports import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        """The API is imported when it is first used, so that the command is ready for Ctrl-C before it loads."""
        if name != "__all__" and name not in __getattr__("__all__"):
            raise AttributeError(f"module 'earmark' has no attribute '{name}'")
        return getattr(import_module("earmark.api.exports"), name)

    def __dir__() -> list[str]:
        return [*globals(), *__getattr__("__all__")]
