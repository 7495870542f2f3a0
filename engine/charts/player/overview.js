/** @import { Finding, Subject } from "./types.d.ts" */
/** @import { Player } from "./player.js" */
/** @import { Replay } from "./replay.js" */
import { button, div, element, span, write } from "./dom.js";
import { clock, counted } from "./format.js";
import { BOOTING, DRAINING, READY } from "./replay.js";
import { clustersInFocus, qualified } from "./stack.js";

const QUESTIONS = 3;

/** What the Why panel shows until something is picked: questions that suit the playhead, and the run's findings. */
export class Overview {
  /** @type {{ subject: Subject, text: string }[]} */
  #suggested = [];
  #none = div("muted");
  #findings = div("findings");
  #player;
  #questions;

  /** @param {Player} player */
  constructor(player) {
    this.#player = player;
    this.#questions = Array.from({ length: QUESTIONS }, (_, place) =>
      button({ class: "question" }, () => player.ask(this.#suggested[place].subject)),
    );
    const questions = div("questions", ...this.#questions, this.#none);
    this.root = div("overview", element("h4", {}, "At the playhead"), questions, this.#findings);
  }

  /** @param {Replay} replay */
  load({ recording, focus }) {
    const findings = recording.findings.filter(({ cluster }) => !focus || !cluster || cluster === focus.name);
    const awaited = recording.partial ? "This is listed once the run is over." : "Looking through the run…";
    this.#findings.replaceChildren(
      element("h4", {}, "Worth a look in this run"),
      ...findings.map((finding) => this.#finding(finding)),
      findings.length ? "" : div("muted", recording.lacks.includes("findings") ? awaited : "Nothing stands out."),
    );
  }

  /** @param {Replay} replay */
  show(replay) {
    const layers = [...clustersInFocus(replay), ...(replay.focus ? [] : [replay])];
    const ordered = replay.isLayered ? layers : layers.toReversed();
    const [jobs, pools] = [ordered.flatMap(waitingJobs), ordered.flatMap(poolsWithNodes)];
    this.#suggested = [...jobs.slice(0, QUESTIONS - Math.min(pools.length, 1)), ...pools];
    write(this.#none, replay.position ? "Nothing is pending, and no node is up." : "Nothing has happened yet.");
    this.#none.hidden = this.#suggested.length > 0;
    this.#questions.forEach((question, place) => {
      question.hidden = place >= this.#suggested.length;
      write(question, this.#suggested[place]?.text ?? "");
    });
  }

  /** @param {Finding} finding */
  #finding({ code, title, text, time, subject }) {
    const open = () => {
      this.#player.seekTime(time);
      if (subject) this.#player.ask(subject);
    };
    const attributes = { class: "finding", "data-code": code, title: "Go to this moment, and ask why" };
    return button(
      attributes,
      open,
      span("time", clock(time)),
      span("text", element("b", {}, title), span("muted", text)),
    );
  }
}

/** @type {(count: number) => string} */
const are = (count) => (count === 1 ? "is" : "are");

/** @type {(replay: Replay) => { subject: Subject, text: string }[]} */
function waitingJobs({ pendingByJob, recording }) {
  const waiting = [...pendingByJob.keys()].filter((job) => pendingByJob[job]);
  return waiting
    .sort((left, right) => pendingByJob[right] - pendingByJob[left])
    .slice(0, QUESTIONS)
    .map((job) => {
      const [name, count] = [recording.jobs[job], pendingByJob[job]];
      const text = `Why ${are(count)} ${counted(count, recording.noun)} of ${name} pending?`;
      return { subject: { kind: "job", name }, text };
    });
}

/** @type {(replay: Replay) => { subject: Subject, text: string }[]} */
function poolsWithNodes({ poolPhases, recording, name: cluster }) {
  const sizes = poolPhases
    .slice(0, -1)
    .map((counts) => (cluster ? 0 : counts[BOOTING]) + counts[READY] + counts[DRAINING]);
  return [...sizes.keys()]
    .filter((pool) => sizes[pool])
    .sort((left, right) => sizes[right] - sizes[left])
    .map((pool) => {
      const [name, count] = [qualified(cluster, recording.pools[pool]), sizes[pool]];
      const text = `Why ${are(count)} ${counted(count, cluster ? "worker" : "node")} of ${name} still up?`;
      return { subject: { kind: "pool", name }, text };
    });
}
