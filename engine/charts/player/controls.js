/** @import { Player } from "./player.js" */
/** @import { Replay } from "./replay.js" */
import { button, div, element, icon, offer, span, write } from "./dom.js";
import { clock, length, ROUND_TIMES, roundTime } from "./format.js";

/** At 1×, any run takes this long to play. */
const PLAYING_TIME = 30_000;
const SPEEDS = [0.01, 0.1, 0.25, 0.5, 1, 2, 4, 8];
const STEP_SIZES = /^(1s|5s|10s|30s|1m|5m|15m|1h|6h|1d|10d)$/;

export class Controls {
  #end = 0;
  #playing = false;
  #speed = element("select", { "aria-label": "Speed", title: "At 1× the whole run plays in 30 seconds" });
  #stepSize = element("select", { "aria-label": "Step size", title: "How far a step goes" });
  #slider = element("input", { type: "range", min: "0", "aria-label": "Time" });
  #now = span("now");
  #total = span("muted");
  #play;
  #back;
  #forward;
  #reset;
  #jumps;

  /** @param {Player} player */
  constructor(player) {
    const label = (/** @type {string} */ name, keys = "") => ({ "aria-label": name, title: `${name}${keys}` });
    this.#play = button(
      { class: "primary", title: "Play or pause (Space)" },
      () => player.togglePlay(),
      icon("play"),
      "Play",
    );
    this.#reset = button({ class: "reset", ...label("Reset") }, () => player.reset(), icon("reset"));
    this.#back = button(label("Step back", " (←; with Shift, one decision)"), () => player.step(-1), icon("back"));
    this.#forward = button(
      label("Step forward", " (→; with Shift, one decision)"),
      () => player.step(1),
      icon("forward"),
    );
    this.#jumps = /** @type {const} */ (["preemption", "scaling"]).map((kind) => {
      const name = kind === "scaling" ? "Next scaling event" : "Next preemption";
      return { kind, button: button(label(name), () => player.jump(kind), icon("jump"), `Next ${kind}`) };
    });
    const act = {
      class: "act",
      title: "Submit or cancel a job, resize a pool, fail a node, change a queue's limits or cause a fault",
    };
    const more = button({ class: "more", "aria-expanded": "false", ...label("More controls") }, () => {
      more.ariaExpanded = `${more.ariaExpanded !== "true"}`;
    });
    more.append(icon("more"));
    this.root = div(
      "controls",
      this.#play,
      this.#reset,
      element("label", { class: "speed" }, span("muted", "Speed"), this.#speed),
      span("stepper", span("muted", "Step"), span("joined", this.#back, this.#stepSize, this.#forward)),
      span("joined jumps", ...this.#jumps.map((jump) => jump.button)),
      button({ class: "to-why" }, () => player.ask(null), "Why?"),
      button({ class: "to-charts" }, () => player.showCharts(), "Charts"),
      button(act, () => player.act(), icon("act"), "Act…"),
      more,
    );
    this.scrubber = div("scrubber", div("clock", this.#now, this.#total), this.#slider);
    this.#slider.addEventListener("input", () => player.seekTime(this.#slider.valueAsNumber));
  }

  /** Simulated time for each unit of real time. */
  get rate() {
    return (Number(this.#speed.value) * this.#end) / PLAYING_TIME;
  }

  /** A time, or 0 for one decision. */
  get stepSize() {
    return Number(this.#stepSize.value);
  }

  /** @type {(replay: Replay, resetsView: boolean) => void} */
  load(replay, resetsView) {
    const end = (this.#end = replay.recording.end);
    const sizes = ROUND_TIMES.filter((time) => time < end && STEP_SIZES.test(length(time)));
    const usual = sizes.findLast((time) => time <= roundTime(end / 100)) ?? 0;
    const speeds = SPEEDS.map((speed) => [`${speed}`, `${speed}×`]);
    const steps = sizes.map((time) => [`${time}`, length(time)]);
    offer(this.#speed, speeds, resetsView ? "" : this.#speed.value, "1");
    offer(this.#stepSize, [["0", "1 decision"], ...steps], resetsView ? "" : this.#stepSize.value, `${usual}`);
    this.#slider.max = `${end}`;
    this.#slider.disabled = !end;
    write(this.#total, ` of ${length(end)}`);
  }

  /** @type {(replay: Replay, playing: boolean) => void} */
  show(replay, playing) {
    if (playing !== this.#playing)
      this.#play.replaceChildren(icon(playing ? "pause" : "play"), playing ? "Pause" : "Play");
    this.#playing = playing;
    this.#back.disabled = this.#reset.disabled = replay.atStart;
    this.#forward.disabled = replay.atEnd;
    for (const jump of this.#jumps) jump.button.disabled = replay.next(jump.kind) < 0;
    // At rest the seconds show too, or a small step in a long run would seem to do nothing.
    const time = playing ? clock(replay.time - (replay.time % (this.rate < 1 ? 10 : 1000))) : exact(replay.time);
    write(this.#now, time);
    this.#slider.valueAsNumber = replay.time;
    this.#slider.setAttribute("aria-valuetext", time);
    this.#slider.style.setProperty("--played", `${(100 * replay.time) / (this.#end || 1)}%`);
  }
}

/** @type {(time: number) => string} */
const exact = (time) => clock(time, time % 60_000 >= 1000 ? 1000 : time % 3_600_000 >= 60_000 ? 60_000 : Infinity);
