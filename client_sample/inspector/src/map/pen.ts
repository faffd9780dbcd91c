import { COLOURS, FONT } from '../palette.js';

export type Pen = CanvasRenderingContext2D;

export const TURN = 2 * Math.PI;

const CAPTION_FONT = `600 11px ${FONT}`;

// One path for each shape costs too many calls, and one for all is slow to rasterise.
const SHAPES_IN_PATH = 64;

export function inBatches<Item>(
  pen: Pen,
  items: readonly Item[],
  trace: (item: Item) => void,
  paint: 'fill' | 'stroke' | 'both',
): void {
  for (let start = 0; start < items.length; start += SHAPES_IN_PATH) {
    const end = Math.min(items.length, start + SHAPES_IN_PATH);
    pen.beginPath();
    for (let i = start; i < end; i++) trace(items[i]);
    if (paint !== 'fill') pen.stroke();
    if (paint !== 'stroke') pen.fill();
  }
}

/** This is a `#rrggbb` colour, with an opacity from 0 to 1. */
export function faded(colour: string, opacity: number): string {
  const alpha = Math.round(Math.max(0, Math.min(1, opacity)) * 255);
  return colour + alpha.toString(16).padStart(2, '0');
}

export function disc(pen: Pen, x: number, y: number, radius: number, colour: string): void {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.arc(x, y, radius, 0, TURN);
  pen.fill();
}

/** The arc runs clockwise from the top, through a `share` of the circle. */
export function ring(pen: Pen, x: number, y: number, radius: number, colour: string, share = 1) {
  pen.strokeStyle = colour;
  pen.beginPath();
  pen.arc(x, y, radius, -TURN / 4, TURN * (share - 0.25));
  pen.stroke();
}

export function captionWidth(pen: Pen, text: string): number {
  pen.font = CAPTION_FONT;
  return pen.measureText(text).width;
}

/** This is centred text with a dark rim, to be read over anything. */
export function caption(pen: Pen, text: string, x: number, y: number, colour: string): void {
  pen.font = CAPTION_FONT;
  pen.textAlign = 'center';
  pen.textBaseline = 'middle';
  pen.lineWidth = 3;
  pen.strokeStyle = COLOURS.track;
  pen.strokeText(text, x, y);
  pen.fillStyle = colour;
  pen.fillText(text, x, y);
}
