/** The tab's socket to the server, and `game.socket` on top of it. */

import { strict } from "./strict.js";

const RETRY_MS = 100;
const query = new URLSearchParams(location.search);
if (!query.has("tab")) query.set("tab", Math.random());

const pending = new Map();
const unsent = [];
let listeners = [];
let websocket;
let lastId = 0;

/** Like socket.io, this keeps what is sent while disconnected, and sends it on reconnecting. */
export function send(message) {
  const text = JSON.stringify(message);
  if (socket.connected) websocket.send(text);
  else unsent.push(text);
}

/** Send, and await the answer. An answer that is lost with the socket never comes. */
export function request(message) {
  const id = ++lastId;
  send({ ...message, id });
  return new Promise((resolve, reject) => pending.set(id, { resolve, reject }));
}

export function dispatch(event, ...args) {
  for (const listener of listeners.filter((each) => each.event === event)) {
    if (listener.once) socket.off(event, listener.fn);
    try {
      listener.fn(...args);
    } catch (error) {
      reportError(error);
    }
  }
}

/** Stay connected, giving each message to `receive`, whose result answers a request. */
export function connect(receive) {
  websocket = new WebSocket(`ws://${location.host}/socket?${query}`);
  websocket.onmessage = ({ data }) => {
    const message = JSON.parse(data);
    const result = message.type ? receive(message) : message.result;
    if (message.type === "welcome") {
      socket.connected = true;
      for (const text of unsent.splice(0)) websocket.send(text);
      dispatch("connect");
    }
    const waiting = pending.get(message.answers);
    pending.delete(message.answers);
    if (message.error) waiting?.reject(new Error(message.error));
    else waiting?.resolve(result);
  };
  websocket.onclose = () => {
    setTimeout(connect, RETRY_MS, receive);
    if (!socket.connected) return;
    socket.connected = false;
    dispatch("disconnect", "transport close");
  };
}

export const socket = strict("game.socket", {
  connected: false,
  get disconnected() {
    return !socket.connected;
  },
  emit(event, data, options) {
    send({ type: "emit", event, data, recipients: options?.recipients });
    return socket;
  },
  on(event, fn) {
    listeners.push({ event, fn });
    return socket;
  },
  once(event, fn) {
    listeners.push({ event, fn, once: true });
    return socket;
  },
  off(event, fn) {
    listeners = listeners.filter((each) => each.event !== event || (fn && each.fn !== fn));
    return socket;
  },
});
