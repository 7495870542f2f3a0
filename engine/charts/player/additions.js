/** @import { Addition, Recording, Reply } from "./types.d.ts" */
/** @import { Server } from "./server.js" */
import { addUp, fromBase64, unzip } from "./replay.js";

/** Fetches what a long run's recording lacks, once it is open: the feed, the findings, and for a zoom the details. */
export class Additions {
  /** @type {Recording | undefined} */
  #recording;
  /** @type {Addition | ""} */
  #asked = "";
  /** @type {Addition[]} The recording lacks each a little longer, until it has been unpacked. */
  #unreceived = [];
  #isZoomed = false;
  #server;
  #added;

  /**
   * @param {Server} server
   * @param {(name: Addition) => void} added is called once the recording has it
   */
  constructor(server, added) {
    this.#server = server;
    this.#added = added;
    server.onReply((reply) => this.#receive(reply).catch(reportError));
  }

  /** @param {Recording} recording */
  load(recording) {
    [this.#recording, this.#asked, this.#unreceived] = [recording, "", recording.partial ? [] : recording.lacks];
    this.#askForNext();
  }

  /** @param {boolean} isZoomed */
  noteZoom(isZoomed) {
    this.#isZoomed = isZoomed;
    if (!this.#asked) this.#askForNext();
  }

  #askForNext() {
    const names = this.#unreceived;
    const next = this.#isZoomed && names.includes("details") ? "details" : names.find((name) => name !== "details");
    if (next) this.#server.send({ addition: (this.#asked = next) });
  }

  /** @param {Reply} reply */
  async #receive({ addition }) {
    const recording = this.#recording;
    if (!recording || !addition || addition.name !== this.#asked) return;
    this.#unreceived = this.#unreceived.filter((name) => name !== addition.name);
    this.#asked = "";
    this.#askForNext();
    if (!this.#asked) this.#server.send({ addition: "" });
    /** @type {Partial<Recording>} */
    const { events, ...parts } = await unzip(fromBase64(addition.packed));
    if (events) recording.events.entry = addUp(events.entry);
    for (const { time } of parts.details ?? []) addUp(time);
    Object.assign(recording, parts, { lacks: recording.lacks.filter((name) => name !== addition.name) });
    if (recording === this.#recording) this.#added(addition.name);
  }
}
