"""Three novas and a failing dam."""

from tablewarden.service.demo.script import Script, pc


def script() -> Script:
    s = Script(
        "Signal Fire",
        "Theo",
        ["flux"],
        [
            pc("Halcyon", "Hana", 1, 10, xp=20, set={"flux": {"quantum": 3, "flux": 1}}),
            pc("Redline", "Rafa", 1, 10, xp=12, set={"flux": {"quantum": 2, "flux": 3}}),
            pc("Moth", "Mina", 1, 10, set={"flux": {"quantum": 2}}),
        ],
    )
    s.gm("session.start")
    s.act("halcyon", "flux.use", cost=3, power="Flight")
    s.fact("roll.pool", who="moth", name="Cloak", faces=[1, 4, 6, 2], source="power")
    s.round(1)
    s.act("redline", "flux.max_out", pool=2, enhancement=1, dice=(8, 5))
    s.act("redline", "flux.stunt", quick=True, kind="dot", trait="Mega-Speed")
    s.act("redline", "flux.use", quick=True, cost=6, power="Mega-Speed")
    s.round(2)
    s.act("halcyon", "flux.use", cost=8, power="Quantum Attack")
    s.end_combat()
    s.next_week()

    s.gm("session.start")
    s.ask("halcyon", "flux.recover", points=11)
    s.answer("approve")
    s.act("moth", "flux.max_out", pool=2, dice=(1, 5))
    s.act("moth", "flux.use", cost=4, power="Phasing")
    s.ask("redline", "flux.advance", kind="improve", trait="Mega-Speed", xp=12)
    s.answer("approve")
    s.next_week()

    s.gm("session.start")
    s.act("moth", "flux.use", cost=3, power="Cloak")
    s.fact("roll.pool", who="moth", name="Cloak", faces=[9, 3, 8, 1], source="power", blind=True)
    s.round(1)
    s.act("halcyon", "flux.max_out", pool=3, enhancement=1, dice=(10, 8, 3, 9))
    s.act("halcyon", "flux.stunt", quick=True, kind="new_trait", trait="Force Field")
    s.act("halcyon", "flux.use", quick=True, cost=9, power="Force Field")
    s.round(2)
    s.act("redline", "flux.use", cost=14, power="Mega-Speed")
    s.act("moth", "flux.momentum", note="The spillway gate holds.")
    s.end_combat()
    s.ask("redline", "flux.recover", points=10, rapid=True)
    s.answer("approve")
    s.fact("roll.pool", who="halcyon", name="Might + Athletics", faces=[1, 2, 7, 5])
    return s
