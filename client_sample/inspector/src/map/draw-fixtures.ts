import { floorHeightOfLamp } from '../level/floors.js';
import { COLOURS } from '../palette.js';
import { traceFan } from './draw-senses.js';
import { caption, disc, faded, ring, type Pen } from './pen.js';
import type { Scene } from './scene.js';

const MOST_GLOWS = 48;
const LEAST_DOOR_PIXELS = 3;
const LEAST_SCALE_FOR_TAGS = 8;

export function drawLamps(pen: Pen, scene: Scene): void {
  const { camera, view, watch } = scene;
  let glows = 0;
  for (const { at, on, radius, intensity } of watch.replica.lamps.values()) {
    const [x, y, pixels] = [camera.screenX(at.x), camera.screenY(at.z), radius * camera.scale];
    if (!view.shows(floorHeightOfLamp(at.y)) || !scene.inView(x, y, pixels)) continue;
    if (on && pixels > 4 && glows++ < MOST_GLOWS) {
      const strength = 0.2 * Math.min(1, intensity);
      const glow = pen.createRadialGradient(x, y, 0, x, y, pixels);
      glow.addColorStop(0, faded(COLOURS.lamp, strength));
      glow.addColorStop(0.4, faded(COLOURS.lamp, strength * 0.4));
      glow.addColorStop(1, faded(COLOURS.lamp, 0));
      traceFan(pen, scene, at, 0, 360, radius);
      pen.fillStyle = glow;
      pen.fill();
    }
    pen.lineWidth = 1;
    ring(pen, x, y, 5, on ? faded(COLOURS.lamp, 0.4) : COLOURS.wall);
    disc(pen, x, y, 2.5, on ? '#ffe9bd' : COLOURS.wall);
  }
}

/** A closed door is solid, and an open one an outline. */
export function drawDoors(pen: Pen, scene: Scene): void {
  const { camera, view, watch } = scene;
  pen.lineWidth = 1;
  for (const { min, max, open } of watch.replica.doors.values()) {
    const width = Math.max(LEAST_DOOR_PIXELS, (max.x - min.x) * camera.scale);
    const height = Math.max(LEAST_DOOR_PIXELS, (max.z - min.z) * camera.scale);
    const [x, y] = [camera.screenX((min.x + max.x) / 2), camera.screenY((min.z + max.z) / 2)];
    if (!view.shows(min.y) || !scene.inView(x, y, width + height)) continue;
    pen.beginPath();
    pen.rect(x - width / 2, y - height / 2, width, height);
    pen.fillStyle = faded(COLOURS.door, open ? 0.08 : 0.85);
    pen.fill();
    pen.strokeStyle = faded(COLOURS.door, open ? 0.7 : 1);
    pen.setLineDash(open ? [2, 3] : []);
    pen.stroke();
  }
  pen.setLineDash([]);
}

export function drawThings(pen: Pen, scene: Scene): void {
  const { camera, view, watch } = scene;
  for (const { at, tag } of watch.replica.things.values()) {
    const [x, y] = [camera.screenX(at.x), camera.screenY(at.z)];
    if (!view.shows(at.y) || !scene.inView(x, y)) continue;
    pen.lineWidth = 1.5;
    pen.strokeStyle = COLOURS.thing;
    pen.strokeRect(x - 4, y - 4, 8, 8);
    if (camera.scale >= LEAST_SCALE_FOR_TAGS) caption(pen, tag, x, y + 15, COLOURS.thing);
  }
}
