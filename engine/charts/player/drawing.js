/** Marks on the node map's canvas. */

/** @type {(pen: CanvasRenderingContext2D, box: number[], colour: string) => void} */
export function cross(pen, [x, y, side], colour) {
  [pen.strokeStyle, pen.globalAlpha, pen.lineWidth] = [colour, 0.9, Math.min(side / 6, 2)];
  pen.beginPath();
  pen.moveTo(x, y);
  pen.lineTo(x + side, y + side);
  pen.moveTo(x + side, y);
  pen.lineTo(x, y + side);
  pen.stroke();
}

/** @type {(pen: CanvasRenderingContext2D, box: number[], colour: string, opacity: number) => void} */
export function hatch(pen, [x, y, width, height], colour, opacity) {
  [pen.strokeStyle, pen.globalAlpha, pen.lineWidth] = [colour, opacity, 1.2];
  pen.beginPath();
  for (let reach = 3; reach < width + height; reach += 5) {
    pen.moveTo(x + Math.max(reach - height, 0), y + Math.min(reach, height));
    pen.lineTo(x + Math.min(reach, width), y + Math.max(reach - width, 0));
  }
  pen.stroke();
}
