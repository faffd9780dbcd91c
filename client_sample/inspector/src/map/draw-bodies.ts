import type { MobType } from 'mobmind-client';

import { COLOURS, healthColour, healthShare, RATE_COLOURS, STATE_COLOURS } from '../palette.js';
import { nameOf } from '../words.js';
import type { Dots } from './dots.js';
import { caption, captionWidth, disc, faded, inBatches, ring, type Pen } from './pen.js';
import type { Scene, Sprite } from './scene.js';

// These are corners as [ahead, to the side], for a mark of radius 1.
const ARROW = [
  [1.35, 0],
  [-0.95, 1],
  [-0.45, 0],
  [-0.95, -1],
];
const SQUARE = [
  [0.8, 0.8],
  [-0.8, 0.8],
  [-0.8, -0.8],
  [0.8, -0.8],
];
const DIAMOND = [
  [1.4, 0],
  [0, 0.9],
  [-1, 0],
  [0, -0.9],
];
const NOSE = [
  [1.9, 0],
  [0.7, 0.75],
  [0.7, -0.75],
];
const SHAPES: Record<MobType, number[][]> = {
  enemy: ARROW,
  ally: DIAMOND,
  dummy: SQUARE,
  unknown: ARROW,
};

// Later colours are painted over earlier ones, so that a fight shows through a crowd.
const { dead, idle, patrol, follow, flee, search, combat } = STATE_COLOURS;
const PAINT_ORDER = [
  dead,
  RATE_COLOURS.far,
  idle,
  patrol,
  follow,
  STATE_COLOURS.return,
  flee,
  search,
  combat,
];
const MOST_NAMED_MODES = 40;
const MOST_NAMED_PLAYERS = 12;
const NAME_PIXELS = 13;

function traceShape(pen: Pen, scene: Scene, { entity, x, y }: Sprite, shape: number[][]): void {
  const heading = (scene.yawOf(entity) * Math.PI) / 180;
  const size = scene.sizeOf(entity) * (entity.state === 'dead' ? 0.7 : 1);
  const [dx, dy] = [Math.sin(heading) * size, Math.cos(heading) * size];
  for (let i = 0; i <= shape.length; i++) {
    const corner = shape[i % shape.length];
    const cornerX = x + corner[0] * dx + corner[1] * dy;
    const cornerY = y + corner[0] * dy - corner[1] * dx;
    if (i === 0) pen.moveTo(cornerX, cornerY);
    else pen.lineTo(cornerX, cornerY);
  }
}

function drawGauges(pen: Pen, scene: Scene, { entity, x, y }: Sprite): void {
  if (entity.state === 'dead') return;
  const size = scene.sizeOf(entity);
  const awareness = scene.watch.cues.awarenessOf(entity, scene.time);
  if (awareness > 0) {
    pen.lineWidth = 2;
    ring(pen, x, y, size * 1.4 + 2, COLOURS.noise, awareness);
  }
  const share = healthShare(entity);
  if (share === 1) return;
  const [width, top] = [Math.max(18, size * 2.4), y - size * 1.4 - 10];
  pen.fillStyle = COLOURS.track;
  pen.fillRect(x - width / 2 - 1, top - 1, width + 2, 5);
  pen.fillStyle = healthColour(share);
  pen.fillRect(x - width / 2, top, width * share, 3);
}

export function drawMobs(pen: Pen, scene: Scene, dots: Dots): void {
  const rank = ([colour]: [string, Sprite[]]) => PAINT_ORDER.indexOf(colour);
  const groups = [...scene.mobsByColour].sort((a, b) => rank(a) - rank(b));
  if (scene.detail === 'dots') return dots.draw(pen, scene.camera, groups);

  const trace = (sprite: Sprite) => traceShape(pen, scene, sprite, SHAPES[sprite.entity.type]);
  pen.strokeStyle = COLOURS.track;
  pen.lineWidth = 2.5;
  for (const [colour, sprites] of groups) {
    pen.fillStyle = colour;
    inBatches(pen, sprites, trace, scene.detail === 'full' ? 'both' : 'fill');
  }
  if (scene.detail !== 'full') return;
  for (const sprite of scene.mobs) {
    drawGauges(pen, scene, sprite);
    if (sprite.entity.type !== 'ally' || sprite.entity.state === 'dead') continue;
    pen.lineWidth = 1.5;
    pen.strokeStyle = COLOURS.player;
    inBatches(pen, [sprite], trace, 'stroke');
  }
}

export function drawPlayers(pen: Pen, scene: Scene): void {
  const few = scene.players.length <= MOST_NAMED_PLAYERS;
  for (const sprite of scene.players) {
    const { entity, x, y, colour } = sprite;
    const own = entity.id === scene.watch.avatar?.id;
    if (scene.detail === 'dots' && !few && !own) {
      disc(pen, x, y, 2.5, colour);
      continue;
    }
    const size = scene.sizeOf(entity);
    const hollow = entity.stance === 'crouching' || entity.state === 'dead';
    pen.globalAlpha = entity.untargetable || entity.hidden ? 0.4 : 1;
    disc(pen, x, y, size + 1.5, COLOURS.track);
    disc(pen, x, y, size, colour);
    pen.beginPath();
    traceShape(pen, scene, sprite, NOSE);
    pen.fill();
    disc(pen, x, y, size * 0.62, hollow ? COLOURS.void : '#ffffff');
    pen.globalAlpha = 1;
    drawGauges(pen, scene, sprite);
  }
}

export function drawSelection(pen: Pen, scene: Scene): void {
  const { selected, pointed } = scene.watch;
  for (const entity of new Set([pointed.entity, selected])) {
    const sprite = scene.spriteOf(entity);
    if (!sprite) continue;
    const colour = faded(COLOURS.text, entity === selected ? 1 : 0.45);
    pen.lineWidth = 1.5;
    ring(pen, sprite.x, sprite.y, scene.sizeOf(sprite.entity) * 1.4 + 4.5, colour);
  }
}

/** A mode's name stands beside the mob, where it covers neither its name nor its speech. */
export function drawModes(pen: Pen, scene: Scene): void {
  const changed = scene.mobs.filter(({ entity }) => entity.mode && entity.state !== 'dead');
  for (const { entity, x, y } of changed.slice(0, MOST_NAMED_MODES)) {
    const offset = scene.sizeOf(entity) * 1.4 + 8 + captionWidth(pen, entity.mode) / 2;
    caption(pen, entity.mode, x + offset, y, COLOURS.mode);
  }
}

/** A name that would cover an earlier one moves down a line, or else is left out. */
export function drawNames(pen: Pen, scene: Scene): void {
  const { selected, avatar } = scene.watch;
  const own = scene.players.filter(({ entity }) => entity.id === avatar?.id);
  const room = scene.players.length <= MOST_NAMED_PLAYERS && scene.detail !== 'dots';
  const players = room ? scene.players : own;
  const mobs = scene.view.layers.has('names') && scene.detail === 'full' ? scene.mobs : [];
  const others = [...players, ...mobs].filter(({ entity }) => entity !== selected);
  const taken: { x: number; y: number; width: number }[] = [];
  for (const sprite of [scene.spriteOf(selected), ...others]) {
    if (!sprite) continue;
    const { entity, x } = sprite;
    const name = entity.id === avatar?.id ? 'you' : nameOf(entity);
    const width = captionWidth(pen, name) + 4;
    const free = (y: number) =>
      taken.every(
        (other) =>
          Math.abs(other.y - y) >= NAME_PIXELS ||
          Math.abs(other.x - x) >= (other.width + width) / 2,
      );
    const top = sprite.y + scene.sizeOf(entity) * 1.4 + 14;
    const y = [top, top + NAME_PIXELS, top + 2 * NAME_PIXELS].find(free);
    if (y === undefined) continue;
    taken.push({ x, y, width });
    const mobColour = entity === selected ? COLOURS.text : COLOURS.muted;
    caption(pen, name, x, y, entity.kind === 'player' ? sprite.colour : mobColour);
  }
}
