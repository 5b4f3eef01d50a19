"""The options of a protection."""

from dataclasses import dataclass

from das.errors import InvalidInput
from das.plugins import Rewriter, is_plugin_name


@dataclass(frozen=True, kw_only=True)
class ProtectOptions:
    """When a protection stops, and what it may do to get there. Shares run from 0 to 1."""

    #: The share of texts that may stay linked within the release.
    max_linked: float = 0.15
    #: The share of its words that any one text may lose.
    max_change: float = 0.15
    #: The share of rows that may be withheld.
    max_withheld: float = 0.5
    #: A paraphraser in place of masks, or its MODULE:FUNCTION. It is given one sentence at a time.
    rewriter: Rewriter | str | None = None
    #: It fixes what is measured. The new ids and the order of the rows never follow from it.
    seed: int = 0

    def __post_init__(self) -> None:
        for name in ("max_linked", "max_change", "max_withheld"):
            value = getattr(self, name)
            if not 0 <= value <= 1:
                raise InvalidInput(
                    f"--{name.replace('_', '-')} takes a share from 0 to 1, such as 0.15, not {value}."
                )
        if isinstance(self.rewriter, str) and not is_plugin_name(self.rewriter):
            raise InvalidInput(f"Name the rewriter as MODULE:FUNCTION, not as {self.rewriter!r}.")
