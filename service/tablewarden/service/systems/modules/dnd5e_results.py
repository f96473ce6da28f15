"""What a d20 means on a Fifth Edition attack or death save, whichever module made its card."""

from tablewarden.service.systems.documents import at, integer
from tablewarden.service.systems.rolls import ParsedRoll


def natural_result(parsed: ParsedRoll, face: int) -> bool | None:
    """True for a critical hit and False for a fumble, whatever the total."""
    counted = parsed.counted(face)
    if counted >= (integer(at(parsed.die, "options.criticalSuccess")) or 20):
        return True
    return False if counted <= (integer(at(parsed.die, "options.criticalFailure")) or 1) else None


def is_critical(parsed: ParsedRoll) -> bool:
    return natural_result(parsed, parsed.face) is True


def hits(parsed: ParsedRoll, armour_class: int) -> bool:
    natural = natural_result(parsed, parsed.face)
    return parsed.total >= armour_class if natural is None else natural


def critical_advice(was: bool, now: bool) -> list[str]:
    """For a card that holds an attack's damage too."""
    if now and not was:
        return ["The attack is now a critical hit. Add its extra damage by hand."]
    if was and not now:
        return ["The attack is no longer a critical hit. Take off its extra damage by hand."]
    return []


def _death_save(parsed: ParsedRoll, dc: int) -> str:
    natural = {True: "a return to 1 hit point", False: "two failures"}
    if (result := natural_result(parsed, parsed.face)) is not None:
        return natural[result]
    return "a success" if parsed.total >= dc else "a failure"


def death_save_advice(first: ParsedRoll, now: ParsedRoll, dc: int) -> list[str]:
    was, became = _death_save(first, dc), _death_save(now, dc)
    if was == became:
        return []
    counted = f"The sheet counted this death save as {was}, and it is now {became}."
    return [f"{counted} Correct the sheet by hand."]
