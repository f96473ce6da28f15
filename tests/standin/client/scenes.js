/** Scenes and their tokens. */

import { Actor } from "./actors.js";
import { Collection } from "./collection.js";
import { send } from "./connection.js";
import { Document } from "./document.js";
import { Hooks } from "./hooks.js";
import { Strict, strict } from "./strict.js";

/** A token as it is drawn on the canvas. */
export class Token extends Strict {
  constructor(document) {
    super();
    this.document = document;
  }

  get id() {
    return this.document.id;
  }

  get name() {
    return this.document.name;
  }

  get actor() {
    return this.document.actor;
  }

  control() {
    const released = canvas.tokens.controlled;
    canvas.tokens.controlled = [this];
    for (const token of released) Hooks.callAll("controlToken", token, false);
    Hooks.callAll("controlToken", this, true);
  }

  release() {
    canvas.tokens.controlled = canvas.tokens.controlled.filter((token) => token !== this);
    Hooks.callAll("controlToken", this, false);
  }

  setTarget(targeted = true) {
    this._target(game.user, targeted);
    send({ type: "target", token: this.document.id, targeted });
  }

  /** Foundry shares each user's targets with everyone who views the scene. */
  _target(user, targeted) {
    user.targets[targeted ? "add" : "delete"](this);
    Hooks.callAll("targetToken", user, this, targeted);
  }
}

export class TokenDocument extends Document {
  static documentName = "Token";
  #actor = null;
  object = new Token(this);

  get actor() {
    return this.actorLink ? this.baseActor : this.#actor;
  }

  get baseActor() {
    return game.actors.get(this.actorId) ?? null;
  }

  get isLinked() {
    return this.actorLink;
  }

  getUserLevel(user) {
    return this.baseActor?.getUserLevel(user) ?? 0;
  }

  _loadActor(source) {
    if (source && this.#actor) this.#actor._load(source);
    else this.#actor = source ? new Actor(source, { parent: this }) : null;
  }
}

export class Scene extends Document {
  static documentName = "Scene";

  activate() {
    return this.update({ active: true });
  }

  async view() {
    canvas.scene = this;
    canvas.tokens.controlled = [];
    Hooks.callAll("canvasReady", canvas);
    return this;
  }

  _onWrite(_action, changes) {
    if (changes.active) queueMicrotask(() => this.view());
  }
}

export class Scenes extends Collection {
  get active() {
    return this.find((scene) => scene.active);
  }

  get viewed() {
    return canvas.scene ?? undefined;
  }

  get current() {
    return this.viewed ?? this.active;
  }
}

export const canvas = strict("canvas", {
  scene: null,
  get ready() {
    return Boolean(canvas.scene);
  },
  tokens: strict("canvas.tokens", {
    controlled: [],
    get placeables() {
      return canvas.scene?.tokens.map((token) => token.object) ?? [];
    },
    get: (id) => canvas.scene?.tokens.get(id)?.object,
  }),
});
