/** Seeded chance and a virtual clock, so that a minute's outage costs no time and can be repeated. */
import { AsyncLocalStorage } from "node:async_hooks";
import { createHash } from "node:crypto";
import { setImmediate as microtasksDone } from "node:timers/promises";

export class Chance {
  #draws = 0;

  constructor(seed) {
    this.seed = seed;
  }

  next = () =>
    createHash("md5")
      .update(`${this.seed}/${this.#draws++}`)
      .digest()
      .readUInt32BE() /
    2 ** 32;
  between = (least, most) => least + Math.floor(this.next() * (most - least + 1));
  pick = (items) => items[this.between(0, items.length - 1)];
  odds = (probability) => this.next() < probability;
}

/**
 * Runs one event at a time. An event may belong to a page, as do the timers that it sets: they
 * wait while the page sleeps, and are forgotten once it is closed.
 */
export class Clock {
  now = Date.UTC(2026, 0, 1);
  #events = new Set();
  #page = new AsyncLocalStorage();

  /** Takes over the globals that the link reads time and chance from. */
  constructor(chance) {
    this.chance = chance;
    globalThis.setTimeout = (action, ms) => this.after(ms, action, this.#page.getStore());
    const { clearTimeout } = globalThis;
    globalThis.clearTimeout = (event) => this.#events.delete(event) || event?.action || clearTimeout(event);
    Date.now = () => this.now;
    Math.random = chance.next;
  }

  after(ms, action, page) {
    const event = { at: this.now + ms, action, page };
    this.#events.add(event);
    return event;
  }

  wait(ms) {
    return new Promise((resolve) => this.after(ms, resolve));
  }

  /** Runs events until a promise settles. The clock stands still for an event outside any page. */
  async runUntil(promise) {
    let running = true;
    Promise.allSettled([promise]).then(() => {
      running = false;
    });
    while (running) {
      const event = [...this.#events].reduce((first, each) => (each.at < first.at ? each : first));
      const { at, action, page } = event;
      this.now = at;
      if (page?.wakes > at) {
        event.at = page.wakes + this.chance.between(0, 20);
        continue;
      }
      this.#events.delete(event);
      if (!page) await action();
      else if (!page.closed) this.#page.run(page, action);
      await microtasksDone();
    }
    return promise;
  }
}

/** One direction of a connection. It may be slow or dead, but never reorders. */
export class Line {
  #queue = [];
  #stalledUntil = 0;
  #dead = false;

  /** With a `page`, the line leads to it. */
  constructor(clock, page) {
    this.clock = clock;
    this.page = page;
    this.latency = clock.chance.pick([1, 1, 5, 20, 80]);
  }

  put(arrive) {
    if (this.#dead) return;
    if (this.#queue.push({ due: this.clock.now + this.latency, arrive }) === 1) this.#schedule();
  }

  stall(ms) {
    this.#stalledUntil = this.clock.now + ms;
  }

  /** What is on its way still arrives. */
  end() {
    this.#dead = true;
  }

  cut() {
    this.end();
    this.#queue = [];
  }

  #schedule() {
    const due = Math.max(this.#queue[0].due, this.#stalledUntil, this.clock.now);
    const deliver = () => {
      const next = this.#queue.shift();
      if (this.#queue.length) this.#schedule();
      return next?.arrive();
    };
    this.clock.after(due - this.clock.now, deliver, this.page);
  }
}
