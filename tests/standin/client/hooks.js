/** `Hooks`: synchronous, never awaited, and cancelled only by `false`. */

import { strict, violation } from "./strict.js";

const RETIRED = { renderChatMessage: "renderChatMessageHTML" };
let listeners = [];
let lastId = 0;

function run(listener, args) {
  if (listener.once) Hooks.off(listener.hook, listener.id);
  try {
    return listener.fn(...args);
  } catch (error) {
    reportError(error);
  }
}

const listening = (hook) => listeners.filter((listener) => listener.hook === hook);

export const Hooks = strict("Hooks", {
  on(hook, fn, { once = false } = {}) {
    if (Object.hasOwn(RETIRED, hook)) violation(`the hook ${hook} is deprecated: use ${RETIRED[hook]}`);
    listeners.push({ hook, fn, once, id: ++lastId });
    return lastId;
  },
  once: (hook, fn) => Hooks.on(hook, fn, { once: true }),
  off(hook, fnOrId) {
    listeners = listeners.filter((each) => each.hook !== hook || ![each.fn, each.id].includes(fnOrId));
  },
  call: (hook, ...args) => listening(hook).every((listener) => run(listener, args) !== false),
  callAll(hook, ...args) {
    for (const listener of listening(hook)) run(listener, args);
    return true;
  },
});

/** Fire a hook once for each class in an application's chain, `{}` standing for the class's name. */
export function callForClasses(pattern, app, ...args) {
  for (let cls = app.constructor; cls.name !== "Strict"; cls = Object.getPrototypeOf(cls)) {
    if (cls.name) Hooks.callAll(pattern.replace("{}", cls.name), app, ...args);
  }
}
