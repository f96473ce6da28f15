"""The icons of offers that name none, by Font Awesome's names for them."""

from tablewarden.rules.file_sections import SpendSection

OF_EFFECTS = {
    "mythic": "hand-sparkles",
    "complication": "masks-theater",
    "act_out_of_turn": "person-running",
    "recall": "book-open",
    "special": "bullseye",
    "cheat_death": "heart-pulse",
}

OF_COMMANDS = {
    "session.start": "play",
    "session.end": "stop",
    "session.join": "right-to-bracket",
    "scene.end": "clapperboard",
    "time.advance": "clock",
    "party.rest": "bed",
    "adjust": "sliders",
    "cancel": "xmark",
    "approve": "check",
    "surges.desperate": "fire",
    "surges.pivotal": "flag",
    "surges.repay": "scale-balanced",
    "flux.use": "hand-sparkles",
    "flux.max_out": "explosion",
    "flux.recover": "battery-three-quarters",
    "flux.heal": "kit-medical",
    "flux.momentum": "forward",
    "flux.glow": "sun",
    "flux.stunt": "star",
    "flux.release": "hand",
    "flux.advance": "arrow-trend-up",
    "milestones.learn": "book-open",
    "milestones.encounter": "trophy",
    "vitality.heal": "kit-medical",
    "vitality.damage": "heart-crack",
    "vitality.restore": "heart-circle-plus",
    "vitality.defeated": "skull",
    "vitality.buy": "campground",
}


def suggested_icon(spend: SpendSection) -> str:
    if spend.effect:
        return OF_EFFECTS[spend.effect]
    if spend.reroll:
        return "rotate"
    if spend.advantage:
        return "angles-up"
    if spend.add:
        return "dice"
    if spend.hp:
        return "heart"
    return "bullhorn" if spend.timing else "wand-magic-sparkles"
