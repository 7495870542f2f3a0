/** Keeps a student's answers in the tab's storage, and hands them to the next session, as after a reload. */

const STORED = "scalescope-lesson-work";
/** Streamlit would send the message at once with the player's, and then rerun the player alone. */
const TELL_DELAY = 150;

/**
 * @param {{ data: { session: string, work: string, recalled: boolean },
 *   setStateValue: (name: string, value: string) => void }} component
 */
export default function render({ data, setStateValue }) {
  try {
    const stored = JSON.parse(sessionStorage.getItem(STORED) ?? "null");
    if (stored && stored.session !== data.session && !data.recalled)
      setTimeout(() => setStateValue("recalled", stored.work), TELL_DELAY);
    else if (data.work !== "{}" || stored) sessionStorage.setItem(STORED, JSON.stringify(data));
  } catch {
    // Storage is switched off or full. The answers last as long as the session.
  }
}
