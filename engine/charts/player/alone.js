/** @import { Carried, Reply, Request } from "./types.d.ts" */
import { clock } from "./format.js";
import { Player } from "./player.js";
import { fromBase64, unpack } from "./replay.js";
import { withGaps } from "./tail.js";

const DIGEST = "alone";

/** @type {(text: string) => string} */
const forShell = (text) => (/^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

/**
 * How to have a question answered, with its fixes.
 * @type {(carried: Carried, question: NonNullable<Request["question"]>) => string}
 */
function whereToAsk({ inNotebook, isObserved }, { kind, name, time }) {
  const at = `${time / 1000}s`;
  if (isObserved) return `make a scenario of this moment with scalescope import RECORDING --at ${at}, and ask that.`;
  if (kind === "cluster") return "open the scenario in the dashboard.";
  const [argument, option] =
    kind === "event" ? ["events=True", "--events"] : [`${kind}=${JSON.stringify(name)}`, `--${kind} ${forShell(name)}`];
  if (inNotebook) return `call run.why(${argument}, at="${at}")`;
  const command = `scalescope why FILE ${option} --at ${at}`;
  return `download the scenario at the foot of this report, and open it in the dashboard or run: ${command}`;
}

/** @type {(carried: Carried, question: Request["question"]) => Reply["explained"]} */
function explained(carried, question) {
  if (!question) return null;
  const alike = carried.answers.filter(
    ({ question: { kind, name } }) => kind === question.kind && name === question.name,
  );
  const isEvent = question.kind === "event";
  const found = alike.find(
    ({ question: { time, position } }) => position === question.position && (isEvent || time === question.time),
  );
  const nothing = { question, chain: null, answers: [], fixes: [], searching: false, verdict: "", caveats: [] };
  const where = whereToAsk(carried, question);
  if (found) {
    const caveats = [...(found.fixable ? [`To find the settings that fix it, ${where}`] : []), ...carried.caveats];
    return { ...nothing, ...found, question, answers: found.answers.map((each) => ({ ...each, note: "" })), caveats };
  }
  const times = isEvent ? "" : alike.map((each) => clock(each.question.time)).join(", ");
  const general = carried.answers.length ? "only the answers to its findings and its main decisions" : "no answers";
  const held = times ? `this answer only for ${times}, where a finding leads` : general;
  return { ...nothing, headline: `With no server, the player holds ${held}. To ask this, ${where}` };
}

/**
 * Takes the place of the server, with the replies that came with the run.
 * @param {Carried} carried
 */
function relayFrom(carried) {
  /** @type {(request: Partial<Request>) => Reply} */
  const reply = ({ serial = null, question = null, chart = false, cluster = "" }) => ({
    digest: DIGEST,
    serial,
    more: false,
    applied: null,
    explained: explained(carried, question),
    chart: chart ? (carried.byReason[cluster] ?? null) : null,
    cluster,
  });
  const relay = {
    data: reply({}),
    /** @type {(name: string, request: object) => void} */
    setStateValue(_, request) {
      relay.data = reply(request);
      queueMicrotask(() => window.dispatchEvent(new Event("relay-updated")));
    },
    setTriggerValue() {},
  };
  return relay;
}

/**
 * The frame takes the player's height, and the player the notebook's theme, which need not be the system's.
 * @type {(frame: HTMLElement, player: Player) => void}
 */
function fitIn(frame, player) {
  const { body, documentElement } = document;
  new ResizeObserver(() => (frame.style.height = `${body.offsetHeight + 1}px`)).observe(body);
  const followTheme = () => {
    const [, green] = getComputedStyle(frame).color.match(/[\d.]+/g) ?? [];
    documentElement.style.colorScheme = Number(green) > 128 ? "dark" : "light";
    player.refresh();
  };
  new MutationObserver(followTheme).observe(frame.ownerDocument.body, { attributes: true });
  followTheme();
}

/**
 * Shows a run on a page that has nothing else, and no server behind it.
 * @param {Carried} carried
 */
export default async function start(carried) {
  const { body } = document;
  body.classList.toggle("in-notebook", carried.inNotebook);
  body.classList.toggle("has-reasons", "" in carried.byReason);
  window.scalescopeRelay = relayFrom(carried);
  const recording = await unpack(fromBase64(carried.recording));
  const player = new Player(false);
  player.attach(body);
  const cue = { playhead: { time: 0, position: 0 }, resets_view: true, token: DIGEST };
  player.load(withGaps(recording, carried.gaps), DIGEST, cue);
  if (carried.inNotebook && window.frameElement) fitIn(/** @type {HTMLElement} */ (window.frameElement), player);
}
