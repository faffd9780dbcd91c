// This draws the obstacles and regions of a world.

import { cornersOf, type Corner } from '../level/sight.js';
import { COLOURS } from '../palette.js';
import { caption, faded, type Pen } from './pen.js';
import type { Scene } from './scene.js';

const LEAST_PIXELS_FOR_NAME = 60;

function trace(pen: Pen, { camera }: Scene, corners: Corner[]): void {
  pen.beginPath();
  for (const [x, z] of corners) pen.lineTo(camera.screenX(x), camera.screenY(z));
  pen.closePath();
}

function colourOf(safe: boolean, cost: number): string {
  if (safe) return COLOURS.player;
  return cost > 1 ? COLOURS.dearGround : COLOURS.muted;
}

export function drawRegions(pen: Pen, scene: Scene): void {
  const { camera, view, watch } = scene;
  pen.lineWidth = 1;
  for (const { name, min, max, safe, cost } of watch.replica.regions.values()) {
    if (!view.shows(min.y)) continue;
    const colour = colourOf(safe, cost);
    trace(pen, scene, cornersOf({ min, max }));
    pen.fillStyle = faded(colour, 0.08);
    pen.fill();
    pen.strokeStyle = faded(colour, 0.6);
    pen.setLineDash([6, 4]);
    pen.stroke();
    pen.setLineDash([]);
    if ((max.x - min.x) * camera.scale < LEAST_PIXELS_FOR_NAME) continue;
    const notes = [name, safe && 'safe', cost !== 1 && `cost ${Number(cost.toPrecision(3))}`];
    const [x, y] = [camera.screenX((min.x + max.x) / 2), camera.screenY(min.z) + 14];
    caption(pen, notes.filter(Boolean).join(' · '), x, y, colour);
  }
}

/** An obstacle that blocks sight is solid, and one that does not is pale. */
export function drawObstacles(pen: Pen, scene: Scene): void {
  const { camera, view, watch } = scene;
  pen.lineWidth = 1;
  pen.strokeStyle = COLOURS.obstacle;
  for (const obstacle of watch.replica.obstacles.values()) {
    const { min, max, blocksSight } = obstacle;
    const pixels = (max.x - min.x + max.z - min.z) * camera.scale;
    const [x, y] = [camera.screenX(min.x), camera.screenY(min.z)];
    if (!view.shows(min.y) || !scene.inView(x, y, pixels)) continue;
    trace(pen, scene, cornersOf(obstacle));
    pen.fillStyle = faded(COLOURS.obstacle, blocksSight ? 0.85 : 0.25);
    pen.fill();
    pen.stroke();
  }
}
