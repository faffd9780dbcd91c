// This is what mobs see, whom they want, and where they are going.

import { distance, type Vec3 } from 'mobmind-client';

import { around, overlap } from '../level/plan-index.js';
import { boxWalls, cutFan, openFan, type Fan } from '../level/sight.js';
import { COLOURS, STATE_COLOURS } from '../palette.js';
import { disc, faded, inBatches, type Pen } from './pen.js';
import type { Scene, Sprite } from './scene.js';

const EYE_METRES = 1.6;
const MOST_CONES = 80;
const MOST_TARGET_LINES = 600;
const RIM_PIXELS_APART = 4;

/** This ends each ray at the level, at a closed door or at an obstacle that blocks sight. */
export function cutByWalls({ watch }: Scene, fan: Fan, eye: Vec3, radius: number): void {
  const area = around(eye.x, eye.z, radius);
  if (watch.level) cutFan(fan, eye, watch.level.walls.touching(area));
  for (const door of watch.replica.doors.values()) {
    const { min, max } = door;
    const near = overlap(area, { minX: min.x, minZ: min.z, maxX: max.x, maxZ: max.z });
    if (near && !door.open) cutFan(fan, eye, boxWalls(door));
  }
  for (const obstacle of watch.replica.obstacles.values()) {
    const { min, max, blocksSight } = obstacle;
    const reach = around(min.x, min.z, max.x - min.x + max.z - min.z);
    if (blocksSight && overlap(area, reach)) cutFan(fan, eye, boxWalls(obstacle));
  }
}

/**
 * This adds to the path what an eye sees within a radius and an angle, as far as the walls let it.
 */
export function traceFan(
  pen: Pen,
  scene: Scene,
  eye: Vec3,
  yaw: number,
  angle: number,
  radius: number,
): void {
  const { camera } = scene;
  const degreesApart = (RIM_PIXELS_APART / (radius * camera.scale)) * (180 / Math.PI);
  const fan = openFan(yaw, angle, radius, Math.max(0.5, Math.min(6, degreesApart)));
  cutByWalls(scene, fan, eye, radius);

  const [x, y] = [camera.screenX(eye.x), camera.screenY(eye.z)];
  pen.beginPath();
  if (angle < 360) pen.moveTo(x, y);
  const { first, step, lengths } = fan;
  const twiceCos = 2 * Math.cos(step);
  lengths.forEach((metres, ray) => {
    // Three rays that end on one straight wall satisfy this, and the middle one adds nothing.
    const onWall = (1 / lengths[ray - 1] + 1 / lengths[ray + 1]) * metres;
    if (metres < radius && Math.abs(onWall - twiceCos) < 1e-5) return;
    const [heading, pixels] = [first + ray * step, metres * camera.scale];
    pen.lineTo(x + Math.sin(heading) * pixels, y + Math.cos(heading) * pixels);
  });
  pen.closePath();
}

function drawCone(pen: Pen, scene: Scene, { entity, at, colour }: Sprite, bold: boolean) {
  const { sightRadius, sightAngle } = entity;
  if (entity.state === 'dead' || entity.type === 'dummy' || sightRadius * sightAngle <= 0) return;
  traceFan(
    pen,
    scene,
    { ...at, y: at.y + EYE_METRES },
    scene.gazeOf(entity),
    sightAngle,
    sightRadius,
  );
  // A wide cone is fainter, or it would hide the map and look like a warning.
  const strength = (bold ? 1.8 : 1) * Math.min(1, (110 / sightAngle) ** 1.5);
  pen.fillStyle = faded(colour, 0.085 * strength);
  pen.fill();
  // This is one pixel of the screen, which is much cheaper to draw than any thicker line.
  pen.lineWidth = 1 / devicePixelRatio;
  pen.strokeStyle = faded(colour, bold ? 0.8 : 0.08 + 0.2 * strength);
  pen.stroke();
}

/**
 * These are the selected mob and the one under the pointer, which keep their detail in any crowd.
 */
function featured(scene: Scene): Sprite[] {
  const { selected, pointed } = scene.watch;
  return [...new Set([selected, pointed.entity])]
    .flatMap((entity) => scene.spriteOf(entity) ?? [])
    .filter(({ entity }) => entity.kind === 'mob');
}

export function drawCones(pen: Pen, scene: Scene): void {
  const bold = featured(scene);
  if (scene.detail === 'full') {
    const alert = ({ entity }: Sprite) => entity.state === 'combat' || entity.state === 'search';
    const { mobs } = scene;
    const shown = mobs.length <= MOST_CONES ? mobs : mobs.filter(alert).slice(0, MOST_CONES);
    for (const sprite of shown) {
      if (!bold.some(({ entity }) => entity === sprite.entity)) drawCone(pen, scene, sprite, false);
    }
  }
  for (const sprite of bold) drawCone(pen, scene, sprite, true);
}

function drawPath(pen: Pen, { camera, time, watch }: Scene, sprite: Sprite, opacity: number): void {
  const { motion, motionStart } = sprite.entity;
  if (!motion) return;
  const seconds = motion.advisory ? 0 : (time - motionStart) / watch.replica.tickRate;
  let passed = motion.speed * seconds;
  let from = motion.at;
  pen.beginPath();
  pen.moveTo(sprite.x, sprite.y);
  for (const corner of motion.points) {
    passed -= distance(from, corner);
    if (passed < 0) pen.lineTo(camera.screenX(corner.x), camera.screenY(corner.z));
    from = corner;
  }
  pen.strokeStyle = faded(sprite.colour, opacity);
  pen.stroke();
  disc(pen, camera.screenX(motion.to.x), camera.screenY(motion.to.z), 2, pen.strokeStyle);
}

export function drawPaths(pen: Pen, scene: Scene): void {
  pen.lineWidth = 1.25;
  pen.setLineDash([1, 4]);
  if (scene.detail === 'full') for (const sprite of scene.mobs) drawPath(pen, scene, sprite, 0.55);
  for (const sprite of featured(scene)) drawPath(pen, scene, sprite, 1);
  pen.setLineDash([]);
}

function drawLines(pen: Pen, lines: [Sprite, Sprite][], colour: string, dash: number[]): void {
  const trace = ([from, to]: [Sprite, Sprite]) => {
    pen.moveTo(from.x, from.y);
    pen.lineTo(to.x, to.y);
  };
  pen.strokeStyle = colour;
  pen.setLineDash(dash);
  inBatches(pen, lines, trace, 'stroke');
  pen.setLineDash([]);
}

/** The line is solid while the mob senses its target, and dashed while it only remembers it. */
export function drawTargetLines(pen: Pen, scene: Scene): void {
  const sensed: [Sprite, Sprite][] = [];
  const remembered: [Sprite, Sprite][] = [];
  for (const mob of scene.mobs) {
    const { target, detected } = mob.entity;
    const other = target === 0n ? undefined : scene.spriteOf(scene.watch.replica.entity(target));
    if (other) (detected ? sensed : remembered).push([mob, other]);
    if (sensed.length + remembered.length === MOST_TARGET_LINES) break;
  }
  const full = scene.detail === 'full';
  pen.lineWidth = full ? 1.25 : 1;
  drawLines(pen, sensed, faded(STATE_COLOURS.combat, full ? 0.7 : 0.35), []);
  drawLines(pen, remembered, faded(STATE_COLOURS.search, full ? 0.6 : 0.3), full ? [6, 5] : []);
}

/** A line runs from the player under the pointer to each mob that the tooltip speaks of. */
export function drawVerdictLines(pen: Pen, scene: Scene): void {
  const player = scene.spriteOf(scene.watch.pointed.entity);
  if (!player) return;
  const mobs = scene.watch.aboutPointed.verdicts?.flatMap(({ mob }) => scene.spriteOf(mob) ?? []);
  pen.lineWidth = 1;
  drawLines(pen, mobs?.map((mob) => [mob, player]) ?? [], faded(COLOURS.text, 0.6), [2, 4]);
}
