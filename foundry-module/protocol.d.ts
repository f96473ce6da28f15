// Generated from docs/protocol.schema.json by `python -m tests.test_protocol`. Do not edit.

export type Published = Inbound | Outbound | SetupForm | Rules;
export type Inbound =
  | Pair
  | RequestPairing
  | Hello
  | Claim
  | Release
  | Command
  | Lookup
  | Refresh
  | Ack
  | Saved
  | Ask
  | Users
  | Message
  | Deleted
  | Actors
  | Combat
  | Scene
  | Clock
  | CaughtUp;
export type JsonValue = any;
export type Outbound =
  PairingRequested | Paired | Welcome | Lease | Conflict | Answer | Effects | Views | Reply | Error;

/**
 * Trades a pairing code for a token. Answered by `paired`; `hello` may follow.
 */
export interface Pair {
  protocol: number;
  version?: string | null;
  type?: "pair";
  code: string;
  label: string;
  world?: World | null;
  table?: string | null;
  token?: string | null;
}
export interface World {
  id: string;
  title: string;
  system: string;
  system_version?: string;
  generation: number;
  round_seconds?: number;
}
/**
 * Asks for a token with no code. The fields are those of `pair`.
 *
 * Answered by `pairing_requested`, then by `paired` once the GM presses Allow on the start page.
 * Closing the connection withdraws the request.
 */
export interface RequestPairing {
  protocol: number;
  version?: string | null;
  type?: "request_pairing";
  label: string;
  world: World;
  table?: string | null;
  token?: string | null;
}
/**
 * Answered by `welcome`, then by this user's view.
 */
export interface Hello {
  protocol: number;
  version?: string | null;
  type?: "hello";
  token: string;
  user?: string | null;
  world?: World | null;
  patches?: boolean;
  fetches_forms?: boolean;
}
/**
 * Asks for the writer's role, now or when its holder leaves. Answered by `lease`.
 */
export interface Claim {
  type?: "claim";
  checkpoint?: Checkpoint | null;
}
/**
 * The last entry that a world has seen. It lives in a world setting, so backups carry it.
 */
export interface Checkpoint {
  table: string;
  epoch: string;
  entry: number;
}
/**
 * Gives up the writer's role or the wait for it, because Foundry's own socket dropped.
 */
export interface Release {
  type?: "release";
}
/**
 * Answered by `answer`. A repeat of an id gets the first answer and does nothing.
 *
 * Ids are each user's own, or each pairing's if no user is named. Another command under an id
 * that has been used gets `error`.
 */
export interface Command {
  type?: "command";
  id: string;
  user?: string | null;
  command: {
    [k: string]: JsonValue;
  };
}
/**
 * Asks what became of a command. If it never arrived, the answer is `expired` for good.
 */
export interface Lookup {
  type?: "lookup";
  id: string;
  user?: string | null;
}
/**
 * Asks for the whole view of a user whose tab has just opened.
 */
export interface Refresh {
  type?: "refresh";
  user?: string | null;
}
export interface Ack {
  type?: "ack";
  id: string;
  landed?: {
    [k: string]: number;
  };
  error?: string;
  actor?: Actor | null;
}
/**
 * Its owner can store anything, so an odd name, item or sum never spoils the frame.
 */
export interface Actor {
  uuid: string;
  name: string;
  type: string;
  owners?: string[];
  values?: {
    [k: string]: JsonValue;
  };
  flags?: {
    [k: string]: JsonValue;
  };
  items?: Item[];
  original?: string | null;
  applied?: {
    [k: string]: number;
  };
  effects?: string[] | null;
}
export interface Item {
  uuid: string;
  name: string;
  type: string;
  values?: {
    [k: string]: JsonValue;
  };
}
/**
 * The world has stored a checkpoint that `effects` gave it.
 */
export interface Saved {
  type?: "saved";
  checkpoint: Checkpoint;
}
/**
 * Answered by `reply`, or by `error` with the same id.
 */
export interface Ask {
  type?: "ask";
  id: string;
  user?: string | null;
  question:
    | AskAmendment
    | AskInstallModule
    | AskLease
    | AskSetup
    | AskConfigure
    | AskEnlist
    | AskResolve
    | AskConsole
    | AskReview
    | AskRules
    | AskHistory
    | AskUndo
    | AskForm
    | AskPrice
    | AskFarewell;
}
/**
 * Replies `{"update": …}`, the changes that make a message show an `amend` effect.
 */
export interface AskAmendment {
  kind?: "amendment";
  effect: string;
  message: {
    [k: string]: JsonValue;
  };
}
/**
 * Has the service put its own release of the module in the Foundry on its computer.
 */
export interface AskInstallModule {
  kind?: "install_module";
}
/**
 * Replies `{}` to the writer alone, which asks before it writes after a silence.
 */
export interface AskLease {
  kind?: "lease";
}
/**
 * Replies with a `SetupForm`.
 */
export interface AskSetup {
  kind?: "setup";
  /**
   * @maxItems 2000
   */
  actors: Actor[];
}
/**
 * Replies `{"lines": […]}`: what the draft writes. Without `preview`, it is written.
 */
export interface AskConfigure {
  kind?: "configure";
  draft: Draft;
  preview: boolean;
}
export interface Draft {
  rulesets: string[];
  settings?: {
    [k: string]: JsonValue;
  };
  characters?: Member[];
}
export interface Member {
  actor: Actor;
  set?: {
    [k: string]: JsonValue;
  };
}
/**
 * Adds an actor from its sheet, with opening balances read from it. Replies `{}`.
 */
export interface AskEnlist {
  kind?: "enlist";
  actor: Actor;
  role: "pc" | "npc" | "companion";
  master?: string | null;
}
/**
 * Settles a `conflict` by one of its choices. Replies `{}`, or `{"token": …}` for a new table.
 *
 * The link then stores any token, clears the world's checkpoint if it got one, and reconnects.
 */
export interface AskResolve {
  kind?: "resolve";
  choice: string;
  /**
   * @maxItems 2000
   */
  actors: Actor[];
  preview?: boolean;
}
/**
 * Replies `{"path": …}`, a one-time link to add to the service's address. GMs only.
 */
export interface AskConsole {
  kind?: "console";
  page: "console" | "review" | "rules" | "recap" | "discord";
}
/**
 * Replies `{"html": …, "chapter": N, "chapters": [{"number", "title"}], "choices": …}`.
 *
 * The HTML is the asker's edition: a whole page without scripts, for a sandboxed frame. `choices`
 * has a list of `{"value", "label"}` for `character`, `ruleset` and `kind`, which here is `show`.
 */
export interface AskReview {
  kind?: "review";
  chapter?: number | null;
  campaign?: boolean;
  entry?: string;
  character?: string;
  ruleset?: string;
  show?: string;
  text?: string;
  page?: number | null;
}
/**
 * Replies with `Rules`: those that are on, in sentences, as far as the asker may know them.
 */
export interface AskRules {
  kind?: "rules";
}
/**
 * Replies `{"entries": […], "more": true}`: a page of `entry` parts, newest first. GMs only.
 */
export interface AskHistory {
  kind?: "history";
  before: number;
}
/**
 * Replies `{"lines": […], "command": …}`: all that undoing an entry takes back, and how.
 */
export interface AskUndo {
  kind?: "undo";
  entry: number;
}
/**
 * Replies with the whole `Offer`, inputs included. It is the `form` of that offer in a view.
 */
export interface AskForm {
  kind?: "form";
  who?: string | null;
  offer: string;
}
/**
 * Replies `{"cost": …, "unavailable": …}`, as an offer of that command would have them.
 */
export interface AskPrice {
  kind?: "price";
  command: {
    [k: string]: JsonValue;
  };
}
/**
 * Pauses the table. Replies `{"html": …, "private_html": …}`. GMs only.
 *
 * `html` is what every player may see, for a journal entry. `private_html` is a whole page with
 * all that the table keeps, for a file. It is null if `html` leaves nothing out.
 */
export interface AskFarewell {
  kind?: "farewell";
}
export interface Users {
  type?: "users";
  /**
   * @maxItems 1000
   */
  users: User[];
}
export interface User {
  id: string;
  name: string;
  gm: boolean;
  active: boolean;
}
/**
 * A chat message as it now is: it was posted, or someone other than the link changed it.
 *
 * After an `amend` that failed, or one of a message that others have changed, it is sent again.
 */
export interface Message {
  type?: "message";
  message: {
    [k: string]: JsonValue;
  };
  actor?: Actor | null;
  hidden?: boolean;
  targets?: string[];
  late?: boolean;
  edited?: boolean;
  editor?: string | null;
  history?: boolean;
  too_large?: boolean;
}
/**
 * A chat message is gone.
 */
export interface Deleted {
  type?: "deleted";
  message: string;
}
/**
 * Actors as they now are: those that `lease` or a mirror named, whenever they change.
 */
export interface Actors {
  type?: "actors";
  /**
   * @maxItems 2000
   */
  actors: Actor[];
  gone?: string[];
  flag_editor?: string | null;
  editor?: string | null;
}
/**
 * A combat as it now is. Round 0 means that it has not started or is deleted.
 */
export interface Combat {
  type?: "combat";
  id: string;
  round: number;
  turn?: string | null;
  /**
   * @maxItems 2000
   */
  members?: string[];
  /**
   * @maxItems 2000
   */
  defeated?: string[];
  originals?: {
    [k: string]: string;
  };
  unstarted?: boolean;
  /**
   * @maxItems 2000
   */
  crs?: number[];
}
/**
 * The active map.
 */
export interface Scene {
  type?: "scene";
  id: string;
  name: string;
}
export interface Clock {
  type?: "clock";
  time: number;
  paused?: boolean;
}
/**
 * Ends the catch-up. Combats that it did not report are over.
 */
export interface CaughtUp {
  type?: "caught_up";
  now?: number | null;
}
export interface PairingRequested {
  type: "pairing_requested";
  number: number;
}
export interface Paired {
  type: "paired";
  token: string;
  table: string;
}
export interface Welcome {
  type: "welcome";
  table: string;
  version: string;
  watch: Watch;
  pc_types: string[];
  installs_module: boolean;
}
/**
 * What the link reads from each actor. Paths start at the prepared document.
 */
export interface Watch {
  paths: string[];
  item_types: string[];
  item_paths: string[];
  original: string;
  cr: string;
}
/**
 * Whether this connection is the writer. Sent again, held, when it must catch up anew.
 */
export interface Lease {
  type: "lease";
  held: boolean;
  cursor: number | null;
  watch: Watch;
  actors: string[];
  messages: string[];
}
/**
 * In place of the lease: the world and the ledger disagree, and the GM must choose.
 */
export interface Conflict {
  type: "conflict";
  message: string;
  choices: Choice[];
}
export interface Choice {
  value: string;
  label: string;
}
export interface Answer {
  type: "answer";
  id: string;
  user: string | null;
  result: string;
  message: string;
  entry: number | null;
  forcible: boolean;
}
/**
 * To the writer alone. Once they are done, it stores the checkpoint, at most every few
 * seconds, and says `saved`.
 */
export interface Effects {
  type: "effects";
  effects: (Change | Mirror | Card | Amend | Initiative | Grant)[];
  checkpoint: Checkpoint;
}
/**
 * Adds to numbers on an actor or item. The acknowledgement gives what landed, by name.
 */
export interface Change {
  kind: "change";
  id: string;
  document: string;
  marker: Marker;
  deltas: Delta[];
}
/**
 * Written to `flags.tablewarden.marker`, with the document's UUID, in the change's own update.
 *
 * A change is skipped if a marker with the same epoch and UUID has reached its entry. The flag
 * also keeps what the last few changes landed, so that a repeat is acknowledged with the same
 * amounts.
 */
export interface Marker {
  epoch: string;
  entry: number;
}
/**
 * An amount to add at a path: to the stored number if there is one, else to the prepared.
 *
 * A blank holds 0. A checkbox holds 0 or 1, and is written as a boolean.
 */
export interface Delta {
  name: string;
  path: string;
  amount: number;
  floor: number | null;
  ceiling_path: string | null;
}
/**
 * Makes an actor match the ledger: its flag and fields in one update, then its effects.
 */
export interface Mirror {
  kind: "mirror";
  id: string;
  document: string;
  marker: Marker;
  flag: {
    [k: string]: JsonValue;
  };
  fields: {
    [k: string]: JsonValue;
  };
  effects: ActiveEffect[];
}
export interface ActiveEffect {
  key: string;
  name: string;
  description: string;
  img: string;
  statuses: string[];
  changes: EffectChange[];
}
export interface EffectChange {
  key: string;
  type: "add" | "multiply" | "override";
  value: number;
}
/**
 * Posts a chat card, unless a message with this id exists.
 */
export interface Card {
  kind: "card";
  id: string;
  message: string;
  content: string;
  speaker: string | null;
  whisper: string[];
  dice: Die[];
  entry: number | null;
  summary: Summary | null;
}
export interface Die {
  sides: number | "F";
  face: number;
}
/**
 * A card at a glance.
 */
export interface Summary {
  title: string;
  caption: string;
  lines: SummaryLine[];
  by_hand: string[];
}
/**
 * It reads `start`, `strong`, `end`.
 */
export interface SummaryLine {
  start: string;
  strong: string;
  end: string;
  currency: string;
  icon: string;
  omits_speaker: boolean;
  is_note: boolean;
  balances: number[];
}
/**
 * Amends a posted roll: the link asks `amendment` with the message, and applies the update.
 *
 * The update keeps Tablewarden's lines for the card in `flags.tablewarden.notes`, as plain text
 * by entry number, and marks those of undone entries in `flags.tablewarden.undone`. A spend
 * may also have a summary in `flags.tablewarden.sources`. They are
 * drawn only where the message's content is visible.
 */
export interface Amend {
  kind: "amend";
  id: string;
  message: string;
  dice: Die[];
}
/**
 * Moves an actor in the combat that holds it, with a marker on the combatant.
 */
export interface Initiative {
  kind: "initiative";
  id: string;
  document: string;
  marker: Marker;
  add: number | null;
  rolled: number | null;
}
/**
 * Makes sure that an actor has a copy of an item, under a given id, or no longer has it.
 */
export interface Grant {
  kind: "grant";
  id: string;
  document: string;
  source: string;
  item: string;
  present: boolean;
}
/**
 * The writer gets those of every active user, to pass on; others get their own.
 */
export interface Views {
  type: "views";
  views: View[];
}
export interface View {
  to: string[];
  whole: boolean;
  parts: {
    [k: string]: TablePart | CharacterPart | OffersPart | TaskPart | ChatPart | CardPart | EntryPart | null;
  };
  patches: {
    [k: string]: {
      [k: string]: {
        [k: string]: JsonValue;
      };
    };
  };
}
/**
 * The head of the panel, under the key `table`.
 */
export interface TablePart {
  kind: "table";
  name: string;
  status: string;
  ready: boolean;
  paused: boolean;
  rules: string;
  meters: Meter[];
  session: number | null;
}
/**
 * A balance at a glance, and the details that go with it.
 */
export interface Meter {
  label: string;
  value: number;
  max: number | null;
  details: string[];
  currency: string;
  icon: string;
  words: string;
  temporary: number;
  held: number;
  debt_of: string;
  adjustable: boolean;
}
/**
 * A character's balances, under the key `character:ID`.
 */
export interface CharacterPart {
  kind: "character";
  order: string;
  id: string;
  name: string;
  caption: string;
  mine: boolean;
  meters: Meter[];
  conditions: Condition[];
  waiting: string[];
  in_party: boolean;
  absent: boolean;
  asking: boolean;
}
/**
 * A lasting state that shows on the token and, where the game system can, takes effect.
 */
export interface Condition {
  id: string;
  label: string;
  text: string;
  amount: number;
}
/**
 * The offers that go with the part whose key is `of`: the table's, or a character's.
 */
export interface OffersPart {
  kind: "offers";
  of: string;
  offers: Offer[];
}
/**
 * Something that a user may do now, or the reason why they may not.
 */
export interface Offer {
  key: string;
  label: string;
  command: {
    [k: string]: JsonValue;
  };
  inputs: Input[];
  icon: string;
  cost: string;
  price: Price | null;
  hint: string;
  unavailable: string;
  forcible: boolean;
  asks: boolean;
  confirm: string;
  button: string;
  form: {
    [k: string]: JsonValue;
  } | null;
  group: string;
  group_key: string;
  prominent: boolean;
  shortcut: string;
  pick: string;
}
/**
 * One control of a form. `lines` gives a list of strings, one a line; so does `choices`.
 */
export interface Input {
  name: string;
  label: string;
  type: "integer" | "number" | "text" | "paragraph" | "lines" | "boolean" | "choice" | "choices";
  value: JsonValue;
  required: boolean;
  choices: Choice[];
  min: number | null;
  max: number | null;
  hint: string;
}
export interface Price {
  points: number;
  icon: string;
  currency: string;
  worded: boolean;
}
/**
 * Something that waits for someone: a request, a verdict, a notice. The GM's queue.
 */
export interface TaskPart {
  title: string;
  text: string;
  style: "request" | "bargain" | "prompt" | "notice";
  who: string;
  name: string;
  occasion: string;
  heading: string;
  details: string;
  kind: "task";
  order: string;
  held: string;
  yours: boolean;
  offers: Offer[];
  more: string[];
  page: ("recap" | "discord") | null;
}
/**
 * A task's chat card, under the key `chat:MESSAGE`. The writer posts the message.
 */
export interface ChatPart {
  kind: "chat";
  message: string;
  task: string;
  outcome: Outcome | null;
  opened_by: string;
  ended_by: string;
}
/**
 * How a task ended. One that has `lapsed` was never answered.
 */
export interface Outcome {
  title: string;
  text: string;
  style: "request" | "bargain" | "prompt" | "notice";
  who: string;
  name: string;
  occasion: string;
  heading: string;
  details: string;
  status: "approved" | "denied" | "withdrawn" | "accepted" | "declined" | "answered" | "lapsed";
  choice: string;
  reply: string;
  lines: string[];
  currency: string;
  icon: string;
  moved: string;
  balances: number[];
}
/**
 * Buttons for a chat message. A message with several tests has a part for each.
 */
export interface CardPart {
  kind: "card";
  order: string;
  message: string;
  label: string;
  roller: string;
  who: string;
  total: number | null;
  question: string;
  refusal: string;
  offers: Offer[];
  more: string[];
}
/**
 * One of the latest ledger entries, in words. The GM's has Undo among its offers.
 */
export interface EntryPart {
  kind: "entry";
  order: string;
  number: number;
  lines: string[];
  offers: Offer[];
}
export interface Reply {
  type: "reply";
  id: string;
  user: string | null;
  data: {
    [k: string]: JsonValue;
  };
}
/**
 * Before `welcome`, and for `storage` and `unauthenticated`, the connection then closes.
 */
export interface Error {
  type: "error";
  code:
    | "malformed"
    | "too_large"
    | "version"
    | "unauthenticated"
    | "bad_code"
    | "code_needed"
    | "denied"
    | "expired"
    | "origin"
    | "busy"
    | "not_writer"
    | "forbidden"
    | "refused"
    | "storage"
    | "internal";
  message: string;
  id: string | null;
  user: string | null;
}
export interface SetupForm {
  presets: Preset[];
  rulesets: RulesetForm[];
  house: Input[];
  paths: Input[];
  characters: CharacterForm[];
  missing: MissingStat[];
}
/**
 * A game, and the rulesets that suit it.
 */
export interface Preset {
  label: string;
  rulesets: string[];
}
export interface RulesetForm {
  name: string;
  label: string;
  summary: string;
  on: boolean;
  inputs: Input[];
  game: string;
  fit: "this" | "any" | "other";
  caution: string;
  on_sheets: string[];
}
export interface CharacterForm {
  uuid: string;
  name: string;
  kind: "pc" | "npc";
  chosen: boolean;
  member: boolean;
  sheets: {
    [k: string]: Input[];
  };
}
/**
 * A stat whose path finds no number on some player characters.
 */
export interface MissingStat {
  message: string;
  on_all: boolean;
}
export interface Rules {
  rulesets: Description[];
}
export interface Description {
  name: string;
  label: string;
  summary: string;
  topics: Topic[];
}
export interface Topic {
  title: string;
  paragraphs: Paragraph[];
}
/**
 * One rule.
 */
export interface Paragraph {
  text: string;
  subject: string;
  note: string;
}
