"""Chat messages as popular modules leave them, built from the shapes in their source."""

from tests.systems.messages import die, dnd5e_roll, formula, message, roll, stored, value

DAMAGE = roll(die(6, sides=8), 3, kind="DamageRoll")
_ITEM = (
    '<div class="chat-card activation-card"><section class="card-header"><header class="summary">'
    '<div class="name-stacked"><span class="title">Pike</span><span class="subtitle">Martial</span>'
    "</div></header></section></div>"
)


def _d20s(each):
    faces = (result["result"] for result in each["terms"][0]["results"])
    ends = {1: " min", 20: " max"}
    items = "".join(f'<li class="roll die d20{ends.get(face, "")}">{face}</li>' for face in faces)
    return f'<ol class="dice-rolls">{items}</ol>'


def _core_tooltip(each):
    d20 = each["terms"][0]
    return (
        '<div class="dice-tooltip"><section class="tooltip-part">'
        f'<span class="part-formula">{formula(d20)}</span>'
        f'<span class="part-total">{value(d20)}</span>{_d20s(each)}</section></div>'
    )


def _item_card(*rolls, activity, flags, content="", **fields):
    ours = {"dnd5e": {"messageType": "usage", "activity": {"type": activity}}}
    return message(*rolls, system_id="dnd5e", content=_ITEM + content, flags=ours | flags, **fields)


def _midi_row(place, ac, hit, show_ac):
    symbol = "fa-check midi-qol-hit hit" if hit else "fa-times midi-qol-miss miss"
    shown = f'<span class="midi-qol-ac-value">{ac}</span>' if show_ac else ""
    return (
        f'<li class="target {"success" if hit else "failure"} midi-qol midi-qol-hit-class" '
        f'data-uuid="Token.goblin{place}"><i class="midi-qol-hit-symbol fas {symbol}"></i>'
        f'<span class="midi-qol-gmTokenName">Goblin King</span>{shown}</li>'
    )


def midi_attack(face, *acs, show_ac=True, saves=()):
    """An attack at +5 on targets with these ACs. `saves` are theirs, against a rider."""
    attack = dnd5e_roll(face, kind="attack", dc=acs[0] if len(acs) == 1 else None)
    hits = [face == 20 or (face > 1 and attack["total"] >= ac) for ac in acs]
    rows = (_midi_row(place, ac, hits[place], show_ac) for place, ac in enumerate(acs))
    content = (
        '<div class="midi-qol-attack-roll"><div class="midi-attack-roll dice-roll">'
        f'<div class="dice-formula">{attack["formula"]}</div><section class="tooltip-part">'
        f'{_d20s(attack)}<div class="total"><span class="value">{face}</span></div></section>'
        f'<h4 class="dice-total">{attack["total"]}<div class="midi-attack-reasons">Flanking</div>'
        f'</h4></div></div><ul class="midi-qol-hits-display">{"".join(rows)}</ul>'
    )
    flags = {
        "attackRoll": attack,
        "attackTotal": attack["total"],
        "d20AttackRoll": face,
        "isCritical": face == 20,
        "isFumble": face == 1,
        "isHit": any(hits),
        "hitTargetUuids": [f"Token.goblin{place}" for place, hit in enumerate(hits) if hit],
    }
    others = [DAMAGE] if any(hits) else []
    others += [roll(die(each), 2, kind="D20Roll") for each in saves]
    return _item_card(
        attack, *others, activity="attack", flags={"midi-qol": flags}, content=content
    )


def ready_set_roll_attack(*faces, **how):
    """The module draws the rolls as the card is shown, so its content holds none."""
    attack = dnd5e_roll(*faces, kind="attack", **how)
    item_formula = roll(die(7), kind="BasicRoll")
    flags = {"rsr5e": {"quickRoll": True, "processed": True, "renderAttack": True}}
    return _item_card(
        attack, DAMAGE, item_formula, activity="attack", flags=flags, flavor="vanilla"
    )


def _beyond20_total(each, struck=False):
    colour = {20: "crit", 1: "fail"}.get(value(each["terms"][0]), "normal")
    classes = f"beyond20-roll-value beyond20-roll-detail-{colour}"
    classes += " beyond20-roll-detail-discarded" if struck else ""
    return (
        f'<span class="beyond20-tooltip"><span class="{classes}">{each["total"]}</span>'
        '<span class="dice-roll beyond20-tooltip-content">'
        f'<div class="dice-formula">{each["formula"]}</div>{_core_tooltip(each)}</span></span>'
    )


def beyond20(*faces, keep=None, title="Stealth (+5)", damage=None):
    """A whole roll at +5 for each face. `keep` is `max` or `min`, and `damage` is a d20's face."""
    rolls = [roll(die(face), 5) for face in faces]
    kept = [faces.index(keep(faces))] if keep else range(len(faces))
    cells = "".join(
        f'<div class="beyond20-roll-cell">{_beyond20_total(each, place not in kept)}</div>'
        for place, each in enumerate(rolls)
    )
    content = (
        f'<div class="beyond20-header"><span class="beyond20-title">{title}</span></div>'
        f'<div class="beyond20-roll-result beyond20-roll-cells">{cells}</div>'
    )
    if damage:
        rolls.append(roll(die(damage), 3))
        content += f'<div class="beyond20-roll-damage">{_beyond20_total(rolls[-1])}</div>'
    content = f'<div class="beyond20-message">{content}</div>'
    return message(*rolls, system_id="dnd5e", content=content)


def tokenbar(faces, *, system_id="dnd5e", dc=15, mode="roll", what="savingthrow", key="dex"):
    """A GM's request for saves at +5. `faces` is by actor id, with None for one yet to roll."""
    request = {"type": "save" if key == "dex" else "misc", "key": key}
    name = '<span>Dexterity Saving Throw</span> <span class="gm-only">against the trap</span>'
    flags = {"dc": dc, "name": name, "requests": [request], "rollmode": mode, "what": what}
    rows, rolls = "", []
    for actor, face in faces.items():
        token = {"id": f"T{actor}", "uuid": f"Scene.crypt.Token.T{actor}", "actorid": actor}
        token |= {"name": actor, "showname": True, "showtoken": True}
        result = ""
        if face:
            kind = "death" if key == "death" else "save"
            made = dnd5e_roll(face, kind=kind) if system_id == "dnd5e" else roll(die(face), 5)
            rolls.append(made)
            token |= {"roll": made, "total": made["total"], "reveal": True}
            token |= {"passed": made["total"] >= dc} if dc else {}
            result = (
                '<div class="dice-total"><div class="dice-result"><span class="smoke-screen">...'
                f'</span><span class="total">{made["total"]}</span></div ></div >'
                f"{_core_tooltip(made)}"
            )
        flags[f"token{token['id']}"] = token
        rows += f'<li class="item" data-item-id="T{actor}">{result}</li>'
    return message(
        system_id=system_id,
        content=f'<div class="monks-tokenbar {what}"><ol>{rows}</ol></div>',
        flags={"monks-tokenbar": flags},
    ) | {"rolls": [stored(each) for each in rolls if system_id == "dnd5e"]}
