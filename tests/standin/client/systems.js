/** What each game system derives from an actor's stored data, after effects are applied. */

const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);
const itemsOf = (actor, type) => actor.items.filter((item) => item.type === type).map((item) => item.system);
const conModifier = (actor) => Math.floor((actor.system.abilities.con.value - 10) / 2);

const pf1 = {
  derive(actor) {
    const { attributes, abilities, details } = actor.system;
    const classes = itemsOf(actor, "class");
    details.level = { value: sum(classes.map((each) => each.level)) };
    Object.assign(abilities.con, { total: abilities.con.value, mod: conModifier(actor) });
    const { hp } = attributes;
    hp.max = hp.base + sum(classes.map((each) => each.hp)) + abilities.con.mod * details.level.value;
    hp.value = hp.max + hp.offset;
    const pools = actor.items.filter((item) => item.system.tag && item.system.uses);
    actor.system.resources = Object.fromEntries(
      pools.map((item) => [item.system.tag, { ...item.system.uses, _id: item.id }]),
    );
  },
  prepareItem(item) {
    item.addCharges = (count) => item.update({ "system.uses.value": item.system.uses.value + count });
  },
  preUpdate(actor, changes) {
    const hp = changes.system?.attributes?.hp;
    if (hp?.value === undefined) return;
    hp.offset = hp.value - actor.system.attributes.hp.max;
    delete hp.value;
  },
};

const dnd4e = {
  derive({ system: { attributes, details, defences, modifiers } }) {
    for (const pool of [attributes.hp, details.surges]) pool.max += pool.untyped ?? 0;
    const others = [attributes.init, details.saves, details.deathsavebon];
    for (const stat of [...others, ...Object.values(modifiers), ...Object.values(defences)]) {
      stat.value += stat.untyped ?? 0;
    }
    for (const defence of Object.values(defences)) defence.value += modifiers.defences.value;
    details.bloodied = Math.floor(attributes.hp.max / 2);
    details.surgeValue = Math.floor(details.bloodied / 2);
  },
};

const dnd5e = {
  derive(actor) {
    const { attributes, details } = actor.system;
    const classes = itemsOf(actor, "class");
    if (actor.type === "character") details.level = sum(classes.map((each) => each.levels));
    const gained = classes.flatMap((each) => each.advancement.flatMap(({ value }) => Object.values(value)));
    attributes.hp.max ??= sum(gained) + conModifier(actor) * details.level;
    attributes.hp.effectiveMax = attributes.hp.max + attributes.hp.tempmax;
  },
};

const pf2e = {
  derive(actor) {
    const { attributes, details, resources } = actor.system;
    const hpFrom = (type) => sum(itemsOf(actor, type).map((each) => each.hp));
    attributes.hp.max ??= hpFrom("ancestry") + hpFrom("class") * details.level.value;
    actor.getResource = (slug) => (slug === "hero-points" ? (resources?.heroPoints ?? null) : null);
  },
};

/** An actor made with no system data, such as a scratch one, derives nothing. */
const onlyWithData = (system) => ({
  ...system,
  derive: (actor) => actor._source.system.attributes && actor.system.details && system.derive(actor),
});

export const SYSTEMS = Object.fromEntries(
  Object.entries({ pf1, dnd4e, dnd5e, pf2e }).map(([id, system]) => [id, onlyWithData(system)]),
);
