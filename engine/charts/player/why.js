/** @import { Answer, Fix, Reply, Subject } from "./types.d.ts" */
/** @import { Server } from "./server.js" */
/** @import { Player } from "./player.js" */
/** @import { Replay } from "./replay.js" */
import { ChainView } from "./chain.js";
import { button, div, element, icon, setChildren, singleClickButton, span } from "./dom.js";
import { amount, counted } from "./format.js";
import { Overview } from "./overview.js";
import { nounOf, SubjectPicker } from "./subjects.js";

/** Lets a run of steps, or a drag of the slider, end before the server is asked. */
const ASKING_DELAY = 120;
const MOST_LINKS = 6;
/** In characters. The lead stays in view, so it has to leave room for the fixes. */
const LONGEST_LEAD = 420;

/** @type {(one: Subject | null, other: Subject | null) => boolean} */
const isSame = (one, other) => one?.kind === other?.kind && one?.name === other?.name;

/**
 * As it is or, if it is too long to lead, as its opening sentences and the others.
 * @type {(answer: Answer) => Answer[]}
 */
function inParts(answer) {
  const { text } = answer;
  const end = text.length > LONGEST_LEAD ? text.lastIndexOf(". ", LONGEST_LEAD) + 1 : 0;
  if (!end) return [answer];
  return [
    { ...answer, text: text.slice(0, end) },
    { ...answer, text: text.slice(end + 1), noun: "", note: "", about: [] },
  ];
}

/** Asks the server why about one subject whenever the playhead rests, and shows its answers and their fixes. */
export class Why {
  /** @type {Subject[]} The questions that were followed one from another. The last is the one that is asked. */
  #trail = [];
  /** @type {Replay | undefined} */
  #replay;
  #asked = "";
  #timer = 0;
  /** @type {Map<HTMLElement, string>} What each part was last drawn from. */
  #drawn = new Map();
  /** @type {Set<string>} The titles of the folds that are open. */
  #opened = new Set();
  /** @type {Map<string, HTMLElement>} By what each says. A row stays while the search goes on. */
  #fixRows = new Map();
  #player;
  #server;
  #picker;
  #overview;
  #back;
  #applied = element("div", { class: "applied", role: "status" });
  #way = element("nav", { class: "trail", "aria-label": "The questions so far" });
  #chain = new ChainView((about) => this.#linksTo(about));
  #standing = element("p", { class: "standing" });
  #lead = div("lead");
  #rest = div("other-reasons");
  #fixes = div("fixes");
  #caveats = div("caveats");
  #parts = [this.#standing, this.#lead, this.#rest, this.#fixes, this.#caveats];
  #waiting = div("waiting");
  #reply = div("reply", element("div", { class: "answers", "aria-live": "polite" }, ...this.#parts), this.#waiting);

  /**
   * @param {Player} player
   * @param {Server} server
   */
  constructor(player, server) {
    this.#player = player;
    this.#server = server;
    this.#picker = new SubjectPicker((subject) => player.ask(subject));
    this.#overview = new Overview(player);
    this.#back = button({}, () => player.ask(this.#trail.at(-2) ?? null, "answer"), icon("back"));
    const choice = div("choice", this.#back, this.#picker.root);
    this.root = div("why-panel", choice, this.#way, this.#applied, this.#overview.root, this.#reply);
    this.root.tabIndex = -1;
    server.onReply((reply) => this.#receive(reply));
    this.pick(null);
  }

  /** @type {(replay: Replay, resetsView: boolean) => void} */
  load(replay, resetsView) {
    this.#replay = replay;
    if (resetsView) this.pick(null);
    this.#asked = "";
    this.#picker.load(replay);
    this.#overview.load(replay);
  }

  /** @returns {Subject | null} */
  get #subject() {
    return this.#trail.at(-1) ?? null;
  }

  /**
   * @param {Subject | null} subject
   * @param {boolean} follows whether it is a step on from the last question, or back to an earlier one
   */
  pick(subject, follows = false) {
    this.#keepFocus();
    if (!isSame(subject, this.#subject)) {
      for (const part of this.#parts) this.#draw(part, null, () => []);
      this.#opened.clear();
      this.#reply.scrollTop = 0;
    }
    const again = this.#trail.findIndex((each) => isSame(each, subject));
    const before = follows ? this.#trail.slice(0, again < 0 ? undefined : again) : [];
    this.#trail = subject ? [...before, subject] : [];
    this.#way.hidden = this.#trail.length < 2;
    this.#way.replaceChildren(...before.flatMap((each) => [this.#linkTo(each), "›"]), this.#named(subject));
    const earlier = before.at(-1);
    this.#back.ariaLabel = `Back to ${earlier ? this.#named(earlier) : "the questions and findings"}`;
    this.#back.title = this.#back.ariaLabel;
    this.root.dataset.kind = subject?.kind ?? "";
    this.#picker.choose(subject);
    this.#overview.root.hidden = Boolean(subject);
    this.#back.hidden = this.#reply.hidden = !subject;
  }

  /** @type {(replay: Replay, playing: boolean) => void} */
  show(replay, playing) {
    const subject = this.#subject;
    this.#picker.show(replay, playing);
    if (!subject) this.#overview.show(replay);
    const question = subject && !playing ? { ...subject, time: replay.time, position: replay.position } : null;
    const asked = JSON.stringify(question);
    this.#waiting.dataset.text = playing ? "Pause for an answer" : "Working it out…";
    if (asked === this.#asked) return;
    this.#asked = asked;
    this.#reply.ariaBusy = "true";
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#server.send({ question }), ASKING_DELAY);
  }

  /** @param {Reply} reply */
  #receive({ applied, explained }) {
    this.#keepFocus();
    this.#draw(this.#applied, applied, () => {
      const undo = singleClickButton({}, () => this.#server.undo(), "Undo");
      return applied ? [span("text", element("b", {}, "Applied: "), applied), undo] : [];
    });
    if (!explained || JSON.stringify(explained.question) !== this.#asked) return;
    const { headline, chain, answers, fixes, searching, verdict, caveats } = explained;
    this.#reply.ariaBusy = "false";
    const [cause, ...sequel] = answers.filter((answer) => answer.is_cause && !chain).flatMap(inParts);
    const rest = [...sequel, ...answers.filter((answer) => !answer.is_cause || chain)];
    this.#draw(this.#standing, headline, () => [headline]);
    this.#draw(this.#lead, [chain?.lead, cause], () =>
      cause ? [element("h4", {}, cause.title), this.#answer(cause)] : chain ? [chain.lead] : [],
    );
    this.#draw(this.#rest, [chain, rest, cause?.title], () => [
      chain ? this.#chain.load(chain.links) : "",
      ...this.#folds(rest, cause),
    ]);
    this.#draw(this.#caveats, caveats, () => caveats.map((sentence) => element("p", {}, sentence)));
    this.#draw(this.#fixes, [fixes, searching, verdict], () => {
      const status = searching ? span("searching", "trying changes…") : span("muted", "each was simulated first");
      const title = fixes.length || searching ? ["Proved fixes", status] : ["No proved fix"];
      this.#fixRows = new Map(
        fixes.map((fix) => [JSON.stringify(fix), this.#fixRows.get(JSON.stringify(fix)) ?? this.#fix(fix)]),
      );
      const rows = [...this.#fixRows.values(), verdict ? element("p", {}, verdict) : ""];
      return fixes.length || searching || verdict ? [element("h4", {}, ...title), ...rows] : [];
    });
  }

  /** If the coming change takes away the button that the keyboard is on, the panel takes the focus. */
  #keepFocus() {
    const focused = this.root.querySelector(":focus-visible");
    if (focused) queueMicrotask(() => focused.checkVisibility() || this.root.focus({ preventScroll: true }));
  }

  /**
   * Only what has changed, so that a reply does not take a button from under the pointer.
   * @type {(part: HTMLElement, from: unknown, children: () => (Node | string)[]) => void}
   */
  #draw(part, from, children) {
    const state = JSON.stringify(from);
    if (this.#drawn.get(part) !== state) setChildren(part, children());
    this.#drawn.set(part, state);
  }

  /** @param {Subject | null} subject */
  #named(subject) {
    return subject ? `${nounOf(subject, this.#replay)} ${subject.name}`.trim() : "";
  }

  /** @type {(subject: Subject, label?: string) => HTMLElement} */
  #linkTo(subject, label = this.#named(subject)) {
    return singleClickButton({ class: "link" }, () => this.#player.ask(subject, "answer"), label);
  }

  /**
   * Where there are Ray clusters, a bare name would not say which layer it leads to.
   * @param {Subject[]} about
   */
  #linksTo(about) {
    const others = about.filter((each) => !isSame(each, this.#subject));
    const links = others.slice(0, MOST_LINKS).map((each, place) => {
      const isBare = !this.#replay?.clusters.length || others[place - 1]?.kind === each.kind;
      return this.#linkTo(each, isBare ? each.name : this.#named(each));
    });
    const more = others.length > MOST_LINKS ? `and ${amount(others.length - MOST_LINKS)} more` : "";
    return links.length ? div("links", "Ask about", ...links, more) : "";
  }

  /**
   * The other reasons, folded under the questions that they answer. Those that were opened stay open.
   * @type {(answers: Answer[], cause?: Answer) => HTMLElement[]}
   */
  #folds(answers, cause) {
    const isBeside = (/** @type {string} */ title) => Number(title === cause?.title);
    const groups = [...Map.groupBy(answers, (answer) => answer.title)];
    return groups
      .sort(([one], [other]) => isBeside(one) - isBeside(other))
      .map(([title, group]) => {
        const summary = element("summary", {}, isBeside(title) ? counted(group.length, "more reason") : title);
        const fold = element("details", {}, summary, ...group.map((answer) => this.#answer(answer)));
        fold.open = this.#opened.has(title);
        fold.addEventListener("toggle", () => (fold.open ? this.#opened.add(title) : this.#opened.delete(title)));
        return fold;
      });
  }

  /** @param {Answer} answer */
  #answer({ code, count, noun, text, note, about }) {
    return element(
      "div",
      { class: "answer", "data-code": code },
      noun ? span("count", counted(count, noun)) : "",
      text,
      note ? span("note", ` ${note}`) : "",
      this.#linksTo(about),
    );
  }

  /** @param {Fix} fix */
  #fix({ change, gain, others, flags }) {
    const attributes = { title: `On the command line: ${flags}`, "aria-label": `Apply: ${change}` };
    return div(
      "fix",
      span("text", element("b", {}, change), `: ${gain}. `, span("muted", others)),
      singleClickButton(attributes, () => this.#server.apply(flags), "Apply"),
    );
  }
}
