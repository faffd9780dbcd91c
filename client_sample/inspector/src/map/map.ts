import type { Vec3 } from 'mobmind-client';

import { floorAt } from '../level/floors.js';
import { findGround } from '../level/ground.js';
import type { Patch } from '../level/level.js';
import { around, overlap, type Bounds } from '../level/plan-index.js';
import { COLOURS } from '../palette.js';
import type { View } from '../view.js';
import type { Watch } from '../world/watch.js';
import { Backdrop } from './backdrop.js';
import { Camera } from './camera.js';
import { Dots } from './dots.js';
import { drawProjectiles, drawWarnings, drawZones } from './draw-areas.js';
import { drawMobs, drawModes, drawNames, drawPlayers, drawSelection } from './draw-bodies.js';
import { drawObstacles, drawRegions } from './draw-boxes.js';
import { drawAmounts, drawNoises, drawSpeech, drawWindups } from './draw-cues.js';
import { drawDoors, drawLamps, drawThings } from './draw-fixtures.js';
import { drawCones, drawPaths, drawTargetLines, drawVerdictLines } from './draw-senses.js';
import { disc, ring, type Pen } from './pen.js';
import { easing, Scene } from './scene.js';

const FOLLOW_EASE_SECONDS = 0.15;
// The followed entity moves freely within this share of the screen, around its middle.
const FOLLOW_SLACK = 0.15;
const EDGE_PIXELS = 60;
const SNAP_METRES = 30;

export interface Point {
  x: number;
  y: number;
}

function boundsOfEntities({ replica }: Watch): Bounds {
  const all = [...replica.mobs.values(), ...replica.players.values()].map((each) =>
    each.positionAt(),
  );
  return all.reduce(
    (box, { x, z }) => ({
      minX: Math.min(box.minX, x),
      minZ: Math.min(box.minZ, z),
      maxX: Math.max(box.maxX, x),
      maxZ: Math.max(box.maxZ, z),
    }),
    around(all.at(0)?.x ?? 0, all.at(0)?.z ?? 0, 10),
  );
}

/** This is the canvas: its camera, and the order in which a frame is drawn. */
export class WorldMap {
  readonly camera = new Camera();
  scene?: Scene;
  /** This is where the pointer is, while it is over the map. */
  pointer?: Point;
  /** This is the script's time for a frame, smoothed. */
  drawMs = 0;
  /** This is the time from one frame to the next, smoothed. */
  frameSeconds = 1 / 60;

  readonly #backdrop = new Backdrop();
  readonly #dots = new Dots();
  readonly #pen: Pen;

  constructor(
    readonly canvas: HTMLCanvasElement,
    private readonly view: View,
  ) {
    const pen = canvas.getContext('2d', { alpha: false });
    if (!pen) throw new Error('this browser cannot draw on a canvas');
    this.#pen = pen;
    this.#resize();
  }

  show(watch: Watch | undefined): void {
    this.scene = watch && new Scene(watch, this.camera, this.view);
  }

  fit(): void {
    const watch = this.scene?.watch;
    if (!watch) return;
    watch.followed = undefined;
    this.camera.fit(watch.level?.bounds ?? boundsOfEntities(watch));
  }

  /**
   * This is the ground nearest to the pointer, or else to the middle of the map, on the floor
   * shown.
   */
  groundAtPointer(): Vec3 | undefined {
    const { camera, pointer, view } = this;
    const watch = this.scene?.watch;
    if (!watch?.level) return undefined;
    const near = {
      x: pointer ? camera.worldX(pointer.x) : camera.x,
      // With every floor shown, the highest is painted last, so that is the one pointed at.
      y: view.floor?.height ?? watch.avatar?.at.y ?? watch.level.floors.at(-1)?.height ?? 0,
      z: pointer ? camera.worldZ(pointer.y) : camera.z,
    };
    const allows = (y: number, { stray }: Patch) => (view.floor ? view.shows(y) : !stray);
    return findGround(watch.level, near, SNAP_METRES, allows);
  }

  /** This says whether a place is on the floor shown, and well inside the edges of the map. */
  comfortablyShows({ x, y, z }: Vec3): boolean {
    const inside = overlap(this.camera.bounds(-EDGE_PIXELS), around(x, z, 0));
    return inside && this.view.shows(y);
  }

  frame(seconds: number): void {
    const started = performance.now();
    const { scene, pointer } = this;
    this.#resize();
    if (scene) {
      scene.advance(seconds);
      this.#follow(scene, seconds);
      scene.layOut();
      scene.watch.pointed = pointer && !scene.watch.placing ? scene.pick(pointer.x, pointer.y) : {};
    }
    this.#pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    this.#pen.lineJoin = this.#pen.lineCap = 'round';
    this.#backdrop.draw(this.#pen, this.camera, scene?.watch.level, this.view);
    if (scene) this.#draw(this.#pen, scene);
    this.drawMs += (performance.now() - started - this.drawMs) / 20;
    this.frameSeconds += (seconds - this.frameSeconds) / 20;
  }

  #draw(pen: Pen, scene: Scene): void {
    const { layers } = this.view;
    drawRegions(pen, scene);
    if (layers.has('lamps')) drawLamps(pen, scene);
    if (layers.has('cones')) drawCones(pen, scene);
    if (layers.has('areas')) drawZones(pen, scene);
    if (layers.has('areas')) drawWarnings(pen, scene);
    drawObstacles(pen, scene);
    drawDoors(pen, scene);
    drawThings(pen, scene);
    if (layers.has('noises')) drawNoises(pen, scene);
    if (layers.has('paths')) drawPaths(pen, scene);
    if (layers.has('targets')) drawTargetLines(pen, scene);
    drawVerdictLines(pen, scene);
    if (scene.detail === 'full') drawWindups(pen, scene);
    drawMobs(pen, scene, this.#dots);
    drawPlayers(pen, scene);
    drawProjectiles(pen, scene);
    drawSelection(pen, scene);
    if (scene.detail === 'full') drawModes(pen, scene);
    drawNames(pen, scene);
    if (scene.detail === 'full') drawAmounts(pen, scene);
    if (layers.has('speech')) drawSpeech(pen, scene);
    if (scene.watch.placing) this.#drawStart(pen);
  }

  #drawStart(pen: Pen): void {
    const at = this.groundAtPointer();
    if (!at) return;
    const [x, y] = [this.camera.screenX(at.x), this.camera.screenY(at.z)];
    pen.lineWidth = 1.5;
    ring(pen, x, y, 13, COLOURS.player);
    disc(pen, x, y, 5, COLOURS.player);
  }

  #follow(scene: Scene, seconds: number): void {
    const { replica, followed } = scene.watch;
    const entity = followed === undefined ? undefined : replica.entity(followed);
    if (!entity) return;
    const { camera } = this;
    const at = scene.positionOf(entity);
    const pull = (metres: number, pixels: number) => {
      const excess = Math.max(0, Math.abs(metres) - (pixels * FOLLOW_SLACK) / camera.scale);
      return Math.sign(metres) * excess * easing(seconds, FOLLOW_EASE_SECONDS);
    };
    camera.x += pull(at.x - camera.x, camera.width);
    camera.z += pull(at.z - camera.z, camera.height);
    if (!this.view.shows(at.y)) {
      this.view.floor = floorAt(scene.watch.level?.floors ?? [], at.y);
    }
  }

  #resize(): void {
    const { canvas, camera } = this;
    camera.width = Math.max(1, canvas.clientWidth);
    camera.height = Math.max(1, canvas.clientHeight);
    const width = Math.round(camera.width * devicePixelRatio);
    const height = Math.round(camera.height * devicePixelRatio);
    if (canvas.width !== width) canvas.width = width;
    if (canvas.height !== height) canvas.height = height;
  }
}
