/** Makes a use of anything that the stand-in does not know fail the test. */

/** What the server said on connecting: release, switches, schema and so on. */
export const setup = {};

export const isV14 = () => setup.release.generation >= 14;

/** Report a breach as a page error, so that it counts even if the caller catches the throw. */
export function violation(text) {
  const error = new Error(`Foundry stand-in: ${text}`);
  reportError(error);
  throw error;
}

/** Refuse keys of `data` that belong to the other generation. */
export function checkSpelling(what, data, v13Keys, v14Keys) {
  const wrong = (isV14() ? v13Keys : v14Keys).find((key) => key in data);
  if (wrong) violation(`"${wrong}" is not how v${setup.release.generation} spells ${what}`);
}

const PROBED_BY_THE_PLATFORM = new Set(["then", "toJSON"]);

/** A prototype that catches reads which nothing before it in the chain has answered. */
function trap(base, nameOf) {
  return new Proxy(Object.create(base), {
    get(target, key, receiver) {
      if (key in target || typeof key === "symbol" || PROBED_BY_THE_PLATFORM.has(key)) {
        return Reflect.get(target, key, receiver);
      }
      return violation(`${nameOf(receiver)}.${key} is not an API that it knows`);
    },
  });
}

export function strict(name, members) {
  return Object.setPrototypeOf(
    members,
    trap(Object.prototype, () => name),
  );
}

/** The base of classes whose instances and statics are strict. */
export class Strict {}
Object.setPrototypeOf(
  Strict.prototype,
  trap(Object.prototype, (instance) => instance.constructor.name),
);
Object.setPrototypeOf(
  Strict,
  trap(Function.prototype, (cls) => cls.name),
);
