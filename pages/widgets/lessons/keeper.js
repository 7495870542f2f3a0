/** Keeps a student's answers in the tab's storage, and hands them to the next session, as after a reload. */

const STORED = "scalescope-lesson-work";

/**
 * @param {{ data: { session: string, work: string, recalled: boolean },
 *   setStateValue: (name: string, value: string) => void }} component
 */
export default function render({ data, setStateValue }) {
  try {
    const stored = JSON.parse(sessionStorage.getItem(STORED) ?? "null");
    if (stored && stored.session !== data.session && !data.recalled) setStateValue("recalled", stored.work);
    else if (data.work !== "{}" || stored) sessionStorage.setItem(STORED, JSON.stringify(data));
  } catch {
    // Storage is switched off or full. The answers last as long as the session.
  }
}
