/** Keeps the pinned runs in the tab's storage, and hands them to a session that has none yet. */

const STORED = "scalescope-pins";
/** Streamlit drops a message that is sent together with another component's. */
const TELL_DELAY = 150;

let asked = false;

/** @param {{ data: { token: string | null }, setTriggerValue: (name: string, value: string) => void }} component */
export default function render({ data, setTriggerValue }) {
  try {
    const stored = sessionStorage.getItem(STORED);
    if (data.token === null && stored && !asked) {
      asked = true;
      setTimeout(() => setTriggerValue("recalled", stored), TELL_DELAY);
    } else if (data.token !== null && data.token !== stored) {
      sessionStorage.removeItem(STORED); // Older pins must not come back in place of ones that did not fit.
      sessionStorage.setItem(STORED, data.token);
    }
  } catch {
    // Storage is switched off or full. The pins last as long as the session.
  }
}
