"""What a module sees, in a real browser."""

import pytest
from playwright.sync_api import Error, expect

from tests.browser.driver import wait_until

both_generations = pytest.mark.parametrize("generation", [13, 14])
ANA = "game.actors.getName('Ana')"


def heard(tab, name):
    return [arguments for hook, *arguments in tab.evaluate("heard") if hook == name]


@pytest.mark.parametrize("browser", ["chromium", "firefox"])
def test_a_module_starts_in_order_and_strictly_on_a_plain_origin(start, browser):
    table = start(browser=browser)
    gm = table.join(secure=False)
    assert gm.evaluate("heard.flat()") == ["init", "i18nInit", "setup", "ready"]
    assert gm.evaluate("[isSecureContext, 'randomUUID' in crypto]") == [False, False]
    assert gm.evaluate("game.i18n.format('PROBE.hello', {name: 'Bo'})") == "Hello, Bo"
    expect(gm.page.locator("#chat-message")).to_have_css("resize", "vertical")
    expect(gm.card(gm.roll("Ana", 12, 5)).locator(".dice-total")).to_have_text("17")
    gm.evaluate("try { game.nonsense } catch {}")
    assert "game.nonsense" in wait_until(table.take_errors)[0]


@both_generations
def test_unknown_apis_and_wrong_spellings_are_reported(start, generation):
    table = start(generation)
    gm = table.join()
    effect = f"{ANA}.createEmbeddedDocuments('ActiveEffect', [{{name: 'x', %s}}])"
    wrong = {
        13: [
            "new Roll('1').toMessage({}, {messageMode: 'gm'})",
            "ChatMessage.applyMode",
            effect % "system: {changes: []}",
            effect % "duration: {value: 1}",
        ],
        14: [
            f"{ANA}.update({{'flags.-=x': null}})",
            "game.settings.get('core', 'rollMode')",
            effect % "changes: []",
            effect % "duration: {rounds: 1}",
        ],
    }
    unknown = [f"{ANA}.data", "foundry.utils.nope", "game.i18n.localize('PROBE.missing')"]
    for script in unknown + wrong[generation]:
        gm.evaluate(f"async () => {{ try {{ await {script} }} catch {{}} }}")
        assert len(table.take_errors()) == 1, script
    with pytest.raises(Error, match="after the init hook"):
        gm.evaluate("game.keybindings.register('probe', 'late', {})")


@both_generations
def test_writes_fire_hooks_and_obey_permissions(start, generation):
    table = start(generation)
    gm, alice = table.join(), table.join("Alice")
    alice.update_actor("Ana", {"system.health.value": 40})
    alice.update_actor("Ana", {"system.health.value": 31, "flags.probe": {"a": 1, "b": {"c": 1}}})
    wait_until(lambda: gm.actor_value("Ana", "system.health.value") == 31)
    assert heard(alice, "preUpdateActor") == [[alice.user_id]] * 2
    assert (heard(gm, "preUpdateActor"), heard(gm, "updateActor")) == ([], [[alice.user_id]])

    replace = {13: "'flags.probe.==b': {d: 2}", 14: "'flags.probe.b': _replace({d: 2})"}
    alice.evaluate(f"{ANA}.update({{{replace[generation]}}}).then(() => {{}})")
    alice.evaluate(f"{ANA}.unsetFlag('probe', 'a').then(() => {{}})")
    assert table.world.named("Ana")["flags"] == {"probe": {"b": {"d": 2}}}

    with pytest.raises(Error, match="lacks permission"):
        alice.update_actor("Bo", {"name": "Mine"})
    gm.evaluate("Hooks.once('preUpdateActor', () => false)")
    assert gm.evaluate(f"{ANA}.update({{name: 'Vetoed'}})") is None


@both_generations
def test_effects_change_prepared_data_of_one_token(start, generation):
    table = start(generation, "dnd4e")
    gm = table.join()
    change = {"key": "system.attributes.hp.untyped", "value": -2}
    effect = {"name": "Worn", "statuses": ["dazed"]} | (
        {"changes": [change | {"mode": 2}], "flags": {"dnd4e": {"effectData": {}}}}
        if generation == 13
        else {"system": {"changes": [change | {"type": "add"}]}}
    )
    statuses = gm.evaluate(
        """async ([uuid, effect]) => {
          const actor = await fromUuid(uuid);
          await actor.createEmbeddedDocuments("ActiveEffect", [effect]);
          await actor.toggleStatusEffect("prone");
          return [...actor.statuses];
        }""",
        [table.world.uuid("Goblin 1"), effect],
    )
    assert statuses == ["dazed", "prone"]
    assert gm.actor_value("Goblin 1", "system.attributes.hp.max") == 5
    assert gm.actor_value("Goblin 1", "_source.system.attributes.hp.max") == 7
    assert gm.actor_value("Goblin 2", "system.attributes.hp.max") == 7


@pytest.mark.parametrize(
    ("system", "level", "stored"),
    [
        ("pf1", "details.level.value", {"offset": -10}),
        ("dnd5e", "details.level", {"value": 30, "max": None}),
        ("pf2e", "details.level.value", {"value": 30}),
    ],
)
def test_systems_derive_level_and_hit_points(start, system, level, stored):
    table = start(system=system)
    gm = table.join()
    gm.update_actor("Ana", {"system.attributes.hp.value": 30})
    hp = gm.actor_value("Ana", "system.attributes.hp")
    assert (gm.actor_value("Ana", f"system.{level}"), hp["value"], hp["max"]) == (5, 30, 40)
    assert table.world.named("Ana")["system"]["attributes"]["hp"].items() >= stored.items()


@both_generations
def test_an_effect_has_an_icon_by_its_generations_rule(start, generation):
    gm = start(generation).join()
    effects = [{"name": "Plain"}, {"name": "Status", "statuses": ["prone"]}]
    if generation == 14:
        effects.append({"name": "Always", "showIcon": 2})
    gm.evaluate(
        f"(all) => {ANA}.createEmbeddedDocuments('ActiveEffect', all).then(() => {{}})", effects
    )
    assert gm.token_icons("Ana") == {13: ["Status"], 14: ["Always"]}[generation]


def test_systems_refuse_or_change_some_writes(start):
    create = f"async (data) => (await {ANA}.createEmbeddedDocuments('ActiveEffect', [data])).length"
    with pytest.raises(Error, match=r"TypeError.*dnd4e"):
        start(13, "dnd4e").join().evaluate(create, {"name": "Worn"})
    pf2e = start(13, "pf2e").join()
    assert [pf2e.evaluate(create, {"name": s, "statuses": [s]}) for s in ("prone", "dead")] == [
        0,
        1,
    ]
    pf1 = start(13, "pf1").join()
    pf1.update_actor("Ana", {"system.details.xp.value": 0})
    assert pf1.actor_value("Ana", "system.details.xp.value") == 15000


def test_an_unlinked_token_speaks_and_the_server_counts_from_the_launch(start):
    table = start(party=5, linked=False)
    table.world.launched -= 3_600_000
    erin = table.join("Erin")
    message = erin.roll("Eli", 12)
    assert erin.evaluate("(id) => game.messages.get(id).speakerActor.isToken", message)
    since, launch = erin.evaluate("[game.time.serverTime, Date.parse(game.world.lastPlayed)]")
    assert 3_590_000 < since < 3_700_000
    assert 0 <= table.world.launched - launch < 1000


@pytest.mark.parametrize("promised", [True, False])
def test_the_socket_relays_without_echo(start, promised):
    table = start(socket_sender=promised, socket_recipients=promised, query_sender=not promised)
    gm, alice = table.join(), table.join("Alice")
    twin = alice.second_tab()
    alice.evaluate(
        "(id) => void game.socket.emit('module.probe', 1, {recipients: [id]})", gm.user_id
    )
    alice.evaluate("void game.socket.emit('module.probe', 2)")
    sender = [alice.user_id] * promised
    wait_until(lambda: heard(gm, "socket") == [[1, *sender], [2, *sender]])
    wait_until(lambda: [2, *sender] in heard(twin, "socket"))
    assert len(heard(twin, "socket")) == (1 if promised else 2)
    assert alice.evaluate("game.users.activeGM.query('probe.who')") == ["Gamemaster", not promised]
    assert heard(alice, "socket") == []


def test_settings_keep_to_their_scope(start):
    table = start()
    gm, alice = table.join(), table.join("Alice")
    form = gm.open_settings()
    for scope in ("client", "user", "world"):
        form.get_by_label(scope).fill("set")
    form.get_by_role("button", name="Save Changes").click()
    expect(form).to_be_hidden()
    read = "['world', 'client', 'user'].map((key) => game.settings.get('probe', key))"
    wait_until(lambda: alice.evaluate(read) == ["set", "", ""])
    assert gm.second_tab().evaluate(read) == ["set"] * 3
    with pytest.raises(Error, match="lacks permission"):
        alice.evaluate("game.settings.set('probe', 'world', 'mine')")


@pytest.mark.parametrize(("reconnect", "xp"), [("resync", 5), ("reload", 5), ("stale", 1000)])
def test_a_dropped_tab_misses_hooks(start, reconnect, xp):
    table = start(reconnect=reconnect)
    gm = table.join()
    gm.disconnect()
    table.world.update(table.world.uuid("Ana"), {"system.attributes.xp.value": 5})
    gm.reconnect()
    assert (gm.actor_value("Ana", "system.attributes.xp.value"), heard(gm, "updateActor")) == (
        xp,
        [],
    )


def test_a_slow_write_wins_and_a_restore_takes_it_back(start):
    table = start()
    gm = table.join()
    snapshot = table.world.snapshot()
    gm.set_delay(0.2)
    with table.world.lock:
        gm.evaluate(f"void {ANA}.update({{'system.attributes.xp.value': 1}})")
        table.world.update(table.world.uuid("Ana"), {"system.attributes.xp.value": 2})
    wait_until(lambda: gm.actor_value("Ana", "system.attributes.xp.value") == 1)
    table.restore(snapshot, world_id="copy")
    assert gm.evaluate(f"[game.world.id, {ANA}.system.attributes.xp.value]") == ["copy", 1000]


@both_generations
def test_secret_rolls_reach_everyone_but_are_drawn_for_few(start, generation):
    table = start(generation)
    gm, alice = table.join(), table.join("Alice")
    blind = alice.roll("Ana", 3, 5, mode="blind")
    expect(gm.card(blind).locator(".dice-total")).to_have_text("8")
    expect(alice.card(blind).locator(".dice-total")).to_have_text("?")
    assert alice.evaluate("(id) => game.messages.get(id).rolls[0].total", blind) == 8
    whisper = alice.post({"content": "Psst", "whisper": [table.world.named("Bob")["_id"]]}, "Ana")
    gm.wait_for("(id) => game.messages.get(id)?.speakerActor.name === 'Ana'", whisper)
    expect(gm.card(whisper)).to_have_count(0)
    gm.context_menu(blind).get_by_text("Probe").click()
    assert heard(gm, "menu") == [[]]


def test_rolls_evaluate_and_survive_json(start):
    gm = start(dice_so_nice="stalled").join()
    for formula, faces, total in [
        ("2d20kh + 5[Skill]", [4, 17], 22),
        ("(1d20) + (5) - 2 * 3", [10], 9),
        ("{1d20,1d20}kl", [4, 17], 4),
        ("(1d4)d6", [2, 3, 4], 7),
        ("1d20r1", [1, 9], 9),
        ("4dF + 2", [-1, 0, 1, 1], 3),
        ("{1d8x,1d6x}kh", [7, 6, 2], 8),
        ("max(1d4,3)", [2], 3),
        ("2d10x>=10cs>=8", [10, 3, 8], 2),
    ]:
        message = gm.roll(faces=faces, formula=formula)
        [stored] = gm.world.get(f"ChatMessage.{message}")["rolls"]
        again = "(json) => Roll.fromTerms(Roll.fromJSON(json).terms).total"
        assert gm.evaluate(again, stored) == total, formula
    gm.script_dice(11)
    gm.type_in_chat("/r 1d20+5")
    expect(gm.page.locator(".dice-total").last).to_have_text("16")
    gm.evaluate("void game.dice3d.showForRoll(game.messages.contents.at(-1).rolls[0])")
    assert gm.dice_shown()[0]["faces"] == [11]


def test_combat_time_scenes_and_pause(start):
    table = start(system="dnd5e")
    gm, alice = table.join(), table.join("Alice")
    combat = gm.start_combat("Ana", "Goblin 1")
    alice.wait_for("game.combat?.combatant?.name === 'Ana'")
    alice.next_turn()
    gm.wait_for("game.combat.combatant.actor.isToken")
    gm.next_round()
    gm.previous_round()
    wait_until(lambda: heard(alice, "updateWorldTime"))
    gm.activate_scene("Tavern")
    gm.evaluate("game.togglePause(true, {broadcast: true})")
    alice.wait_for("game.paused && canvas.scene.name === 'Tavern' && game.combat === null")
    assert [each[:2] for each in heard(alice, "updateWorldTime")] == [[6, 6], [0, -6]]
    assert (len(heard(alice, "combatTurnChange")), heard(alice, "combatRound")) == (4, [])
    assert [scene["active"] for scene in table.world.all("Scene")] == [False, True]
    gm.end_combat(combat)
    assert table.world.all("Combat") == []


def test_the_tracker_keeps_its_turn_and_follows_tokens(start):
    table = start()
    gm = table.join()
    old, _ = gm.start_combat("Bo"), gm.start_combat("Ana", "Bo", "Goblin 1")
    assert not table.world.get(f"Combat.{old}")["active"]
    gm.evaluate("game.combat.setInitiative(game.combat.turns[1].id, 30)")
    assert gm.evaluate("[game.combat.turn, game.combat.combatant.name]") == [1, "Ana"]
    gm.evaluate("game.combat.turns[2].actor.toggleStatusEffect('dead').then(() => {})")
    assert gm.evaluate("game.combat.turns.map((each) => each.isDefeated)") == [False, False, True]
    gm.evaluate("game.combat.turns[2].token.delete().then(() => {})")
    gm.wait_for("game.combat.turns.length === 2")


def test_controls_windows_and_dialogs(start):
    gm = start().join()
    gm.page.keyboard.press("p")
    gm.scene_control("probe").click()
    gm.open_sheet("Ana", 1).get_by_text("Probe").click()
    sheet = gm.open_sheet("Ana", 2)
    sheet.get_by_label("Toggle Controls").click()
    sheet.get_by_text("Probe").click()
    assert [hook for hook, *_ in gm.evaluate("heard")[4:]] == ["key", "tool", "v1", "v2"]

    before = sheet.bounding_box()
    sheet.locator(".window-title").drag_to(gm.page.locator("#scene-navigation"))
    assert sheet.bounding_box()["y"] < before["y"]

    for button, answer in [("Yes", True), ("No", False), ("Close Window", None)]:
        gm.evaluate("void (window.answer = foundry.applications.api.DialogV2.confirm())")
        gm.page.locator("dialog").get_by_role("button", name=button).click()
        assert gm.evaluate("answer") is answer


def test_the_page_passes_axe_in_both_themes(start):
    gm = start().join()
    gm.roll("Ana", 12)
    for theme in ("light", "dark"):
        gm.set_theme(theme)
        assert gm.axe("#sidebar") == []
    gm.evaluate("document.getElementById('chat').append(document.createElement('button'))")
    assert gm.axe("#sidebar")[0].startswith("button-name")


@pytest.mark.parametrize("usual", [True, False])
def test_the_remaining_switches_work_both_ways(start, usual):
    table = start(
        empty_diff_silent=usual,
        custom_options_relayed=usual,
        user_settings_shared=usual,
        pool_discards_inner_dice=not usual,
        query_tab="first" if usual else "last",
    )
    gm, alice = table.join(), table.join("Alice")
    gm.second_tab().evaluate("void (CONFIG.queries['probe.who'] = () => ['Second tab'])")
    alice.evaluate(
        "Hooks.on('updateActor', (_a, _c, options) => heard.push(['x', 'x' in options]))"
    )
    alice.evaluate("Hooks.on('createSetting', () => heard.push(['setting']))")

    gm.evaluate("game.settings.set('probe', 'user', 'mine')")
    gm.evaluate(f"{ANA}.update({{name: 'Ana'}}, {{x: 1}}).then(() => {{}})")
    gm.evaluate(f"{ANA}.update({{name: 'Anna'}}, {{x: 1}}).then(() => {{}})")
    pool = gm.roll(faces=[4, 17], formula="{1d20,1d20}kh")
    alice.wait_for("(id) => game.messages.has(id)", pool)

    assert heard(alice, "x") == ([[True]] if usual else [[False], [False]])
    assert bool(heard(alice, "setting")) is usual
    assert alice.evaluate("game.messages.contents[0].rolls[0].dice[0].results[0].active") is usual
    [answerer, *_] = alice.evaluate("game.users.activeGM.query('probe.who')")
    assert answerer == ("Gamemaster" if usual else "Second tab")
