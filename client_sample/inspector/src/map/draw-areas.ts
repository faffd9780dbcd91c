// This is where attacks are about to land, the zones that they leave, and what is in flight.

import { distance, yawTowards, type Vec3 } from 'mobmind-client';

import { openFan } from '../level/sight.js';
import { COLOURS } from '../palette.js';
import { cutByWalls, traceFan } from './draw-senses.js';
import { disc, faded, type Pen } from './pen.js';
import type { Scene } from './scene.js';

// Walls that reach this height cut an area's drawing.
const BLOW_METRES = 1;
const MOST_AREAS = 80;
const TAIL_METRES = 1.2;

/** An attack and a zone describe their areas alike. */
interface Shape {
  yaw: number;
  range: number;
  radius: number;
  angle: number;
  width: number;
}

export const hasArea = ({ radius, angle, width }: Shape) => radius > 0 || angle > 0 || width > 0;

function traceLine(pen: Pen, scene: Scene, from: Vec3, shape: Shape, reach: number): void {
  const { camera } = scene;
  // A fan this narrow is the line's middle.
  const middle = openFan(shape.yaw, 0.1, reach, 1);
  cutByWalls(scene, middle, from, reach);
  const [length] = middle.lengths;
  const [sin, cos] = [Math.sin, Math.cos].map((ratio) => ratio((shape.yaw * Math.PI) / 180));
  const half = shape.width / 2;
  pen.beginPath();
  for (const [ahead, aside] of [
    [0, -half],
    [length, -half],
    [length, half],
    [0, half],
  ]) {
    pen.lineTo(
      camera.screenX(from.x + sin * ahead + cos * aside),
      camera.screenY(from.z + cos * ahead - sin * aside),
    );
  }
  pen.closePath();
}

/** This gives false if the area is out of sight. `share` is how much of its reach to trace. */
function traceArea(pen: Pen, scene: Scene, at: Vec3, shape: Shape, share = 1): boolean {
  const { camera, view } = scene;
  const isCircle = shape.angle <= 0 && shape.width <= 0;
  const reach = isCircle ? shape.radius : shape.range;
  const margin = (reach + shape.width) * camera.scale;
  if (!view.shows(at.y) || !scene.inView(camera.screenX(at.x), camera.screenY(at.z), margin))
    return false;
  const from = { ...at, y: at.y + BLOW_METRES };
  if (shape.angle <= 0 && shape.width > 0) traceLine(pen, scene, from, shape, reach * share);
  else traceFan(pen, scene, from, shape.yaw, isCircle ? 360 : shape.angle, reach * share);
  return true;
}

function paintArea(pen: Pen, colour: string, opacity: number): void {
  pen.fillStyle = faded(colour, opacity);
  pen.fill();
  pen.strokeStyle = faded(colour, 0.9);
  pen.lineWidth = 1.5;
  pen.stroke();
}

function placeOf(scene: Scene, id: bigint): Vec3 | undefined {
  const entity = scene.watch.replica.entity(id);
  return entity && scene.positionOf(entity);
}

export function drawZones(pen: Pen, scene: Scene): void {
  let drawn = 0;
  for (const zone of scene.watch.replica.zones.values()) {
    if (!traceArea(pen, scene, placeOf(scene, zone.target) ?? zone.at, zone)) continue;
    paintArea(pen, COLOURS.zone, 0.3);
    if (++drawn === MOST_AREAS) return;
  }
}

/** A warning fills up, and is full as its attack lands. */
export function drawWarnings(pen: Pen, scene: Scene): void {
  let drawn = 0;
  for (const [{ attacker, attack }, age] of scene.watch.cues.windups.at(scene.time)) {
    if (!hasArea(attack) || attacker.state === 'dead') continue;
    const from = scene.positionOf(attacker);
    const followed =
      attack.aim === 'target' && attack.target !== attacker.id && placeOf(scene, attack.target);
    const shape = followed ? { ...attack, yaw: yawTowards(from, followed) } : attack;
    const at = attack.angle > 0 || attack.width > 0 ? from : followed || attack.at;
    const colour = attacker.kind === 'player' ? COLOURS.player : COLOURS.warning;
    if (!traceArea(pen, scene, at, shape)) continue;
    paintArea(pen, colour, 0.12);
    traceArea(pen, scene, at, shape, Math.max(0.01, age));
    pen.fillStyle = faded(colour, 0.3);
    pen.fill();
    if (++drawn === MOST_AREAS) return;
  }
}

export function drawProjectiles(pen: Pen, scene: Scene): void {
  const { camera, view, watch, time } = scene;
  pen.lineWidth = 2;
  pen.strokeStyle = faded(COLOURS.projectile, 0.5);
  for (const { at, to, target, speed, start } of watch.replica.projectiles.values()) {
    const goal = placeOf(scene, target) ?? to;
    const length = Math.max(distance(at, goal), 1e-3);
    const flown = Math.min(length, (speed * (time - start)) / watch.replica.tickRate);
    const [tail, head] = [flown - TAIL_METRES, flown].map((metres) => {
      const share = Math.max(0, metres) / length;
      return {
        x: camera.screenX(at.x + (goal.x - at.x) * share),
        y: camera.screenY(at.z + (goal.z - at.z) * share),
      };
    });
    if (!view.shows(at.y - BLOW_METRES) || !scene.inView(head.x, head.y)) continue;
    pen.beginPath();
    pen.moveTo(tail.x, tail.y);
    pen.lineTo(head.x, head.y);
    pen.stroke();
    disc(pen, head.x, head.y, 3.5, COLOURS.projectile);
  }
}
