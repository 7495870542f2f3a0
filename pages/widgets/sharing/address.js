/**
 * Keeps the open scenario in the address bar and in the tab's storage, so that a reload brings it back.
 * Streamlit's own query parameters would add a step to the Back button with every edit.
 *
 * A visit begins with a link or a plain address, and lasts through reloads. Each of its steps in the browser's history
 * names it, so that an older step leads to the visit's latest scenario, and not to the one that its address has.
 *
 * @typedef {object} Data
 * @property {string} session
 * @property {string | null} token the scenario, or null when the server asks for the one in the tab's storage
 * @property {string | null} link the scenario as a link may carry it, if that is less than the whole
 * @property {string} cue changes when the server moves the playhead
 * @property {string} at where that cue puts it
 * @property {boolean} untouched whether the scenario is the one that a plain address opens on
 * @property {number} longest the most characters that an address may have
 * @property {string} revision changes with the scenario and the cue
 *
 * @typedef {object} Visit
 * @property {string} id
 * @property {string} at
 * @property {string} query what the address should say of the scenario and the playhead
 */

const PARAMETERS = ["at", "scenario", "kept"];
const [VISITS, SCENARIO_OF] = ["scalescope-visits", "scalescope-scenario-"];
const MOST_VISITS = 10;
/** Browsers limit how often a page may rewrite its address, and a drag moves the playhead on every frame. */
const MOVE_DELAY = 200;
/** Streamlit would send a message at once with the player's, and then rerun the player alone. */
const TELL_DELAY = 50;

/** @type {Data | undefined} */
let shown;
let at = "";
let stored = { token: "", succeeded: true };
/** @type {(name: string, value: unknown) => void} */
let tell = () => {};
let [tellTimer, moveTimer] = [0, 0];

/** @type {(key: string) => string} Storage may be switched off. */
function read(key) {
  try {
    return sessionStorage.getItem(key) ?? "";
  } catch {
    return "";
  }
}

/** @type {() => Visit[]} The latest first. */
const visits = () => JSON.parse(read(VISITS) || "[]");

/** @type {(address: URL | Location) => string} */
function queryOf({ search }) {
  const parameters = new URLSearchParams(search);
  return PARAMETERS.map((name) => parameters.get(name) ?? "").join("&");
}

/** Enter in the address bar may drop the step's state, but then the address is the one that the visit last had. */
const resumed =
  visits().find(({ id }) => id === history.state?.visit) ??
  visits().find(({ query }, index) => !index && query === queryOf(location) && !query.endsWith("&"));
const visit = resumed?.id ?? `${Date.now()}-${Math.random()}`;

function tellMoment() {
  clearTimeout(tellTimer);
  tellTimer = setTimeout(() => tell("moment", { at }), TELL_DELAY);
}

/** @type {(token: string, data: Data) => URL} */
function wantedAddress(token, { link, untouched, longest }) {
  const address = new URL(location.href);
  const parameters = address.searchParams;
  for (const name of PARAMETERS) parameters.delete(name);
  if (untouched && at.startsWith("0.")) return address;
  parameters.set("at", at);
  const fits = `${address.href}&kept=in-this-tab&scenario=${link ?? token}`.length <= longest;
  if (link || !fits) parameters.set("kept", "in-this-tab");
  if (fits) parameters.set("scenario", link ?? token);
  return address;
}

function keepAddress() {
  clearTimeout(moveTimer);
  moveTimer = 0;
  if (!shown?.token) return;
  const address = wantedAddress(shown.token, shown);
  store(shown.token, address);
  // The browser's own method, which history.js does not announce.
  if (address.href !== location.href || history.state?.visit !== visit)
    History.prototype.replaceState.call(history, { visit }, "", address);
  document.documentElement.dataset.keptRevision = shown.revision;
}

/** @type {(token: string, address: URL) => void} */
function store(token, address) {
  const others = visits().filter(({ id }) => id !== visit);
  /** @param {number} room for how many other visits */
  const write = (room) => {
    try {
      for (const { id } of others.slice(room)) sessionStorage.removeItem(SCENARIO_OF + id);
      const listed = [{ id: visit, at, query: queryOf(address) }, ...others.slice(0, room)];
      sessionStorage.setItem(VISITS, JSON.stringify(listed));
      if (token === stored.token) return stored.succeeded;
      sessionStorage.removeItem(SCENARIO_OF + visit); // An older one must not stand in for one that does not fit.
      sessionStorage.setItem(SCENARIO_OF + visit, token);
      return true;
    } catch {
      return false;
    }
  };
  stored = { token, succeeded: write(MOST_VISITS - 1) || (token !== stored.token && write(0)) };
}

/** The server asks when the address points here, or when its link is broken: the tab then keeps what it had open. */
function recall() {
  const wanted = new URLSearchParams(location.search).has("kept") ? resumed : visits()[0];
  return { token: wanted ? read(SCENARIO_OF + wanted.id) : "", at: wanted?.at ?? "" };
}

/** The page was loaded from an address that its visit has since left behind. */
function isBehind() {
  return resumed && resumed.query !== queryOf(location) && read(SCENARIO_OF + resumed.id);
}

function reloadFromStorage() {
  const address = new URL(location.href);
  address.searchParams.set("kept", "in-this-tab");
  History.prototype.replaceState.call(history, { visit }, "", address);
  location.reload();
}

window.addEventListener("address-changed", keepAddress);
window.addEventListener("playhead-moved", (event) => {
  const { time, position, playing } = /** @type {CustomEvent} */ (event).detail;
  const moment = position === null ? `${time}` : `${time}.${position}`;
  if (playing) return;
  if (moment !== at) {
    at = moment;
    delete document.documentElement.dataset.keptRevision;
    moveTimer ||= setTimeout(keepAddress, MOVE_DELAY);
  }
  if (document.querySelector(".st-key-link-scenario")) tellMoment();
});
window.addEventListener("beforeunload", (event) => {
  window.dispatchEvent(new Event("pause-player"));
  if (!shown?.token) return;
  // The address is left alone: the browser has already read it, or is on its way to another.
  const address = wantedAddress(shown.token, shown);
  store(shown.token, address);
  if (!stored.succeeded && !address.searchParams.has("scenario") && !shown.untouched) event.preventDefault();
});
document.addEventListener("click", ({ target }) => {
  if (!(target instanceof Element && target.closest(".st-key-share"))) return;
  window.dispatchEvent(new Event("pause-player"));
  tellMoment();
});

let isLeaving = false;

/** @param {{ data: Data, setTriggerValue: typeof tell }} component */
export default function render({ data, setTriggerValue }) {
  if (isLeaving) return;
  // The server has restarted or has forgotten this tab, and began anew from the address that the tab first had.
  if (shown?.token && shown.session !== data.session) {
    isLeaving = true;
    keepAddress();
    return location.reload();
  }
  if (!shown && data.token !== null && isBehind()) {
    isLeaving = true;
    return reloadFromStorage();
  }
  if (data.token === null) setTriggerValue("recalled", recall());
  if (data.cue !== shown?.cue) at = data.at;
  // An edit makes another log, so only the time carries over.
  else if (data.token !== shown.token) at = at.startsWith("0.") ? "0.0" : at.split(".")[0];
  [shown, tell] = [data, setTriggerValue];
  keepAddress();
}
