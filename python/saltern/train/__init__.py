"""The trainers that need PyTorch: `python -m saltern.train`, and `fit` for your own network."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from saltern.train._custom import Trained, fit, module_bot

__all__ = ["Trained", "fit", "module_bot"]


def __getattr__(name: str) -> Any:
    """PyTorch is imported late, so that the command line can say when it is missing."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from saltern.train import _custom

    return getattr(_custom, name)
