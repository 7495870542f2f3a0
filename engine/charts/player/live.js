/** @import { Component, LiveHead, LiveReply, Playhead, Recording, Status, Tail } from "./types.d.ts" */
import { Banner, isLive } from "./banner.js";
import { PendingPods } from "./pending.js";
import { Player } from "./player.js";
import { unpack } from "./replay.js";
import { withGaps, withTail } from "./tail.js";

const [QUICK_POLL, SLOW_POLL, PATIENCE] = [300, 3000, 5000];
/** Lets a run of steps, or a drag of the slider, end before the server is asked about the moment. */
const ASKING_DELAY = 150;
const LATEST = "This is the latest moment that has been recorded.";

/** The player on a real cluster or a recording of one. It follows the present until it is paused or moved. */
export class LivePlayer extends Player {
  #identity = "";
  /** @type {LiveHead["cue"]} */
  #cue = null;
  /** @type {Status} */
  #status = { state: "reading" };
  /** @type {{ digest: string, recording: Recording } | undefined} */
  #base;
  /** That of the server's view which is shown. */
  #version = "";
  #token = "";
  #isMoved = false;
  /** The click on "What if, from here" that the server is working on. */
  #whatIf = "";
  #serial = 0;
  #timer = 0;
  #unansweredSince = 0;
  #receiving = Promise.resolve();
  #pending;
  #banner = new Banner(this);

  constructor() {
    const pending = new PendingPods();
    super(false, pending);
    this.#pending = pending;
    pending.listen(
      () => this.#askAnewIn(ASKING_DELAY),
      () => this.pause(),
    );
    this.root.classList.add("observed");
    window.addEventListener("relay-updated", () => this.#checkReply());
  }

  /** @type {(component: Component, head: LiveHead) => void} */
  open({ parentElement }, { identity, name, cue }) {
    if (identity !== this.#identity || cue?.token !== this.#cue?.token) {
      super.pause();
      [this.#identity, this.#cue, this.#status] = [identity, cue, { state: "reading" }];
      [this.#base, this.#version, this.#token, this.#isMoved] = [undefined, "", "", typeof cue?.time === "number"];
      [this.following, this.root.hidden] = [false, true];
    }
    [this.#whatIf, this.#unansweredSince] = ["", 0];
    this.#banner.name = name;
    // The playhead is not the open scenario's, so the page is not told of it.
    this.attach(parentElement);
    this.root.before(this.#banner.root);
    this.#showBanner();
    this.#askAnewIn(QUICK_POLL);
  }

  follow() {
    super.pause();
    [this.#isMoved, this.following, this.#version, this.#whatIf] = [false, true, "", ""];
    super.seek({ time: this.#pending.replay?.recording.end ?? 0, position: this.#pending.replay?.length ?? 0 });
    this.#askAnewIn(0);
  }

  whatIf() {
    this.pause();
    this.#whatIf ||= `${Date.now()}-${Math.random()}`;
    this.#showBanner();
    this.#askAnewIn(0);
  }

  togglePlay() {
    if (this.following) this.pause();
    else if (isLive(this.#status) && this.#pending.replay?.atEnd) this.follow();
    else super.togglePlay();
  }

  pause() {
    if (!this.root.isConnected) return super.pause();
    const { replay, playing } = this.#pending;
    if (playing && replay?.atEnd && isLive(this.#status)) return this.follow();
    [this.#isMoved, this.following] = [true, false];
    super.pause();
    this.#askAnewIn(ASKING_DELAY);
  }

  /** @type {(playhead: Playhead, onDecision?: boolean) => void} */
  seek(playhead, onDecision) {
    [this.#isMoved, this.following, this.#whatIf] = [true, false, ""];
    super.seek(playhead, onDecision);
    this.#askAnewIn(ASKING_DELAY);
  }

  /** A recording's scenario cannot be run, so there is nothing to ask it. */
  ask() {}

  refresh() {
    this.#pending.following = this.following;
    super.refresh();
    this.#showBanner();
  }

  #showBanner() {
    const isCutOff = this.#unansweredSince > 0 && performance.now() - this.#unansweredSince >= PATIENCE;
    const time = this.root.hidden ? null : (this.#pending.replay?.time ?? null);
    this.#banner.show(this.#status, time, { following: this.following, isCutOff, isWorking: Boolean(this.#whatIf) });
  }

  /**
   * Something else is wanted now, so a reply that is still on its way must not put off the next request.
   * @param {number} delay
   */
  #askAnewIn(delay) {
    this.#serial++;
    this.#askIn(delay);
  }

  /** @param {number} delay */
  #askIn(delay) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#ask(), delay);
  }

  #ask() {
    if (!this.root.isConnected) return;
    if (document.hidden) return this.#askIn(QUICK_POLL);
    const { replay, playing, words } = this.#pending;
    const isShown = Boolean(this.#token);
    // A paused picture stays still until its end is reached, and no picture is redrawn in the middle of a click.
    const wantsRun = !isShown || ((this.following || Boolean(replay?.atEnd)) && !this.root.matches(":active"));
    window.scalescopeRelay?.setStateValue("request", {
      identity: this.#identity,
      serial: ++this.#serial,
      digest: this.#base?.digest ?? "",
      version: this.#version,
      wantsRun,
      time: isShown && replay && !this.following && !playing ? replay.time : null,
      words,
      whatIf: this.#whatIf,
    });
    this.#showBanner();
    this.#unansweredSince ||= performance.now();
    this.#askIn(PATIENCE);
  }

  #checkReply() {
    const data = window.scalescopeRelay?.data;
    if (data instanceof Uint8Array && this.root.isConnected)
      this.#receiving = this.#receiving.then(() => this.#receive(/** @type {any} */ (data))).catch(reportError);
  }

  /** @param {Uint8Array<ArrayBuffer>} data */
  async #receive(data) {
    const first = data.indexOf("\n".charCodeAt(0));
    const second = data.indexOf("\n".charCodeAt(0), first + 1);
    /** @type {(from: number, to: number) => any} */
    const line = (from, to) => JSON.parse(new TextDecoder().decode(data.subarray(from, to)));
    /** @type {LiveReply} */
    const reply = line(0, first);
    const recording = second + 1 < data.length ? await unpack(data.subarray(second + 1)) : null;
    if (reply.identity !== this.#identity) return;
    [this.#status, this.#unansweredSince] = [reply.status, 0];
    if (recording && reply.digest) this.#base = { digest: reply.digest, recording };
    const isFollowed = isLive(reply.status) && !this.#isMoved;
    // Asked for first, so that the server works on the next reply while this one is drawn.
    const isBusy = reply.status.state !== "recorded" || reply.working || reply.version || !reply.digest;
    const wasMissed = reply.serial === null; // It was sent before the relay was on the page.
    if (reply.serial === this.#serial || wasMissed) this.#askIn(isBusy ? QUICK_POLL : SLOW_POLL);
    if (reply.version && this.#base && this.#base.digest === reply.digest) {
      this.#version = reply.version;
      this.following ||= isFollowed;
      this.#show(this.#base.recording, line(first + 1, second));
    }
    this.following = isFollowed && Boolean(this.#token);
    if (reply.failure && reply.serial === this.#serial) this.#whatIf = "";
    this.#pending.receive(reply);
    this.refresh();
  }

  /** @type {(base: Recording, tail: Tail | null) => void} */
  #show(base, tail) {
    const recording = withGaps(tail ? withTail(base, tail) : base, this.#status.shapes);
    if (isLive(this.#status) || tail?.events.time.length) recording.closing = LATEST;
    const isFirst = !this.#token;
    if (isFirst || this.following) this.#token = `${this.#identity} ${this.#serial} ${this.#version}`;
    const time = this.following ? recording.end : (this.#cue?.time ?? 0);
    this.root.hidden = false;
    this.load(recording, "", { playhead: { time, position: null }, resets_view: isFirst, token: this.#token });
  }
}
