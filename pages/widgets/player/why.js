/** @import { Answer, Fix, Reply, Subject } from "./types.d.ts" */
/** @import { Server } from "./server.js" */
/** @import { Player } from "./player.js" */
/** @import { Replay } from "./replay.js" */
import { button, div, element, icon, span } from "./dom.js";
import { amount, counted } from "./format.js";
import { Overview } from "./overview.js";
import { SubjectPicker } from "./subjects.js";

/** Lets a run of steps, or a drag of the slider, end before the server is asked. */
const ASKING_DELAY = 120;
const MOST_LINKS = 6;

/**
 * The second click of a double click does nothing, even if a redraw has put this button under the pointer since the first.
 * @type {(attributes: Record<string, string>, act: () => void, label: string) => HTMLElement}
 */
function singleClickButton(attributes, act, label) {
  const made = element("button", { type: "button", ...attributes }, label);
  made.addEventListener("click", ({ detail }) => detail < 2 && act());
  return made;
}

/** Asks the server why about one subject whenever the playhead rests, and shows its answers and their fixes. */
export class Why {
  /** @type {Subject | null} */
  #subject = null;
  #asked = "";
  #timer = 0;
  /** @type {Map<HTMLElement, string>} What each part was last drawn from. */
  #drawn = new Map();
  #player;
  #server;
  #picker;
  #overview;
  #back;
  #applied = element("div", { class: "applied", role: "status" });
  #answers = element("div", { class: "answers", "aria-live": "polite" });
  #fixes = element("div", { class: "fixes", "aria-live": "polite" });
  #caveats = div("caveats");
  #waiting = div("waiting");
  #reply = div("reply", this.#answers, this.#fixes, this.#caveats, this.#waiting);

  /**
   * @param {Player} player
   * @param {Server} server
   */
  constructor(player, server) {
    this.#player = player;
    this.#server = server;
    this.#picker = new SubjectPicker((subject) => player.ask(subject));
    this.#overview = new Overview(player);
    const name = "Back to the questions and findings";
    this.#back = button({ "aria-label": name, title: name }, () => player.ask(null), icon("back"));
    const choice = div("choice", this.#back, this.#picker.root);
    this.root = div("why-panel", choice, this.#applied, this.#overview.root, this.#reply);
    server.onReply((reply) => this.#receive(reply));
    this.pick(null);
  }

  /** @type {(replay: Replay, resetsView: boolean) => void} */
  load(replay, resetsView) {
    if (resetsView) this.pick(null);
    this.#asked = "";
    this.#picker.load(replay);
    this.#overview.load(replay);
  }

  /** @param {Subject | null} subject */
  pick(subject) {
    if (JSON.stringify(subject) !== JSON.stringify(this.#subject)) {
      for (const part of [this.#answers, this.#fixes]) this.#draw(part, null, () => []);
    }
    this.#subject = subject;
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
    this.#draw(this.#applied, applied, () => {
      const undo = singleClickButton({}, () => this.#server.undo(), "Undo");
      return applied ? [span("text", element("b", {}, "Applied: "), applied), undo] : [];
    });
    if (!explained || JSON.stringify(explained.question) !== this.#asked) return;
    const { headline, answers, fixes, searching, verdict, caveats } = explained;
    this.#reply.ariaBusy = "false";
    this.#draw(this.#answers, [headline, answers], () => [
      element("p", { class: "standing" }, headline),
      ...[...Map.groupBy(answers, (answer) => answer.title)].flatMap(([title, group]) => [
        element("h4", {}, title),
        ...group.map((answer) => this.#answer(answer)),
      ]),
    ]);
    this.#draw(this.#caveats, caveats, () => caveats.map((sentence) => element("p", {}, sentence)));
    this.#draw(this.#fixes, [fixes, searching, verdict], () => {
      const status = searching ? span("searching", "trying changes…") : span("muted", "each was simulated first");
      const title = fixes.length || searching ? ["Proved fixes", status] : ["No proved fix"];
      const rows = [...fixes.map((fix) => this.#fix(fix)), verdict ? element("p", {}, verdict) : ""];
      return fixes.length || searching || verdict ? [element("h4", {}, ...title), ...rows] : [];
    });
  }

  /**
   * Only what has changed, so that a reply does not take a button from under the pointer.
   * @type {(part: HTMLElement, from: unknown, children: () => (Node | string)[]) => void}
   */
  #draw(part, from, children) {
    const state = JSON.stringify(from);
    if (this.#drawn.get(part) !== state) part.replaceChildren(...children());
    this.#drawn.set(part, state);
  }

  /** @param {Answer} answer */
  #answer({ code, count, noun, text, note, about }) {
    const others = about.filter(({ name }) => name !== this.#subject?.name);
    const links = others
      .slice(0, MOST_LINKS)
      .map((subject) => button({ class: "link" }, () => this.#player.ask(subject), subject.name));
    const more = others.length > MOST_LINKS ? `and ${amount(others.length - MOST_LINKS)} more` : "";
    return element(
      "div",
      { class: "answer", "data-code": code },
      noun ? span("count", counted(count, noun)) : "",
      text,
      note ? span("note", ` ${note}`) : "",
      links.length ? div("links", "Ask about", ...links, more) : "",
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
