/** The link protocol as JavaScript sees it. Its definition is `tablewarden.service.protocol`. */

// biome-ignore lint/suspicious/noExplicitAny: only the service looks inside these
export type Json = Record<string, any>;

export type Translate = (key: string, data?: Record<string, string | number>) => string;

// What interfaces draw

export type Choice = { value: string; label: string };

export interface Input {
  name: string;
  label: string;
  type: "integer" | "number" | "text" | "paragraph" | "lines" | "boolean" | "choice" | "choices";
  value?: unknown;
  required?: boolean;
  choices?: Choice[];
  characters?: boolean;
  min?: number | null;
  max?: number | null;
  hint?: string;
}

export interface Offer {
  key: string;
  label: string;
  command: Json;
  inputs: Input[];
  cost: string;
  hint: string;
  unavailable: string;
  forcible: boolean;
  asks: boolean;
  confirm: string;
  preview: Json | null;
  group: string;
  prominent: boolean;
}

export type Meter = { label: string; value: number; max: number | null; details: string[] };
export type Condition = { id: string; label: string; text: string; amount: number };

export interface PartKinds {
  table: { name: string; status: string; ready: boolean; paused: boolean; meters: Meter[] };
  character: {
    order: string;
    id: string;
    name: string;
    caption: string;
    mine: boolean;
    meters: Meter[];
    conditions: Condition[];
    waiting: string[];
  };
  offers: { of: string; offers: Offer[] };
  task: { order: string; title: string; text: string; yours: boolean; offers: Offer[] };
  card: { order: string; message: string; label: string; roller: string; question: string; offers: Offer[] };
  entry: { order: string; number: number; lines: string[]; offers: Offer[] };
}
export type PartOf<Kind extends keyof PartKinds> = { kind: Kind } & PartKinds[Kind];
export type Part = { [Kind in keyof PartKinds]: PartOf<Kind> }[keyof PartKinds];
export type Parts = Record<string, Part>;
export type View = { to: string[]; whole: boolean; parts: Record<string, Part | null> };

export interface SetupForm {
  presets: { label: string; rulesets: string[] }[];
  rulesets: { name: string; label: string; summary: string; on: boolean; inputs: Input[] }[];
  house: Input[];
  paths: Input[];
  characters: {
    uuid: string;
    name: string;
    kind: "pc" | "npc";
    chosen: boolean;
    member: boolean;
    sheets: Record<string, Input[]>;
  }[];
  missing: { message: string; on_all: boolean }[];
}

// The world

export type User = { id: string; name: string; gm: boolean; active: boolean };
export type Checkpoint = { table: string; epoch: string; entry: number };
export type Watch = { paths: string[]; item_types: string[]; item_paths: string[]; original: string };

export interface ActorFact {
  uuid: string;
  name: string;
  type: string;
  owners: string[];
  values: Json;
  flags: Json;
  items: { uuid: string; name: string; type: string; values: Json }[];
  original?: string | null;
  applied: Record<string, number>;
  effects: string[];
}

export interface MessageFact {
  message: Json;
  actor: ActorFact | null;
  hidden: boolean;
  targets: string[];
}

export interface CombatFact {
  id: string;
  round: number;
  turn?: string | null;
  members?: string[];
  defeated?: string[];
  originals?: Record<string, string>;
  unstarted?: boolean;
}

// Effects

export type Marker = { epoch: string; entry: number };
export type Die = { sides: number; face: number };
export type EffectChange = { key: string; type: "add" | "multiply" | "override"; value: number };

export interface Delta {
  name: string;
  path: string;
  amount: number;
  floor: number | null;
  ceiling_path: string | null;
}

export interface LastingEffect {
  key: string;
  name: string;
  description: string;
  img: string;
  statuses: string[];
  changes: EffectChange[];
}

export interface EffectKinds {
  change: { document: string; marker: Marker; deltas: Delta[] };
  mirror: { document: string; marker: Marker; flag: Json; fields: Json; effects: LastingEffect[] };
  card: {
    message: string;
    content: string;
    speaker: string | null;
    whisper: string[];
    dice: Die[];
    entry?: number | null;
  };
  amend: { message: string; dice: Die[] };
  initiative: { document: string; marker: Marker; add: number | null; rolled: number | null };
  grant: { document: string; source: string; item: string; present: boolean };
}
export type EffectOf<Kind extends keyof EffectKinds> = { kind: Kind; id: string } & EffectKinds[Kind];
export type Effect = { [Kind in keyof EffectKinds]: EffectOf<Kind> }[keyof EffectKinds];

// Frames from the service

export interface Answer {
  result: string;
  message: string;
  entry?: number | null;
  forcible?: boolean;
  /** With the result `unconfirmed`: the real answer, once it is known. */
  later?: Promise<Answer>;
  /** If it could not be sent: resolves once the obstacle that its message names is gone. */
  outdated?: Promise<unknown>;
}

export interface FrameKinds {
  paired: { token: string; table: string };
  welcome: { table: string; version: string; watch: Watch; pc_types: string[] };
  lease: { held: boolean; cursor: number | null; watch: Watch; actors: string[]; messages: string[] };
  conflict: { message: string; choices: Choice[] };
  answer: Answer & { id: string; user: string | null };
  effects: { effects: Effect[]; checkpoint: Checkpoint };
  views: { views: View[] };
  reply: { id: string; user: string | null; data: Json };
  error: { code: string; message: string; id: string | null; user: string | null };
}
export type FrameOf<Kind extends keyof FrameKinds> = { type: Kind } & FrameKinds[Kind];
export type Frame = { [Kind in keyof FrameKinds]: FrameOf<Kind> }[keyof FrameKinds];
