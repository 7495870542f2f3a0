/**
 * Keeps tokens in the tab's storage, and hands them to a session that has none yet.
 *
 * @typedef {object} Data
 * @property {Record<string, string | null>} tokens by name; null asks for the stored one
 * @property {boolean} received whether the session has been given the stored tokens
 * @property {string | null} view the Compare page's `view` parameter, or null on another page
 */

/** Streamlit drops a message that is sent together with another component's, so it is repeated until it arrives. */
const [TELL_DELAY, REPEAT_DELAY] = [150, 1500];

/** @type {Record<string, string> | undefined} What the tab held when the page was loaded. */
let recalled;
let tellTimer = 0;

/** @param {string} name */
const place = (name) => `scalescope-${name}`;

/** @type {(name: string, token: string) => void} */
function store(name, token) {
  try {
    if (token === sessionStorage.getItem(place(name))) return;
    sessionStorage.removeItem(place(name)); // An older one must not come back in place of one that did not fit.
    sessionStorage.setItem(place(name), token);
  } catch {
    // Storage is switched off or full. What the token holds lasts as long as the session.
  }
}

/** @param {string} name */
function recall(name) {
  try {
    return sessionStorage.getItem(place(name));
  } catch {
    return null;
  }
}

/** @param {string} view Streamlit's own query parameters would add a step to the Back button. */
function showInAddress(view) {
  const address = new URL(location.href);
  if (view) address.searchParams.set("view", view);
  else address.searchParams.delete("view");
  if (address.href !== location.href) history.replaceState(history.state, "", address);
}

/** @param {{ data: Data, setTriggerValue: (name: string, value: Record<string, string>) => void }} component */
export default function render({ data, setTriggerValue }) {
  if (!recalled) {
    recalled = {};
    for (const [name, token] of Object.entries(data.tokens)) {
      const stored = token === null && recall(name);
      if (stored) recalled[name] = stored;
    }
  }
  for (const [name, token] of Object.entries(data.tokens)) if (token !== null) store(name, token);
  if (data.view !== null) showInAddress(data.view);

  const tell = () => {
    setTriggerValue("recalled", recalled ?? {});
    tellTimer = setTimeout(tell, REPEAT_DELAY);
  };
  clearTimeout(tellTimer);
  if (!data.received && Object.keys(recalled).length) tellTimer = setTimeout(tell, TELL_DELAY);
  return () => clearTimeout(tellTimer);
}
