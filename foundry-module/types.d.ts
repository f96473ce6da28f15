/** Types that the module builds on the generated ones in `protocol.d.ts`. */

import type * as protocol from "./protocol.js";

export type Json = Record<string, protocol.JsonValue>;

export type Translate = (key: string, data?: Record<string, string | number>) => string;

/** A frame from the service. */
export type Frame = protocol.Outbound;
export type FrameOf<Type extends Frame["type"]> = Extract<Frame, { type: Type }>;

export type Effect = FrameOf<"effects">["effects"][number];
export type EffectOf<Kind extends Effect["kind"]> = Extract<Effect, { kind: Kind }>;

export type Part = NonNullable<protocol.View["parts"][string]>;
export type PartOf<Kind extends Part["kind"]> = Extract<Part, { kind: Kind }>;
/** A user's view of the table, by each part's key. */
export type Parts = Record<string, Part>;

/** A form control. The module's own forms leave out the fields that they do not use. */
export type Input = Pick<protocol.Input, "name" | "label" | "type"> & Partial<protocol.Input>;

// Foundry has globals called `Actor`, `Combat` and `ActiveEffect`.
export type ActorFact = protocol.Actor & Required<Pick<protocol.Actor, "values" | "flags">>;
export type CombatFact = protocol.Combat;
export type MessageFact = protocol.Message;
export type ActiveEffectData = protocol.ActiveEffect;

/** What became of a command: the service's answer, or the module's own when none came. */
export interface Answer extends Pick<FrameOf<"answer">, "result" | "message"> {
  entry?: number | null;
  forcible?: boolean;
  /** With the result `unconfirmed`: the real answer, once it is known. */
  later?: Promise<Answer>;
  /** If the command could not be sent: resolves once commands can be sent again. */
  outdated?: Promise<unknown>;
}
