import { exposedSpans, type Span } from '../level/faces.js';
import type { Floor } from '../level/floors.js';
import type { Level, Patch, Wall } from '../level/level.js';
import { COLOURS } from '../palette.js';
import type { View } from '../view.js';
import { Camera } from './camera.js';
import { inBatches, type Pen } from './pen.js';

const MARGIN_PIXELS = 200;
// A level that takes longer than this to paint is stretched until the camera rests. A camera that
// follows a mob never rests, so it is also painted after a few times its cost, or the longest wait.
const QUICK_MS = 8;
const REST_MS = 120;
const WAIT_IN_COSTS = 4;
const LONGEST_WAIT_MS = 500;
const GROUND_SHADES = ['#1a212c', '#222b38', '#2a3545', '#334053', '#3c4b61'];
const STRAY_SHADE = '#12171f';
const BURIED_WALL_SHADE = '#151a23';
// Lower than this, a face is a step or a kerb.
const LEAST_WALL_METRES = 0.5;

function tracePatch(pen: Pen, camera: Camera, { corners }: Patch): void {
  // closePath takes time in proportion to the whole path, so the first corner is repeated instead.
  const last = corners[corners.length - 1];
  pen.moveTo(camera.screenX(last.x), camera.screenY(last.z));
  for (const { x, z } of corners) pen.lineTo(camera.screenX(x), camera.screenY(z));
}

function paintGround(pen: Pen, camera: Camera, level: Level, view: View): void {
  const lowest = view.floor?.height ?? level.floors.at(0)?.height ?? 0;
  const highest = view.floor?.height ?? level.floors.at(-1)?.height ?? 0;
  const metresPerShade = Math.max(1, (highest - lowest) / (GROUND_SHADES.length - 1));
  const stray: Patch[] = [];
  const shaded = GROUND_SHADES.map((): Patch[] => []);
  for (const patch of level.patches.touching(camera.bounds(camera.scale * level.agentRadius))) {
    if (!view.shows(patch.height)) continue;
    const shade = Math.round((patch.height - lowest) / metresPerShade);
    (patch.stray ? stray : shaded[Math.max(0, Math.min(shaded.length - 1, shade))]).push(patch);
  }

  // The navmesh stops an agent's radius short of the walls. A thick outline gives that back.
  pen.lineWidth = Math.max(1, 2 * level.agentRadius * camera.scale);
  pen.lineJoin = pen.lineCap = 'round';
  [stray, ...shaded].forEach((patches, i) => {
    pen.fillStyle = pen.strokeStyle = [STRAY_SHADE, ...GROUND_SHADES][i];
    inBatches(pen, patches, (patch) => tracePatch(pen, camera, patch), 'both');
  });
}

function paintGrid(pen: Pen, camera: Camera): void {
  const { minX, minZ, maxX, maxZ } = camera.bounds();
  const step = Math.max(1, camera.roundMetres(64));
  pen.fillStyle = '#9db4d60a';
  for (let x = Math.ceil(minX / step) * step; x < maxX; x += step) {
    pen.fillRect(Math.round(camera.screenX(x)), 0, 1, camera.height);
  }
  for (let z = Math.ceil(minZ / step) * step; z < maxZ; z += step) {
    pen.fillRect(0, Math.round(camera.screenY(z)), camera.width, 1);
  }
}

function paintWalls(pen: Pen, camera: Camera, level: Level, floor?: Floor): void {
  const stands = ({ bottom, top }: Wall) =>
    top - bottom >= LEAST_WALL_METRES &&
    (!floor || (top > floor.height + LEAST_WALL_METRES && bottom < floor.height + 1.5));
  const trace = ([{ x1, z1, x2, z2 }, span]: [Wall, Span?]) => {
    const length = Math.hypot(x2 - x1, z2 - z1);
    const [from, to] = span ? [span[0] / length, span[1] / length] : [0, 1];
    pen.moveTo(camera.screenX(x1 + (x2 - x1) * from), camera.screenY(z1 + (z2 - z1) * from));
    pen.lineTo(camera.screenX(x1 + (x2 - x1) * to), camera.screenY(z1 + (z2 - z1) * to));
  };
  const walls = [...level.walls.touching(camera.bounds())].filter(stands);
  pen.lineCap = 'square';
  pen.lineWidth = Math.min(1, camera.scale / 9);
  pen.strokeStyle = BURIED_WALL_SHADE;
  inBatches(pen, walls, (wall) => trace([wall]), 'stroke');

  const faces = walls.flatMap((wall) => {
    wall.exposed ??= exposedSpans(level, wall);
    return wall.exposed.map((span): [Wall, Span] => [wall, span]);
  });
  pen.lineWidth = Math.max(0.6, Math.min(2, camera.scale / 9));
  pen.strokeStyle = COLOURS.wall;
  inBatches(pen, faces, trace, 'stroke');
}

/**
 * This is the level, painted once into a picture a little larger than the screen and then only
 * copied.
 */
export class Backdrop {
  readonly #canvas = document.createElement('canvas');
  readonly #painted = new Camera();
  #level?: Level;
  #floor?: Floor;
  #costMs = 0;
  #paintedMs = 0;
  #lastPose = '';
  #movedMs = 0;

  draw(pen: Pen, camera: Camera, level: Level | undefined, view: View): void {
    const pose = [camera.x, camera.z, camera.scale].join();
    if (pose !== this.#lastPose) this.#movedMs = performance.now();
    this.#lastPose = pose;

    const rests = performance.now() - this.#movedMs > REST_MS;
    const waitMs = Math.min(LONGEST_WAIT_MS, WAIT_IN_COSTS * this.#costMs);
    const mayPaint =
      this.#costMs < QUICK_MS || rests || performance.now() - this.#paintedMs > waitMs;
    const changed = level !== this.#level || view.floor !== this.#floor;
    if (changed || (mayPaint && !this.#serves(camera))) this.#paint(camera, level, view);

    const { minX, minZ } = this.#painted.bounds();
    const stretch = camera.scale / this.#painted.scale / devicePixelRatio;
    const snap = (pixels: number) => Math.round(pixels * devicePixelRatio) / devicePixelRatio;
    if (!this.#serves(camera)) {
      pen.fillStyle = COLOURS.void;
      pen.fillRect(0, 0, camera.width, camera.height);
    }
    const [left, top] = [snap(camera.screenX(minX)), snap(camera.screenY(minZ))];
    const { width, height } = this.#canvas;
    pen.drawImage(this.#canvas, left, top, width * stretch, height * stretch);
  }

  #serves(camera: Camera): boolean {
    const [have, want] = [this.#painted.bounds(), camera.bounds()];
    const covers =
      have.minX <= want.minX &&
      have.minZ <= want.minZ &&
      have.maxX >= want.maxX &&
      have.maxZ >= want.maxZ;
    const sharp = this.#canvas.width === Math.ceil(this.#painted.width * devicePixelRatio);
    return covers && sharp && camera.scale === this.#painted.scale;
  }

  #paint({ x, z, scale, width, height }: Camera, level: Level | undefined, view: View): void {
    const started = performance.now();
    const size = { width: width + 2 * MARGIN_PIXELS, height: height + 2 * MARGIN_PIXELS };
    const camera = Object.assign(this.#painted, { x, z, scale }, size);
    this.#level = level;
    this.#floor = view.floor;
    this.#canvas.width = Math.ceil(camera.width * devicePixelRatio);
    this.#canvas.height = Math.ceil(camera.height * devicePixelRatio);

    const pen = this.#canvas.getContext('2d', { alpha: false });
    if (!pen) return;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.fillStyle = COLOURS.void;
    pen.fillRect(0, 0, camera.width + 1, camera.height + 1);
    if (level) paintGround(pen, camera, level, view);
    paintGrid(pen, camera);
    if (level) paintWalls(pen, camera, level, view.floor);
    this.#paintedMs = performance.now();
    this.#costMs = this.#paintedMs - started;
  }
}
