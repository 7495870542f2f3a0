/**
 * A button that copies. Streamlit's own needs HTTPS or localhost, and a server for a class has neither.
 * @param {{ data: { text: string }, parentElement: HTMLElement }} component
 */
export default function render({ data, parentElement }) {
  const button = parentElement.querySelector("button") ?? parentElement.appendChild(document.createElement("button"));
  button.className = "copy-link";
  button.textContent = "Copy link";
  button.onclick = () => {
    /** @param {ClipboardEvent} event */
    const fill = (event) => {
      event.clipboardData?.setData("text/plain", data.text);
      event.preventDefault();
    };
    // Safari copies only while something is selected. If copying fails, the link is left selected.
    const shown = parentElement.closest("[class*=st-key-link-]")?.querySelector("code");
    if (shown) getSelection()?.selectAllChildren(shown);
    document.addEventListener("copy", fill);
    button.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
    document.removeEventListener("copy", fill);
  };
}
