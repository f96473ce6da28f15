/** What can go wrong, and at which step of a spend. */

/** These strike the tab at one end of a step, whatever the step is. */
const TAB = ["reload", "sleep", "lose Foundry"];
const SOCKET = ["drop", "repeat", "cut before", "cut after", "half close", ...TAB];
const PACKET = ["lose", "lose", "repeat", ...TAB];
const WRITE = ["lose", "unanswered", "hang", "half close", ...TAB];

const steps = (way, names, kinds) => names.split(" ").map((name) => [`${way} ${name}`, kinds]);

export const STEPS = Object.fromEntries([
  ...steps("packet", "who here up down", PACKET),
  ...steps("to service", "hello claim message actors caught_up command lookup ask ack saved", SOCKET),
  ...steps("from service", "welcome lease answer effects reply views", SOCKET),
  ...steps("from service", "change", [...SOCKET, "wake late"]),
  ...steps("write", "amend", WRITE),
  ...steps("write", "change mirror card checkpoint", [...WRITE, "stall"]),
]);

/** Where a mistake would cost the most, faults come more often. */
const DELICATE = ["write change", "to service command", "to service ack", "from service change"];

export class Faults {
  /** Each fault that has struck, as "step: kind". */
  struck = [];
  #armed = new Map();

  constructor(chance, note) {
    this.chance = chance;
    this.note = note;
  }

  /** Lays a fault in wait for one of the next few times that some step is taken. */
  arm() {
    const step = this.chance.pick([...Object.keys(STEPS), ...DELICATE, ...DELICATE]);
    this.#armed.set(step, { kind: this.chance.pick(STEPS[step]), spare: this.chance.pick([0, 0, 1, 2]) });
  }

  armNext(step, kind) {
    this.#armed.set(step, { kind, spare: 0 });
  }

  disarm() {
    this.#armed.clear();
  }

  /** The kind of fault that strikes this step, if any does. One of the tab's own is done here. */
  at(step, tab, detail) {
    const fault = this.#armed.get(step);
    const kind = fault && fault.spare-- === 0 ? fault.kind : undefined;
    this.note(tab, kind ? `${step} ← ${kind.toUpperCase()}` : step, detail);
    if (!kind) return;
    this.#armed.delete(step);
    this.struck.push(`${step}: ${kind}`);
    if (TAB.includes(kind)) tab.suffer(kind);
    return kind;
  }
}
