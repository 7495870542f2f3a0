/** @import { LiveReply, OurAnswer, PendingGroup } from "./types.d.ts" */
/** @import { Replay } from "./replay.js" */
import { button, div, element, span, write } from "./dom.js";
import { clock, counted, inSeconds } from "./format.js";

/** The pods that wait at the playhead, each with the cluster's own message beside the model's answer. */
export class PendingPods {
  title = "Pending pods";
  /** @type {Replay | undefined} */
  replay;
  playing = false;
  following = false;
  #search = element("input", { type: "search", placeholder: "Pod, job, any word…", "aria-label": "Filter pods" });
  #failure = element("p", { class: "failure", role: "status" });
  #list = div("pods");
  root = div("pending-panel panel", div("heading", this.#search), this.#failure, this.#list);
  /** @type {LiveReply | undefined} */
  #reply;
  #drawn = "";
  /** @type {{ since: number, text: HTMLElement }[]} */
  #waits = [];
  #pause = () => {};

  get words() {
    return this.#search.value;
  }

  /** @type {(filtered: () => void, pause: () => void) => void} */
  listen(filtered, pause) {
    this.#search.addEventListener("input", filtered);
    this.#pause = pause;
  }

  /** @type {(replay: Replay, resetsView: boolean) => void} */
  load(replay, resetsView) {
    if (resetsView) [this.#search.value, this.#reply] = ["", undefined];
    this.replay = replay;
  }

  pick() {}

  /** @param {LiveReply} reply */
  receive(reply) {
    this.#reply = reply;
  }

  /** @type {(replay: Replay, playing: boolean) => void} */
  show(replay, playing) {
    this.playing = playing;
    const { pending, answers, failure = "", time } = this.#reply ?? {};
    const isCurrent = !playing && pending && time === (this.following ? null : replay.time);
    this.#list.ariaBusy = `${!isCurrent && !playing}`;
    write(this.#failure, failure && `This moment cannot be simulated. ${failure}`);
    const drawn = JSON.stringify([playing, this.following, pending, answers, failure]);
    if ((isCurrent || playing) && drawn !== this.#drawn && !this.#list.matches(":active")) {
      [this.#drawn, this.#waits] = [drawn, []];
      const groups = playing ? [] : (pending?.groups ?? []);
      const none = this.words ? "No pending pod matches the filter." : "No pod is pending at this moment.";
      const more = pending?.leftOut && `${counted(pending.leftOut, "more pod")} can be found with the filter.`;
      const remark = playing ? "Pause to list the pods that are pending." : groups.length ? more : none;
      const rows = groups.map((group) => this.#row(group, answers?.[group.key], Boolean(failure)));
      this.#list.replaceChildren(...rows, remark ? div("none", remark) : "");
    }
    if (isCurrent) for (const { since, text } of this.#waits) write(text, clock(inSeconds(replay.time - since)));
  }

  /** @type {(group: PendingGroup, answer: OurAnswer | undefined, hasFailed: boolean) => HTMLElement} */
  #row({ pod, job, count, since, message, node }, answer, hasFailed) {
    const text = span("muted");
    this.#waits.push({ since, text });
    const others = count > 1 ? ` and ${counted(count - 1, "more pod")} of ${job}` : "";
    const name = pod ? `${pod}${others}` : `${counted(count, "pod")} of ${job}, not yet created`;
    const [first, ...rest] = answer?.sentences.map((sentence) => element("p", {}, sentence)) ?? [];
    const more = rest.length ? element("details", {}, element("summary", {}, "More"), ...rest) : "";
    /** @type {(Node | string)[]} */
    let ours = [first ?? span("muted", hasFailed ? "It has no answer." : "Working it out…"), more];
    if (this.following) ours = [button({ class: "link" }, () => this.#pause(), "Pause for an answer")];
    return div(
      "pod",
      div("name", element("b", {}, name, node && `, stuck on ${node}`), text),
      div("theirs", element("h4", {}, "The cluster says"), message || span("muted", "Nothing so far.")),
      div(
        answer?.differs ? "ours differs" : "ours",
        element("h4", {}, answer?.differs ? "The model disagrees" : "Scalescope says"),
        ...ours,
      ),
    );
  }
}
