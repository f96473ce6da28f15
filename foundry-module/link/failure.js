/** An effect could not be applied. */
export class EffectFailed extends Error {
  /** @param {string} reason A key under `effect` in the language file. */
  constructor(reason, path = "") {
    super(reason);
    this.reason = reason;
    this.path = path;
  }
}

/**
 * Fails the effect for this reason unless something was found.
 * @template T
 * @param {T | null | undefined} found
 * @returns {T}
 */
export function orFail(found, reason = "gone") {
  if (!found) throw new EffectFailed(reason);
  return found;
}
