/** @import { Relay, Reply, Request } from "./types.d.ts" */

const POLL_INTERVAL = 350;

/**
 * Sends the player's questions to the server. They go through a component of its own (relay.js), so that a reply
 * does not send the whole run again.
 */
export class Server {
  /** @type {Request} */
  #request = { digest: "", question: null, chart: false, cluster: "", serial: 0 };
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
    if (reply.more || (reply.serial === null && wants(this.#request)))
      this.#timer = setTimeout(() => this.send({}), POLL_INTERVAL);
  }

  /** @returns {Relay | undefined} */
  get #relay() {
    return this.isOpen() ? window.scalescopeRelay : undefined;
  }
}

/** @type {(request: Request) => boolean} */
const wants = ({ question, chart }) => Boolean(question) || chart;
