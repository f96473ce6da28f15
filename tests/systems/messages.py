"""Chat messages as each game system posts them, built from the shapes in its source.

Each builder gives what `ChatMessage.create` takes: add a speaker, and an audience if it has one.
"""

import copy
import json
import operator
import re
from urllib.parse import quote


def term(kind, *, options=None, **fields):
    return {"class": kind, "options": options or {}, "evaluated": True, **fields}


def die(*faces, sides=20, keep="", **options):
    """`keep` is a modifier that keeps one face, such as kh, kl1, adv or dis."""
    results = [{"result": face, "active": True} for face in faces]
    if keep:
        kept = faces.index(min(faces) if keep.startswith(("kl", "dis", "dh")) else max(faces))
        for result in results[:kept] + results[kept + 1 :]:
            result.update(active=False, discarded=True)
    modifiers = [keep] if keep else []
    fields = {"number": len(faces), "faces": sides, "modifiers": modifiers, "results": results}
    return term("Die", options=options, **fields)


def thrown(faces, number=1, sides=6, modifiers=()):
    """Dice as Foundry evaluates them, with each throw taken from the iterator `faces`.

    Modifiers apply from left to right, and each further throw goes to the end of the results.
    """
    results = [{"result": next(faces), "active": True} for _ in range(number)]
    for modifier in modifiers:
        name, sign, digits = re.fullmatch(r"([a-z]+)(<=|<|>=|)(\d*)", modifier).groups()
        target = int(digits or (sides if name[0] == "x" else 1))
        meets = {"<=": operator.le, "<": operator.lt, ">=": operator.ge, "": operator.eq}[sign]
        if name in ("kh", "kl"):
            active = [each for each in results if each["active"]]
            active.sort(key=lambda each: each["result"], reverse=name == "kh")
            for each in active[target:]:
                each.update(active=False, discarded=True)
        for each in results if name in ("x", "rr") else list(results):
            face = each["result"]
            if (name == "min" and face < target) or (name == "max" and face > target):
                each.update(count=target, rerolled=True)
            elif name[0] in "rx" and each["active"] and meets(face, target):
                replaced = {"active": False, "rerolled": True}
                each |= {"exploded": True} if name[0] == "x" else replaced
                results.append({"result": next(faces), "active": True})
    kind, size = ("FateDie", 3) if sides == "F" else ("Die", sides)
    return term(kind, number=number, faces=size, modifiers=list(modifiers), results=results)


def brackets(*parts):
    inner = roll(*parts)
    return term("ParentheticalTerm", term=inner["formula"], roll=inner)


def pool(*rolls, keep="kh"):
    results = die(*(each["total"] for each in rolls), keep=keep)["results"]
    formulas = [each["formula"] for each in rolls]
    return term("PoolTerm", terms=formulas, modifiers=[keep], rolls=list(rolls), results=results)


def function(name, result, *rolls):
    formulas = [each["formula"] for each in rolls]
    return term("FunctionTerm", fn=name, terms=formulas, rolls=list(rolls), result=result)


def value(part):
    if "results" in part:
        return sum(each.get("count", each["result"]) for each in part["results"] if each["active"])
    return part["roll"]["total"] if "roll" in part else part.get("result", part.get("number"))


def formula(part):
    modifiers = "".join(part.get("modifiers", []))
    match part["class"]:
        case "Die":
            count = 1 if modifiers.startswith(("adv", "dis")) else part["number"]
            return f"{count}d{part['faces']}{modifiers}"
        case "FateDie":
            return f"{part['number']}df{modifiers}"
        case "ParentheticalTerm":
            return f"({part['term']})"
        case "PoolTerm":
            return f"{{{','.join(part['terms'])}}}{modifiers}"
        case "FunctionTerm":
            return f"{part['fn']}({','.join(part['terms'])})"
        case "OperatorTerm":
            return f" {part['operator']} "
    flavor = part["options"].get("flavor")
    return f"{part['number']}[{flavor}]" if flavor else str(part["number"])


def roll(*parts, kind="Roll", **options):
    """The sum of terms and numbers."""
    terms, total = [], 0
    for part in parts:
        amount = value(part) if isinstance(part, dict) else part
        plain = not isinstance(part, dict)
        if terms:
            terms.append(term("OperatorTerm", operator="-" if plain and amount < 0 else "+"))
        terms.append(term("NumericTerm", number=abs(part)) if plain else part)
        total += amount
    return {
        "class": kind,
        "options": options,
        "dice": [],
        "formula": "".join(map(formula, terms)),
        "terms": terms,
        "total": total,
        "evaluated": True,
    }


def stored(each):
    return json.dumps(each, separators=(",", ":"))


def message(*rolls, system_id="worldbuilding", **fields):
    return {
        "type": "base",
        "content": str(rolls[0]["total"]) if rolls else "",
        "flavor": "",
        "rolls": [stored(each) for each in rolls],
        "flags": {},
        "whisper": [],
        "blind": False,
        "_stats": {"systemId": system_id},
        **fields,
    }


def updated(original, update):
    """A message after `message.update`."""
    result = copy.deepcopy(original)
    for path, new in update.items():
        *parents, last = path.split(".")
        holder = result
        for key in parents:
            if not isinstance(holder.get(key), dict):
                holder[key] = {}
            holder = holder[key]
        holder[last] = new
    return result


def core_check(face, bonus=5, flavor="Climb"):
    return message(roll(die(face), bonus), flavor=flavor)


def fate_check(*faces, bonus=2, flavor="Athletics"):
    """`4df + 2`, from faces of -1, 0 and 1."""
    return message(roll(thrown(iter(faces), len(faces), "F"), bonus), flavor=flavor)


def best_of_two(trait, wild, *, sides=8, bonus=1, flavor="Fighting"):
    """`{1d8x,1d6x}kh + 1`, from each die's throws, such as (8, 3) and (4,)."""
    dice = thrown(iter(trait), 1, sides, ["x"]), thrown(iter(wild), 1, 6, ["x"])
    return message(roll(pool(*map(roll, dice)), bonus), flavor=flavor)


def dnd5e_roll(*faces, bonus=5, keep="", kind="skill", dc=None):
    mode = {"adv": 1, "dis": -1}.get(keep[:3], 0)
    options = {"advantageMode": mode, "criticalSuccess": 20, "criticalFailure": 1}
    options |= {} if dc is None else {"target": dc}
    d20 = die(*faces, keep=keep, **options)
    return roll(d20, bonus, kind="D20Roll", configured=True, rollType=kind, **options)


def dnd5e_check(*faces, kind="skill", version=5, **how):
    check = dnd5e_roll(*faces, kind=kind, **how)
    if version == 5:
        fields = {"flags": {"dnd5e": {"messageType": "roll", "roll": {"type": kind}}}}
    elif kind == "death":
        fields = {"type": "save", "system": {"type": "death", "outcome": None}}
    else:
        fields = {"type": "check" if kind == "skill" else kind, "system": {"targets": []}}
    return message(check, system_id="dnd5e", content="", flavor=f"{kind.title()} Roll", **fields)


def pf1_check(face, bonus=5, *, take=None, version=11, subject=None):
    check = roll(die(face), bonus, kind="D20RollPF", critical=20, staticRoll=take, flavor="Swim")
    total, subject = check["total"], {"subject": subject or {"skill": "swm"}}
    numbers = f'data-natural="{face}" data-bonus="{bonus}"'
    if version == 11:
        fields = {"type": "check", "system": subject}
        result = (
            f'<h3 class="roll-total dice-total" {numbers} data-total="{total}">'
            f'<span class="natural">{face}</span><span class="bonus">{bonus:+}</span>'
            f'<span class="total">{total}</span></h3>'
        )
    else:
        fields = {"flags": {"pf1": subject}}
        result = f'<h4 {numbers} class="dice-total">{total}</h4>'
    content = (
        f'<span class="flavor-text">Swim</span>\n<div class="dice-roll">{result}\n'
        '<section class="tooltip-part"><span class="part-formula">1d20</span>'
        f'<span class="part-total">{face}</span>'
        f'<ol class="dice-rolls"><li class="roll die d20">{face}</li></ol></section></div>'
    )
    return message(check, system_id="pf1", content=content, **fields)


def _pf1_link(each, classes=""):
    return (
        f'<a class="inline-roll inline-result{classes}" data-tooltip-text="{each["formula"]}" '
        f'data-roll="{quote(stored(each), safe="@*+/")}"><i class="fa-dice-d20"></i>'
        f"{each['total']}</a>"
    )


def pf1_full_attack(*faces, bonus=6, confirm=11, version=11):
    """A weapon that threatens on 19. Each attack after the first is at 5 less."""
    attacks, content = [], '<h3 class="item-name">Longsword</h3>'
    for place, face in enumerate(faces):
        options = {"kind": "D20RollPF", "critical": 19}
        attack = {
            "attack": roll(die(face), bonus - 5 * place, flavor=f"Attack {place + 1}", **options),
            "damage": [roll(die(6, sides=8), 3, kind="DamageRoll")],
        }
        natural = {20: " natural-20 success", 1: " natural-1 failure"}.get(face, "")
        links = _pf1_link(attack["attack"], natural + " critical-threat" * (face >= 19))
        if face >= 19:
            attack["critConfirm"] = roll(die(confirm), bonus, flavor="Confirmation", **options)
            links += _pf1_link(attack["critConfirm"])
        attacks.append(attack)
        content += (
            f'<div class="chat-attack" data-index="{place}">{links}{_pf1_link(attack["damage"][0])}'
            '<a class="inline-action" data-action="applyDamage" data-value="9">Apply</a></div>'
        )
    rolls = {"rolls": {"attacks": attacks}}
    fields = {"type": "action", "system": rolls}
    if version == 10:
        fields = {"flags": {"pf1": {"metadata": rolls}}}
    return message(system_id="pf1", content=f'<div class="pf1 chat-card">{content}</div>', **fields)


def pf2e_strike(face, bonus=7, *, ac=21, outcome="failure", adjustments=None, hero_point=False):
    """A strike at a creature whose name and AC only the GM sees."""
    outcomes = ["criticalFailure", "failure", "success", "criticalSuccess"]
    degree = outcomes.index(outcome)
    options = {"damaging": True, "identifier": "sword.longsword.melee", "totalModifier": bonus}
    check = roll(die(face), bonus, kind="CheckRoll", degreeOfSuccess=degree, **options)
    word = ["Critical Miss", "Miss", "Hit", "Critical Hit"][degree]
    secret = 'data-visibility="gm" data-whose="opposer"'
    flavor = (
        '<h4 class="action"><strong>Melee Strike: Longsword</strong></h4>'
        '<div class="target-dc-result"><div class="target-dc" data-visibility="gm">'
        f"<span {secret}>Vampire Count</span> <span {secret}>AC {ac}</span></div>"
        f'<div class="result degree-of-success">Result: <span class="{outcome}">{word}</span> '
        f"<span {secret}>by {check['total'] - ac:+}</span></div></div>"
    )
    context = {
        "type": "attack-roll",
        "dc": {"value": ac, "slug": "ac", "scope": "attack"},
        "outcome": outcome,
        "unadjustedOutcome": outcome,
        "dosAdjustments": adjustments or {},
        "isReroll": hero_point,
        "options": ["check:reroll", "check:reroll:hero-points"] if hero_point else [],
        "contextualOptions": {"postRoll": [f"check:total:natural:{face}"]},
    }
    fields = {"flavor": flavor, "flags": {"pf2e": {"context": context}}}
    if hero_point:
        block = '<div class="{}"><div class="dice-roll"><h4 class="dice-total">{}</h4></div></div>'
        old, new = ("reroll-discard", bonus + 2), ("reroll-second", check["total"])
        fields["content"] = block.format(*old) + block.format(*new)
    return message(check, system_id="pf2e", **fields)


def _dnd4e_roll(d20, *bonuses, **options):
    parts = map(brackets, (d20, *bonuses))
    return roll(*parts, kind="RollWithOriginalExpression", **options)


def dnd4e_attack(*faces, bonus=6, defence=17, show_defence=False):
    """One roll for each target."""
    rolls = []
    for place, face in enumerate(faces):
        natural = {20: "critical", 1: "fumble"}.get(face, "")
        state = natural or ("hit" if face + bonus >= defence else "miss")
        target = {
            "target": f"Kobold {place + 1}",
            "targetID": f"kobold{place + 1}",
            "total": face + bonus,
            "def": "ac",
            "deftext": f"AC {defence}" if show_defence else "AC",
            "critstate": natural,
            "hitstate": state,
            "hittext": state.title(),
        }
        rolls.append(_dnd4e_roll(die(face, critical=20, fumble=1), bonus, multirollData=target))
    flavor = "Attack Roll: Sweeping Blow<br />Greataxe vs <strong>AC</strong>"
    return message(*rolls, system_id="dnd4e", flavor=flavor, content="0")


def dnd4e_save(face, *, death=False, dc=None):
    """Only a save whose dialog gave a `dc` has a target on its die."""
    if death:
        d20, flavor = die(face, critical=20, fumble=9), "Rolling Death Saving Throw"
    else:
        d20 = die(face, critical=21, fumble=0, **({} if dc is None else {"target": dc}))
        flavor = f"Rolling Saving Throw (DC {dc or 10})"
    return message(_dnd4e_roll(d20), system_id="dnd4e", flavor=flavor)


def dnd4e_skill(face, bonus=5):
    check = _dnd4e_roll(die(face, critical=21, fumble=0), bonus)
    return message(check, system_id="dnd4e", flavor="Ana uses Athletics.")


def dnd4e_initiative(face, flavor="Ana rolls for initiative!"):
    """From the sheet. The tracker's is a core roll."""
    parts = ["1d20", "@init", 0.03, 0.0042]
    initiative = _dnd4e_roll(die(face, critical=20, fumble=1), 3, 0.03, 0.0042, parts=parts)
    return message(initiative, system_id="dnd4e", flavor=flavor)


def dnd4e_healing(power, face=4, bonus=7):
    parts = brackets(die(face, sides=6)), brackets(bonus)
    healing = roll(*parts, kind="RollWithOriginalExpression", hitTypeHealing=True)
    return message(healing, system_id="dnd4e", flavor=f"{power} - Healing Roll (Healing)")


def trinity_pool(title, *faces):
    boxes = "".join(f"<div>{face}</div>" for face in faces)
    content = f'<div><h2 style="text-align: center;">{title}</h2>{boxes}<p>Difficulty: 1</p></div>'
    return message(roll(die(*faces, sides=10)), system_id="trinity", content=content)
