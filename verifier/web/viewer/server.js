// Asks `ratchetlog serve`, whose answers come bit by bit as lines of JSON.

/** @import {Progress} from "./types.js" */
/** @typedef {Record<string, (message: any) => void>} Listeners By the kind of message. */

const TOKEN = new URLSearchParams(location.search).get("token") ?? "";
const MORE_TO_COME = 202;

/**
 * @param {string} path
 * @param {string} job
 * @param {object} [body]
 */
async function post(path, job, body) {
  const request = { method: "POST", body: JSON.stringify(body), keepalive: path === "cancel" };
  try {
    const response = await fetch(`/${path}?${new URLSearchParams({ token: TOKEN, job })}`, request);
    return { status: response.status, text: await response.text() };
  } catch {
    return {
      status: 0,
      text: "The viewer has stopped. Run 'ratchetlog serve' again, and open the address that it prints.",
    };
  }
}

/** One kind of question. Asking it again cancels the answer that is under way. */
export class Question {
  /** @type {Question[]} */
  static all = [];
  static onChange = () => {};

  /** @type {?Progress} */
  progress = null;
  /** The answer goes on, but nobody is waiting for it. */
  isInBackground = false;
  #job = "";

  /**
   * @param {string} path
   * @param {string} doing Such as "Searching".
   */
  constructor(path, doing) {
    this.path = path;
    this.doing = doing;
    Question.all.push(this);
  }

  get isRunning() {
    return this.#job !== "";
  }

  /**
   * True once the whole answer has come. After a failure `listeners.error` has been told.
   * @param {object} body
   * @param {Listeners} listeners
   */
  async ask(body, listeners, isInBackground = false) {
    this.cancel();
    const job = crypto.randomUUID();
    this.#job = job;
    this.progress = null;
    this.isInBackground = isInBackground;
    Question.onChange();
    let unread = "";
    let isWhole = true;
    for (let answer = await post(this.path, job, body); ; answer = await post("more", job)) {
      // An earlier cancellation may have overtaken the question.
      if (this.#job !== job) {
        if (answer.status === MORE_TO_COME) post("cancel", job);
        return false;
      }
      const isAnswer = answer.status === 200 || answer.status === MORE_TO_COME;
      const lines = isAnswer
        ? (unread + answer.text).split("\n")
        : [JSON.stringify({ error: answer.text }), ""];
      unread = lines.pop() ?? "";
      for (const line of lines.filter(Boolean)) isWhole = this.#deliver(line, listeners) && isWhole;
      if (answer.status !== MORE_TO_COME) break;
      Question.onChange();
    }
    this.#job = "";
    Question.onChange();
    return isWhole;
  }

  cancel() {
    if (this.isRunning) post("cancel", this.#job);
    this.#job = "";
    Question.onChange();
  }

  /**
   * @param {string} line
   * @param {Listeners} listeners
   */
  #deliver(line, listeners) {
    let message;
    try {
      message = JSON.parse(line);
    } catch {
      return false; // The job died in mid-line, and the next line says so.
    }
    const [[kind, content]] = Object.entries(message);
    if (kind === "progress") this.progress = content;
    listeners[kind]?.(content);
    return kind !== "error";
  }
}

addEventListener("pagehide", () => {
  for (const question of Question.all) question.cancel();
});
