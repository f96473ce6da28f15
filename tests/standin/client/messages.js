/** Chat messages. Every client holds every message; secrecy is only a matter of drawing. */

import { CONST } from "./config.js";
import { Roll } from "./dice.js";
import { Document } from "./document.js";
import { applyMode, modeKey } from "./modes.js";
import { canvas } from "./scenes.js";
import { prepareItemCard, refreshOrigin } from "./summaries.js";
import { renderMessage } from "./ui/chat.js";

export class ChatMessage extends Document {
  static documentName = "ChatMessage";

  prepareData() {
    this.rolls = this._source.rolls.flatMap((json) => {
      try {
        return [Roll.fromJSON(json)];
      } catch {
        return [];
      }
    });
    prepareItemCard(this);
  }

  get author() {
    return game.users.get(this._source.author) ?? null;
  }

  get alias() {
    return this.speaker.alias || this.speakerActor?.name || this.author?.name || "";
  }

  get isAuthor() {
    return this.author === game.user;
  }

  get isRoll() {
    return this.rolls.length > 0;
  }

  get visible() {
    return !this.whisper.length || this.isRoll || this.isAuthor || this.whisper.includes(game.user.id);
  }

  get isContentVisible() {
    if (!this.isRoll || !this.whisper.length) return this.visible;
    return this.whisper.includes(game.user.id) || (this.isAuthor && !this.blind);
  }

  get speakerActor() {
    return ChatMessage.getSpeakerActor(this.speaker);
  }

  getUserLevel(user) {
    return CONST.DOCUMENT_OWNERSHIP_LEVELS[user === this.author ? "OWNER" : "OBSERVER"];
  }

  async renderHTML() {
    return renderMessage(this);
  }

  static getSpeakerActor({ scene, token, actor } = {}) {
    return game.scenes.get(scene)?.tokens.get(token)?.actor ?? game.actors.get(actor) ?? null;
  }

  static getSpeaker({ actor, token, alias } = {}) {
    const given = token && "document" in token ? token.document : token;
    const { controlled } = canvas.tokens;
    // An actor speaks through any of its tokens, so a roll from its own sheet can name an unlinked one.
    const candidates = actor?.getActiveTokens() ?? controlled;
    const placed = given ?? (candidates.find((each) => controlled.includes(each)) ?? candidates[0])?.document;
    const speaking = actor ?? placed?.actor ?? game.user.character;
    return {
      scene: (placed?.parent ?? canvas.scene)?.id ?? null,
      token: placed?.id ?? null,
      actor: speaking?.id ?? null,
      alias: alias ?? placed?.name ?? speaking?.name ?? game.user.name,
    };
  }

  static getWhisperRecipients(name) {
    if (["GM", "DM"].includes(name.toUpperCase())) return game.users.filter((user) => user.isGM);
    if (name.toLowerCase() === "players") return game.users.players;
    return game.users.filter((user) => [user.name, user.character?.name].includes(name));
  }

  static _clean(data) {
    if (data.rolls) data.rolls = data.rolls.map((r) => (typeof r === "string" ? r : JSON.stringify(r)));
    if (data.whisper) data.whisper = data.whisper.map((user) => user._id ?? user);
    return super._clean(data);
  }

  _preCreate(_data, options) {
    const { author, whisper, blind } = this._source;
    const mode = options[modeKey()];
    this.updateSource({ author: author ?? game.user.id, ...(mode && applyMode({ whisper, blind }, mode)) });
  }

  _onWrite(action) {
    if (action === "create") ui.chat.postOne(this);
    else if (action === "update") ui.chat.updateMessage(this);
    else ui.chat.deleteMessage(this.id);
    if (action !== "update") refreshOrigin(this);
  }
}
