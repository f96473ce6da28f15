/** What the service's `editor` package sends and takes. */

// biome-ignore lint/suspicious/noExplicitAny: an imported file may hold any value at any key
export type Value = any;
export type Item = Record<string, Value>;
export type Path = (string | number)[];
export type Edit = [Path, Value];

export interface Draft {
  document: Item;
  text: string;
  has_file: boolean;
  version: string;
  base: Item | null;
}

export interface Key {
  name: string;
  label: string;
  kind: string;
  hint?: string;
  group?: string;
  default?: Value;
  /** What it holds when it first becomes needed. */
  first?: Value;
  /** The words for being turned off, and for being empty on purpose. */
  off?: string;
  blank?: string;
  /** How its chip reads, with `{value}` or the names of a table's keys. */
  chip?: string;
  needs?: { key: string; values: Value[] };
  choices?: [Value, string][];
  keys?: Key[];
  /** The kind of a list's items, or the section that an id is from. */
  of?: string;
}

export interface Source {
  id: string;
  group: "table" | "preset" | "shipped";
  name: string;
  game: string;
  summary: string;
  icon: string;
  on: boolean;
  suits: boolean;
}

export interface Opened {
  draft: Draft;
  keys: Key[];
  sources: Source[];
}

export interface Remark {
  path: Path;
  text: string;
  warns: boolean;
  fix: { label: string; edits: Edit[] } | null;
}

export interface Meter {
  label: string;
  value: number;
  max: number | null;
  icon: string;
  temporary: number;
}

export interface Button {
  icon: string;
  key: string;
  label: string;
  cost: string;
  unavailable: string;
  verb: string;
}

export interface Preview {
  events: [string, string][];
  story: { text: string; meters: Meter[] }[];
  /** How many steps a trial may have. */
  max_steps: number;
  holders: { name: string; meters: Meter[] }[];
  conditions: string[];
  /** By spend's id: the icon that its effect suggests. */
  icons: Record<string, string>;
  roll: { who: string; label: string; formula: string; total: number; buttons: Button[] } | null;
  areas: { title: string; buttons: Button[] }[];
}

export interface Checked {
  /** With an id for everything. */
  document: Item;
  text: string;
  mistakes: Remark[];
  notes: Remark[];
  preview: Preview | null;
}

export interface Changes {
  gone: string[];
  new: string[];
  said: string[];
  turns_on: boolean;
  warnings: string[];
}
