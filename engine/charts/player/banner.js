/** @import { LivePlayer } from "./live.js" */
/** @import { Status } from "./types.d.ts" */
import { button, div, element, icon, singleClickButton, span, write } from "./dom.js";
import { clock, inSeconds } from "./format.js";

const WALL_CLOCK = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "long" });
/** @type {Partial<Record<Status["state"], string>>} */
const WAITS = { reading: "Reading the recording…", listing: "Waiting for the watch to list the cluster…" };

/** @type {(status: Status) => boolean} */
export const isLive = ({ state }) => state === "live" || state === "lost";

/** Says that this is a real cluster, which moment of it is shown, and what is not known of that moment. */
export class Banner {
  /** The file's. */
  name = "";
  #mark = span("mark");
  #title = element("b");
  #moment = span("moment");
  #trouble = element("p", { class: "trouble", role: "status" });
  #limitations = element("p", { class: "limitations", tabindex: "0" });
  #back;
  #whatIf;

  /** @param {LivePlayer} player */
  constructor(player) {
    const title = "Simulate on from this moment, with every pod where it is. The real cluster is not touched";
    this.#back = button({}, () => player.follow(), icon("jump"), "Back to the present");
    this.#whatIf = singleClickButton({ class: "what-if", title }, () => player.whatIf());
    const line = div("line", this.#mark, this.#title, this.#moment, span("buttons", this.#back, this.#whatIf));
    this.root = div("banner", line, this.#trouble, this.#limitations);
  }

  /**
   * @param {Status} status
   * @param {number | null} time that of the playhead, once there is a picture
   * @param {{ following: boolean, isCutOff: boolean, isWorking: boolean }} player
   */
  show(status, time, { following, isCutOff, isWorking }) {
    const { state, context, note = "", beganAt = 0, end = 0, limitations = [] } = status;
    const trouble = troubleOf(status, time, isCutOff);
    const isCurrent = state === "live" && !isCutOff;
    const mark = isLive(status) && !following ? "Paused" : following && isCurrent ? "Live" : "Recording";
    const isLost = isCutOff || state === "silent" || (state === "lost" && following);
    this.root.dataset.mark = isLost ? "Not live" : mark;
    write(this.#mark, this.root.dataset.mark);
    write(this.#title, `Real cluster: ${context || this.name}`);
    const isBehind = time !== null && isLive(status) && end - time >= 2000;
    const shown = time === null ? "" : WALL_CLOCK.format(beganAt + time);
    write(this.#moment, WAITS[state] ?? (isBehind ? `${shown}, ${clock(inSeconds(end - time))} ago` : shown));
    write(this.#trouble, trouble);
    write(this.#limitations, [note, ...limitations].join(" ").trim());
    write(this.#whatIf, isWorking ? "Making the scenario…" : "What if, from here");
    this.#back.hidden = time === null || following || !isLive(status);
    this.#whatIf.hidden = time === null;
  }
}

/** @type {(status: Status, time: number | null, isCutOff: boolean) => string} */
function troubleOf({ state, why = "", gaps = [], beganAt = 0, end = 0 }, time, isCutOff) {
  const since = (/** @type {number} */ tick) => WALL_CLOCK.format(beganAt + tick);
  if (isCutOff)
    return "Scalescope is not answering, so this page is not up to date. Check that its command still runs.";
  if (state === "failed") return why;
  if (state === "silent") return `The watch has recorded nothing since ${since(end)}. Check that it still runs.`;
  const gap = gaps.findLast((each) => time !== null && each.start <= time && time <= (each.end ?? Infinity));
  if (gap && (state !== "lost" || gap.end !== null))
    return `This moment is in a gap of the recording, because ${gap.why}. The cluster is shown as it last was.`;
  if (state !== "lost") return "";
  return `The cluster has not been seen since ${since(gaps.at(-1)?.start ?? end)}, because ${why}. It is shown as it last was, and the watch keeps trying.`;
}
