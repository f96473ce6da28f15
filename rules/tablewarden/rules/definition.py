"""A whole ruleset file: reading it, and checking what its sections say of each other."""

from collections.abc import Iterable
from typing import Literal, Self

from pydantic import Field, ValidationError, model_validator

from tablewarden.rules.dice import Sides
from tablewarden.rules.file_sections import (
    CAUSED_BY_A_PC,
    MAX_PARTS,
    BargainSection,
    FileId,
    GainSection,
    OptionSection,
    PoolSection,
    Section,
    SpendSection,
)
from tablewarden.rules.formulas import Formula
from tablewarden.rules.model import STATS
from tablewarden.rules.pools import Holder
from tablewarden.rules.problems import KeyProblem, UnknownName, problems_in
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.toml_text import read_toml
from tablewarden.rules.values import Label, Name, Note
from tablewarden.rules.words import listed

MAX_BYTES = 64 * 1024
TOO_LARGE = f"A ruleset file may have {MAX_BYTES // 1024} KiB, and no more."
MAX_POOLS = 20

RESERVED = ("award", "award_party", "give", "level_fell", "level", "pcs", "amount")
RESERVED_RULESETS = ("table", "rolls", "kind", "master", "status", "needs_approval", *STATS)
TRAITS = ("cap_bonus", "per_level", "refund_percent")
"""The names that `built_in = "hero"` adds to formulas."""


class Definition(Section):
    id: FileId
    name: Name
    summary: Note = ""
    system: Label = ""
    game: Label = ""
    dice: list[Sides] = Field([20], min_length=1)
    under: bool = False
    replaces: list[FileId] = []
    built_in: Literal["surges", "hero"] | None = None
    option: dict[FileId, OptionSection] = Field({}, max_length=MAX_PARTS)
    pool: dict[FileId, PoolSection] = Field(min_length=1, max_length=MAX_POOLS)
    gain: list[GainSection] = Field([], max_length=MAX_PARTS)
    spend: dict[FileId, SpendSection] = Field({}, max_length=MAX_PARTS)
    bargain: dict[FileId, BargainSection] = Field({}, max_length=MAX_PARTS)

    def pool_id(self, named: str | None) -> str:
        """A ruleset with one pool need not name it."""
        return named or next(iter(self.pool))

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        self._check_ids()
        for id, pool in self.pool.items():
            self._check_pool(f"pool.{id}", pool)
        for number, gain in enumerate(self.gain, 1):
            self._check_gain(f"gain.{number}", gain)
        for id, spend in self.spend.items():
            self._check_spend(f"spend.{id}", spend)
        for id, bargain in self.bargain.items():
            self._find(f"bargain.{id}.pool", bargain.pool, "pc")
            self._check_names(f"bargain.{id}.reward", bargain.reward, True)
            self._check_names(f"bargain.{id}.refusal", bargain.refusal, True)
        return self

    def _check_ids(self) -> None:
        if self.id in (*RESERVED_RULESETS, *RESERVED):
            raise KeyProblem("id", f"“{self.id}” is reserved. Choose another")
        for section in ("option", "pool", "spend", "bargain"):
            if reserved := getattr(self, section).keys() & RESERVED:
                id = min(reserved)
                raise KeyProblem(f"{section}.{id}", f"“{id}” is reserved. Choose another")
        if shared := self.bargain.keys() & {s.command or id for id, s in self.spend.items()}:
            raise KeyProblem(f"bargain.{min(shared)}", "a spend has that id too")
        if shared := self.option.keys() & self.pool.keys():
            raise KeyProblem(f"option.{min(shared)}", "a pool has that id too")

    def _check_pool(self, path: str, pool: PoolSection) -> None:
        is_personal = pool.holder == "pc"
        self._check_names(f"{path}.start", pool.start, is_personal, pools=False)
        self._check_names(f"{path}.cap", pool.cap, is_personal)
        if pool.limit:
            self._check_names(f"{path}.limit.points", pool.limit.points, True)
        for other in self.pool.values():
            if pool.sheet and other is not pool and other.sheet == pool.sheet:
                raise KeyProblem(f"{path}.sheet", "another pool has that path too")
            if pool.part_of and other.part_of == pool.part_of and other.holder != pool.holder:
                raise KeyProblem(f"{path}.part_of", "its pools must have the same holder")

    def _check_gain(self, path: str, gain: GainSection) -> None:
        has_character = self._find(f"{path}.pool", gain.pool) == "pc" or gain.when in CAUSED_BY_A_PC
        for key in ("add", "set", "raise_to"):
            self._check_names(f"{path}.{key}", getattr(gain, key), has_character)
        if gain.option and gain.option not in self.option:
            raise UnknownName(f"{path}.option", "option", gain.option, self.option)

    def _check_spend(self, path: str, spend: SpendSection) -> None:
        holder = self._find(f"{path}.pool", spend.pool)
        for key, formula in spend.formulas.items():
            self._check_names(f"{path}.{key}", formula, holder != "gm", also=["amount"])
        if spend.paid_to:
            self._find(f"{path}.paid_to", spend.paid_to, "party", "gm")
        if spend.only_when_empty:
            self._find(f"{path}.only_when_empty", spend.only_when_empty, holder)
        if spend.effect and holder == "gm":
            raise KeyProblem(
                f"{path}.effect", "it needs a character, and the GM’s spends have none"
            )
        if spend.command in RESERVED:
            raise KeyProblem(f"{path}.command", f"“{spend.command}” is reserved. Choose another")
        if first := self.spend.get(spend.command or ""):
            first_holder = self._find(f"spend.{spend.command}.pool", first.pool)
            if (first.effect, first_holder) != (spend.effect, holder):
                raise KeyProblem(
                    f"{path}.command", "its spends must have one effect and one holder"
                )

    def _find(self, path: str, named: str, *holders: Holder) -> Holder:
        """The holder of a pool that a key names."""
        if not named and len(self.pool) > 1:
            raise KeyProblem(path, f"it is missing. Name one of {listed(self.pool)}")
        if named and named not in self.pool:
            raise UnknownName(path, "pool", named, self.pool)
        holder = self.pool[self.pool_id(named)].holder
        if holders and holder not in holders:
            wanted = " or ".join(f"“{each}”" for each in holders)
            raise KeyProblem(path, f"it needs a pool whose holder is {wanted}, not “{holder}”")
        return holder

    def _check_names(
        self,
        path: str,
        formula: Formula | None,
        has_character: bool,
        pools: bool = True,
        also: Iterable[str] = (),
    ) -> None:
        personal = ["level", *(id for id, pool in self.pool.items() if pool.holder == "pc")]
        personal += TRAITS if self.built_in == "hero" else ()
        known = ["pcs", *personal, *self.pool, *self.option, *also]
        for name in sorted(formula.names if formula else ()):
            if name == "amount" and name not in known:
                raise KeyProblem(path, "only a spend’s formula can name “amount”")
            if name not in known:
                raise UnknownName(path, "name", name, known)
            if name in personal and not has_character:
                raise KeyProblem(path, f"it cannot name “{name}”, since there is no character here")
            if name not in ("level", "pcs", *self.option) and not pools:
                raise KeyProblem(path, f"it can name “level” and “pcs”, but not “{name}”")


def read_definition(text: str) -> Definition:
    """Raises a `Refusal` that names the key, and the nearest right spelling."""
    if len(text) > MAX_BYTES or len(text.encode(errors="replace")) > MAX_BYTES:
        raise Refusal("invalid", TOO_LARGE)
    try:
        return Definition.model_validate(read_toml(text))
    except ValidationError as error:
        raise Refusal("invalid", str(problems_in(error)[0])) from None
