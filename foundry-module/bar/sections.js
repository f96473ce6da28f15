/**
 * Sorts a view's offers into the sections of a pop-over.
 * @import { Offer } from "../protocol.js"
 * @import { Parts, Translate } from "../types.js"
 * @import { Character } from "./tiles.js"
 * @typedef {{key: string, heading: string, offers: Offer[], isMinor?: boolean}} Section A minor one has small buttons.
 */
import { MANAGE, offersOf, partsOf } from "../ui/parts.js";

/**
 * The GM's awards come first, then spends on their own latest roll, then aid for others' rolls, then the rest.
 * @param {Parts} parts
 * @param {Character} character
 * @param {Translate} t
 * @returns {Section[]}
 */
export function characterSections(parts, { id, key, mine }, t) {
  const cards = partsOf(parts, "card").sort((a, b) => Number(b.who === id) - Number(a.who === id));
  const onRolls = cards.flatMap((card) => {
    const isOwn = card.who === id;
    const offers = card.offers.filter(
      ({ shortcut, command, unavailable }) => shortcut && command.who === id && (isOwn || !unavailable),
    );
    const whose = isOwn && mine ? "own" : "other";
    const words = { name: card.roller, label: card.label, total: card.total ?? "" };
    const heading = t(`bar.roll.${whose}${card.total == null ? "_hidden" : ""}`, words);
    const isMinor = offers.every(({ unavailable }) => unavailable);
    return offers.length ? [{ key: card.key, heading, offers, isMinor }] : [];
  });
  const offers = inPlay(parts, key);
  const awards = offers.filter(({ pick }) => pick);
  const rest = offers.filter(({ pick }) => !pick);
  return [
    ...(awards.length ? [{ key: "awards", heading: "", offers: awards }] : []),
    ...onRolls,
    ...grouped(rest, t(onRolls.length ? "bar.other_spends" : "bar.spends")).map((section) => ({
      ...section,
      isMinor: Boolean(section.key),
    })),
  ];
}

/**
 * An item's offers, without those that only the panel shows. The menu has the table's.
 * @param {Parts} parts
 * @param {string} key
 */
export const inPlay = (parts, key) =>
  offersOf(parts, key === "menu" ? "table" : key).filter(({ group_key }) => group_key !== MANAGE);

/**
 * @param {Offer[]} offers
 * @param {string} first The heading of those that are prominent, or have no group.
 * @returns {Section[]}
 */
export function grouped(offers, first) {
  const groups = new Map([["", { key: "", heading: first, offers: /** @type {Offer[]} */ ([]) }]]);
  for (const offer of offers) {
    const key = offer.prominent ? "" : offer.group_key;
    const group = groups.get(key) ?? { key, heading: offer.group, offers: [] };
    groups.set(key, group);
    group.offers.push(offer);
  }
  return [...groups.values()].filter((group) => group.offers.length);
}

/**
 * What an item's peek offers, a click sooner than its pop-over: a player's usual spends and requests,
 * or the GM's menu.
 * @param {Parts} parts
 * @param {string} key
 */
export function quickOffers(parts, key) {
  const part = parts[key];
  if (key !== "menu" && !(part?.kind === "character" && part.mine)) return [];
  return inPlay(parts, key).filter(({ prominent, asks, unavailable }) => (prominent || asks) && !unavailable);
}

/**
 * What names an offer for good. A key does not, if it holds a roll's id.
 * @param {Offer} offer
 */
export const shortcutOf = ({ shortcut, key }) => shortcut || key;
