let place = "";

/**
 * On a small screen the last stop may have been read far down the page.
 * @param {{ data: { place: string } }} component
 */
export default function render({ data }) {
  if (place && place !== data.place) document.querySelector(":--page")?.scrollIntoView({ block: "start" });
  place = data.place;
}
