/** @import { Addition, Component, Cue, Kind, Playhead, Projection, Recording, Subject } from "./types.d.ts" */
import { Additions } from "./additions.js";
import { Caption } from "./caption.js";
import { Charts } from "./charts.js";
import { Controls } from "./controls.js";
import { div, Tooltip } from "./dom.js";
import { Feed } from "./feed.js";
import { Focus } from "./focus.js";
import { Headline } from "./headline.js";
import { listenToKeys } from "./keyboard.js";
import { Server } from "./server.js";
import { NodeMap } from "./map.js";
import { Replay } from "./replay.js";
import { LATEST_EVENT } from "./subjects.js";
import { Tabs } from "./tabs.js";
import { Why } from "./why.js";

const REPORT_DELAY = 300;
/** While playing, numbers change no faster than they can be read. Only the playhead moves on every frame. */
const REFRESH_INTERVAL = 100;
/** A longer gap between frames means that the tab was hidden, and is not played. */
const LONGEST_FRAME = 500;

/** Moves the playhead, and has the parts of the page show it. */
export class Player {
  /** @type {Replay | undefined} */
  #replay;
  /** @type {Component | undefined} */
  #component;
  #cue = "";
  #playing = false;
  #projected;
  #isObserved = false;
  /** Whether the playhead was put on one decision, rather than at a time. */
  #onDecision = false;
  /**
   * Where the playhead belongs while a long run's charts have not got that far, and whether to play on from there.
   * @type {{ time: number, position: number | null, playing: boolean } | undefined}
   */
  #awaited;
  #frameRequest = 0;
  #reportTimer = 0;
  #refreshedAt = 0;

  #tooltip = new Tooltip();
  #server = new Server(() => this.root.isConnected && !this.#projected && !this.#isObserved);
  additions = new Additions(this.#server, (name) => this.#showAddition(name));
  #controls = new Controls(this);
  #caption = new Caption(this);
  #focus = new Focus(() => this.#refocus());
  #charts = new Charts(this, this.#controls.scrubber, this.#tooltip, this.#server);
  #headline = new Headline();
  #map = new NodeMap(this, this.#tooltip);
  #feed = new Feed(this);
  #why;
  #tabs;
  #pageWatcher = new ResizeObserver(() => requestAnimationFrame(() => this.#fit()));

  /** Whether the playhead keeps up with a real cluster. */
  following = false;

  /**
   * @param {boolean} projected
   * @param {import("./pending.js").PendingPods} [observed] for a real cluster, what takes the place of the Why panel
   */
  constructor(projected, observed) {
    this.#projected = projected;
    this.#isObserved = Boolean(observed);
    this.#why = observed ?? new Why(this, this.#server);
    this.#tabs = new Tabs({ [observed?.title ?? "Why?"]: this.#why.root, Events: this.#feed.root }, () => this.#fit());
    this.root = div(
      "player",
      div("stage", this.#controls.root, div("strip", this.#focus.root, this.#caption.root), this.#charts.root),
      div("side", this.#headline.root, this.#map.root, this.#tabs.root),
      this.#tooltip.root,
    );
    this.root.classList.toggle("projected", projected);
    const markPanel = (/** @type {IntersectionObserverEntry[]} */ changes) =>
      this.root.classList.toggle("at-panel", changes.at(-1)?.isIntersecting);
    new IntersectionObserver(markPanel, { rootMargin: "0px 0px -50%" }).observe(this.#tabs.root);
    listenToKeys(this);
    window.addEventListener("pause-player", () => this.#pauseAndReport());
  }

  /**
   * @param {HTMLElement} parent
   * @param {Component} [component] is told of the playhead, and of a click on Act
   */
  attach(parent, component) {
    this.#component = component;
    if (this.root.parentElement === parent) return;
    parent.append(this.root);
    this.#tooltip.hide(); // The page may have been left with the pointer on a chart.
    this.#pageWatcher.disconnect();
    this.#pageWatcher.observe(this.root.closest(":--page") ?? document.body);
    this.#fit();
  }

  /**
   * Without a new cue, another recording of the same scenario takes over at the same time, playing or not.
   * @type {(recording: Recording | null, digest: string, cue: Cue) => void}
   */
  load(recording, digest, cue) {
    const before = this.#replay;
    const replay = recording ? new Replay(recording) : before;
    if (!replay) return;
    const cued = cue.token !== this.#cue;
    const resetsView = !before || (cued && cue.resets_view);
    const resumes = !cued && this.#awaited?.playing;
    [this.#replay, this.#cue] = [replay, cue.token];
    if (cued) this.#stop();
    if (cued) this.#goTo(replay, { ...cue.playhead, playing: false });
    else if (recording && this.#awaited) this.#goTo(replay, this.#awaited);
    else if (recording && before && !before.atStart)
      this.#goTo(replay, { time: before.time, position: null, playing: this.#playing });
    if (cued || recording) {
      this.#onDecision = false;
      if (recording) this.#server.send({ digest, question: null, chart: false, addition: "" });
      if (recording) this.additions.load(recording);
      this.#loadParts(replay, resetsView);
    }
    if (resumes && !this.#awaited && !replay.atEnd) this.#play();
    this.refresh();
    this.#server.checkReply();
  }

  /** @param {Projection} projection */
  project({ charts }) {
    this.#charts.limitTo(charts);
    this.#fit();
  }

  togglePlay() {
    if (this.#playing) this.pause();
    else this.#play();
  }

  pause() {
    if (this.#awaited) this.#awaited.playing = false;
    if (this.#replay) this.#moveTo(this.#replay, this.#onDecision);
  }

  reset() {
    if (this.#replay) this.seek(this.#replay.start);
  }

  /** @type {(direction: 1 | -1, byDecision?: boolean) => void} */
  step(direction, byDecision = false) {
    const [replay, size] = [this.#replay, byDecision ? 0 : this.#controls.stepSize];
    if (!replay) return;
    if (size) this.seekTime(replay.time + direction * size);
    else this.seek(replay.byDecision(direction), true);
  }

  /** @param {Kind} kind */
  jump(kind) {
    const entry = this.#replay?.next(kind) ?? -1;
    if (entry >= 0) this.seekEntry(entry);
  }

  /** @param {number} entry */
  seekEntry(entry) {
    if (this.#replay) this.seek(this.#replay.after(entry), true);
  }

  /** @param {number} time */
  seekTime(time) {
    if (this.#replay) this.seek(time < 0 ? this.#replay.start : this.#replay.at(time));
  }

  /** @type {(playhead: Playhead, onDecision?: boolean) => void} */
  seek(playhead, onDecision = false) {
    this.#awaited = undefined;
    this.#moveTo(playhead, onDecision);
  }

  act() {
    this.#pauseAndReport();
    this.#component?.setTriggerValue("act", { cluster: this.#replay?.focus?.name ?? "" });
  }

  /**
   * @param {Subject | null} subject
   * @param {"answer" | "map"} [from] A question from an answer is a step on the way; one from the map keeps it in view.
   */
  ask(subject, from) {
    if (this.#projected) return;
    this.#why.pick(subject, from === "answer");
    this.root.classList.toggle("keeps-map", from === "map");
    this.#tabs.open(this.#why.root);
    if (subject && this.#playing) this.pause();
    else this.refresh();
    // On a narrow window the panel is below the charts.
    this.#tabs.root.scrollIntoView({ block: "nearest", behavior: "smooth" });
  }

  showCharts() {
    this.root.scrollIntoView({ block: "start", behavior: "smooth" });
  }

  /** @param {number} entry */
  askAboutEntry(entry) {
    if (entry !== this.#replay?.latestEntry || this.#playing) this.seekEntry(entry);
    this.ask(LATEST_EVENT);
  }

  refresh() {
    const replay = this.#replay;
    if (!replay) return;
    const resource = this.#charts.resource;
    this.#refreshedAt = performance.now();
    this.root.classList.toggle("unplayed", replay.atStart);
    this.root.classList.toggle("played", replay.atEnd);
    this.#controls.show(replay, this.#playing || this.following);
    this.#caption.show(replay, this.#playing ? this.#controls.rate : 0, this.#onDecision || this.following);
    this.#charts.show(replay);
    this.#headline.show(replay, resource);
    this.#map.show(replay, resource, this.#onDecision);
    if (!this.#feed.root.hidden) this.#feed.show(replay, this.#playing);
    if (this.#projected) return;
    this.#why.show(replay, this.#playing);
    if (this.#isObserved) return;
    const { time, position } = this.#awaited ?? replay;
    const detail = { time, position, playing: this.#playing };
    window.dispatchEvent(new CustomEvent("playhead-moved", { detail }));
  }

  /** @type {(replay: Replay, resetsView: boolean) => void} */
  #loadParts(replay, resetsView) {
    this.#focus.load(replay, resetsView);
    this.root.classList.toggle("layered", replay.isLayered);
    this.#headline.load(replay);
    for (const part of [this.#controls, this.#caption, this.#charts, this.#map, this.#feed, this.#why])
      part.load(replay, resetsView);
  }

  /** @param {Addition} name */
  #showAddition(name) {
    if (this.#replay && name === "feed") this.#replay.entries = this.#replay.countEntries();
    this.#refocus();
  }

  #refocus() {
    if (this.#replay) this.#loadParts(this.#replay, false);
    this.refresh();
  }

  /** @type {(replay: Replay, wanted: { time: number, position: number | null, playing: boolean }) => void} */
  #goTo(replay, wanted) {
    replay.moveTo(replay.at(wanted.time, wanted.position));
    this.#awaited = replay.recording.partial && wanted.time >= replay.recording.end ? wanted : undefined;
    if (this.#awaited) this.#stop();
  }

  /** @type {(playhead: Playhead, onDecision: boolean) => void} */
  #moveTo(playhead, onDecision) {
    this.#stop();
    this.#onDecision = onDecision;
    this.#replay?.moveTo(playhead);
    this.refresh();
    this.#reportTimer = setTimeout(() => this.#report(), REPORT_DELAY);
  }

  #play() {
    if (!this.#replay) return;
    this.#awaited = undefined;
    if (this.#replay.atEnd) this.#replay.moveTo(this.#replay.start);
    this.#stop();
    [this.#playing, this.#onDecision] = [true, false];
    let [time, shownAt] = [this.#replay.time, performance.now()];
    /** @param {number} now */
    const frame = (now) => {
      const replay = this.#replay;
      if (!replay) return;
      time += Math.min(Math.max(now - shownAt, 0), LONGEST_FRAME) * this.#controls.rate;
      shownAt = now;
      replay.moveTo(replay.at(time));
      if (replay.atEnd || !this.root.isConnected) return this.pause();
      if (now - this.#refreshedAt >= REFRESH_INTERVAL) this.refresh();
      else this.#charts.movePlayhead(replay.time);
      this.#frameRequest = requestAnimationFrame(frame);
    };
    this.#frameRequest = requestAnimationFrame(frame);
    this.refresh();
  }

  #stop() {
    this.#playing = false;
    cancelAnimationFrame(this.#frameRequest);
    clearTimeout(this.#reportTimer);
  }

  /** Pauses, and tells the server where without delay. */
  #pauseAndReport() {
    this.pause();
    this.#report();
  }

  #report() {
    clearTimeout(this.#reportTimer);
    if (!this.#replay || !this.root.isConnected) return;
    const { time, position } = this.#awaited ?? this.#replay;
    this.#component?.setStateValue("playhead", { time, position, cue: this.#cue });
  }

  /** Tells the style sheet how much of the window the page above the player takes. */
  #fit() {
    const page = this.root.closest(":--page");
    if (!page) return;
    const above = this.root.getBoundingClientRect().top - page.getBoundingClientRect().top;
    this.root.style.setProperty("--above", `${Math.ceil(above)}px`);
    this.#feed.forget();
    this.refresh();
  }
}
