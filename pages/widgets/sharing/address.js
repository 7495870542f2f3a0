/**
 * Keeps the open scenario in the address bar and in the tab's storage, so that a reload brings it back.
 * Streamlit's own query parameters would add a step to the Back button with every edit.
 *
 * @typedef {object} Data
 * @property {string} session
 * @property {string | null} token the scenario, or null when the server asks for the one in the tab's storage
 * @property {string} cue changes when the server moves the playhead
 * @property {string} at where that cue puts it
 * @property {boolean} untouched whether the scenario is the one that a plain address opens on
 * @property {number} longest the most characters that an address may have
 */

/** What the address only points to has a place of its own, where it outlasts a visit to another link. */
const [LATEST, KEPT] = ["scalescope-latest", "scalescope-kept"];
/** Streamlit rewrites the address without an event, and browsers limit how often a page may do so. */
const CHECK_INTERVAL = 400;
/** Streamlit would send a message at once with the player's, and then rerun the player alone. */
const TELL_DELAY = 50;

/** @type {Data | undefined} */
let shown;
let at = "";
let stored = { place: "", token: "", succeeded: true };
/** @type {(name: string, value: unknown) => void} */
let tell = () => {};
let tellTimer = 0;

function tellMoment() {
  clearTimeout(tellTimer);
  tellTimer = setTimeout(() => tell("moment", { at }), TELL_DELAY);
}

/** @type {(token: string, data: Data) => URL} */
function wantedAddress(token, { untouched, longest }) {
  const address = new URL(location.href);
  const parameters = address.searchParams;
  for (const name of ["at", "scenario", "kept"]) parameters.delete(name);
  if (untouched && at.startsWith("0.")) return address;
  parameters.set("at", at);
  const fits = `${address.href}&scenario=`.length + token.length <= longest;
  parameters.set(fits ? "scenario" : "kept", fits ? token : "in-this-tab");
  return address;
}

function keepAddress() {
  if (!shown?.token) return;
  const address = wantedAddress(shown.token, shown);
  if (address.href !== location.href) history.replaceState(history.state, "", address);
  const [place, token] = [address.searchParams.has("kept") ? KEPT : LATEST, shown.token];
  if (place !== stored.place || token !== stored.token) stored = { place, token, succeeded: store(place, token) };
}

/** @type {(place: string, token: string) => boolean} */
function store(place, token) {
  try {
    // An older scenario must not come back in place of one that did not fit.
    for (const each of [LATEST, place]) sessionStorage.removeItem(each);
    sessionStorage.setItem(place, token);
    return true;
  } catch {
    return false;
  }
}

function recall() {
  const places = new URL(location.href).searchParams.has("kept") ? [KEPT] : [LATEST, KEPT];
  try {
    return places.map((place) => sessionStorage.getItem(place)).find(Boolean) ?? "";
  } catch {
    return "";
  }
}

setInterval(keepAddress, CHECK_INTERVAL);
window.addEventListener("playhead-moved", (event) => {
  const { time, position, playing } = /** @type {CustomEvent} */ (event).detail;
  if (playing) return;
  at = `${time}.${position}`;
  if (document.querySelector(".st-key-link-scenario")) tellMoment();
});
window.addEventListener("beforeunload", (event) => {
  if (stored.place === KEPT && !stored.succeeded) event.preventDefault();
});
document.addEventListener("click", ({ target }) => {
  if (!(target instanceof Element && target.closest(".st-key-share"))) return;
  window.dispatchEvent(new Event("pause-player"));
  tellMoment();
});

/** @param {{ data: Data, setTriggerValue: typeof tell }} component */
export default function render({ data, setTriggerValue }) {
  // The server has restarted or has forgotten this tab, and began anew from the address that the tab first had.
  if (shown?.token && shown.session !== data.session) {
    keepAddress();
    return location.reload();
  }
  if (data.token === null) setTriggerValue("recalled", { token: recall() });
  if (data.cue !== shown?.cue) at = data.at;
  // An edit makes another log, so only the time carries over.
  else if (data.token !== shown.token) at = at.startsWith("0.") ? "0.0" : at.split(".")[0];
  [shown, tell] = [data, setTriggerValue];
  keepAddress();
}
