import { PNG } from "pngjs";
import type { Box } from "./defect.ts";

export type Mark = { number: number; boxes: Box[] };
type Colour = [number, number, number];

const ink: Colour = [230, 0, 120];
const paper: Colour = [255, 255, 255];
const stroke = 3;
const dot = 3;
/** Each is five rows of three dots, a row to an octal digit. */
const digits = ["75557", "26227", "71747", "71717", "55711", "74717", "74757", "71111", "75757", "75717"];

/** Drawn on the picture and not in the page, whose styles and CSP could get in the way. */
export function outline(picture: Buffer, marks: Mark[]): Buffer {
  if (marks.length === 0) return picture;
  const png = PNG.sync.read(picture);
  const frames = marks.map(({ boxes }) => boxes.flatMap((box) => frameFor(png, box) ?? []));
  for (const { x, y, width, height } of frames.flat()) {
    fill(png, { x, y, width, height: stroke }, ink);
    fill(png, { x, y: y + height - stroke, width, height: stroke }, ink);
    fill(png, { x, y, width: stroke, height }, ink);
    fill(png, { x: x + width - stroke, y, width: stroke, height }, ink);
  }
  const labels: Box[] = [];
  for (const [index, { number }] of marks.entries()) {
    labels.push(label(png, String(number), frames[index]?.[0] ?? { x: 0, y: 0 }, labels));
  }
  return PNG.sync.write(png, { filterType: 2, deflateLevel: 6, deflateStrategy: 0 });
}

function frameFor(png: PNG, box: Box): Box | null {
  const x = Math.max(0, Math.floor(box.x) - stroke - 1);
  const y = Math.max(0, Math.floor(box.y) - stroke - 1);
  const width = Math.min(png.width, Math.ceil(box.x + box.width) + stroke + 1) - x;
  const height = Math.min(png.height, Math.ceil(box.y + box.height) + stroke + 1) - y;
  return width > 0 && height > 0 ? { x, y, width, height } : null;
}

function label(png: PNG, text: string, corner: Pick<Box, "x" | "y">, taken: Box[]): Box {
  const [width, height] = [(text.length * 4 + 3) * dot, 7 * dot];
  const box = { x: Math.min(corner.x, png.width - width), y: Math.max(0, corner.y - height), width, height };
  while (taken.some(({ x, y, width }) => Math.abs(x - box.x) < width && Math.abs(y - box.y) < height))
    box.x += dot;
  fill(png, box, ink);
  for (const [place, digit] of [...text].entries()) {
    for (const [row, dots] of [...(digits[Number(digit)] ?? "")].entries()) {
      for (const column of [0, 1, 2].filter((one) => Number(dots) & (4 >> one))) {
        const x = box.x + (2 + place * 4 + column) * dot;
        fill(png, { x, y: box.y + (1 + row) * dot, width: dot, height: dot }, paper);
      }
    }
  }
  return box;
}

function fill(png: PNG, { x, y, width, height }: Box, colour: Colour): void {
  for (let row = Math.max(0, y); row < Math.min(png.height, y + height); row += 1) {
    for (let column = Math.max(0, x); column < Math.min(png.width, x + width); column += 1) {
      png.data.set(colour, (row * png.width + column) * 4);
    }
  }
}
