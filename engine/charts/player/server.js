/** @import { Relay, Reply, Request } from "./types.d.ts" */

const POLL_INTERVAL = 350;
/** Of two fragments that report at one instant, Streamlit runs only the first, so a request can go unanswered. */
const RETRY_INTERVAL = 3000;

/**
 * Sends the player's questions to the server. They go through a component of its own (relay.js), so that a reply
 * does not send the whole run again.
 */
export class Server {
  /** @type {Request} */
  #request = { digest: "", question: null, chart: false, cluster: "", addition: "", serial: 0 };
  /** @type {((reply: Reply) => void)[]} */
  #listeners = [];
  #timer = 0;

  /** @param {() => boolean} isOpen whether the player is on the page */
  constructor(isOpen) {
    this.isOpen = isOpen;
    window.addEventListener("relay-updated", () => this.checkReply());
  }

  /** @param {(reply: Reply) => void} listener */
  onReply(listener) {
    this.#listeners.push(listener);
  }

  /** @param {Partial<Request>} changes */
  send(changes) {
    const wasWanted = wants(this.#request);
    this.#request = { ...this.#request, ...changes, serial: this.#request.serial + 1 };
    if (wasWanted || wants(this.#request)) this.#relay?.setStateValue("request", this.#request);
    if (wants(this.#request) && this.isOpen()) this.#askAgainIn(RETRY_INTERVAL);
  }

  /** @param {number} milliseconds */
  #askAgainIn(milliseconds) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.send({}), milliseconds);
  }

  /**
   * It names the recording too, so that a click that arrives late is not taken for one on the next run's fix.
   * @param {string} flags of the fix
   */
  apply(flags) {
    this.#relay?.setTriggerValue("apply", `${this.#request.digest} ${flags}`);
  }

  undo() {
    this.#relay?.setTriggerValue("undo", true);
  }

  /** Passes on the latest reply, and asks again while more is to come or the server has not had the request. */
  checkReply() {
    const reply = this.#relay?.data;
    clearTimeout(this.#timer);
    if (!reply || reply.digest !== this.#request.digest) return;
    for (const listener of this.#listeners) listener(reply);
    const isBehind = wants(this.#request) && reply.serial !== this.#request.serial;
    if (reply.more || (isBehind && reply.serial === null)) this.#askAgainIn(POLL_INTERVAL);
    else if (isBehind) this.#askAgainIn(RETRY_INTERVAL);
  }

  /** @returns {Relay | undefined} */
  get #relay() {
    return this.isOpen() ? window.scalescopeRelay : undefined;
  }
}

/** @type {(request: Request) => boolean} */
const wants = ({ question, chart, addition }) => Boolean(question || chart || addition);
