import type { Entity } from 'mobmind-client';

import { COLOURS, FONT } from '../palette.js';
import { hasArea } from './draw-areas.js';
import { caption, disc, faded, ring, type Pen } from './pen.js';
import type { Scene, Sprite } from './scene.js';

// How far a noise carries depends on the listener, so its ring only suggests the loudness.
const NOISE_METRES = 5;
const SOUND_METRES = 1.6;
const MOST_BUBBLES = 10;
const MOST_LETTERS = 60;
const MOST_AMOUNTS = 40;
const BUBBLE = { height: 22, padding: 8, tail: 5 };

export function drawNoises(pen: Pen, scene: Scene): void {
  const { camera, view, watch } = scene;
  for (const [{ at, loudness, thrown }, age] of watch.cues.noises.at(scene.time)) {
    const [x, y] = [camera.screenX(at.x), camera.screenY(at.z)];
    const reach = Math.min(4, loudness) * (thrown ? NOISE_METRES : SOUND_METRES) * camera.scale;
    if (!view.shows(at.y) || !scene.inView(x, y, reach)) continue;
    if (!thrown && scene.detail !== 'full') continue;
    const radius = reach * (1 - (1 - age) ** 2);
    const colour = faded(COLOURS.noise, (1 - age) * (thrown ? 0.9 : 0.3));
    pen.lineWidth = thrown ? 1.5 : 1;
    for (const share of thrown ? [1, 0.66, 0.33] : [1]) ring(pen, x, y, radius * share, colour);
    if (thrown) disc(pen, x, y, 3, colour);
  }
}

/** A blow grows from the attacker, and reaches its target as the windup ends. */
export function drawWindups(pen: Pen, scene: Scene): void {
  pen.lineWidth = 3;
  for (const [{ attacker, attack }, age] of scene.watch.cues.windups.at(scene.time)) {
    const from = scene.spriteOf(attacker);
    const to = scene.spriteOf(scene.watch.replica.entity(attack.target));
    if (!from || !to || hasArea(attack) || attacker.state === 'dead') continue;
    pen.strokeStyle = faded(attacker.kind === 'player' ? COLOURS.player : '#ffd9c7', 0.3 + age / 2);
    pen.beginPath();
    pen.moveTo(from.x, from.y);
    pen.lineTo(from.x + (to.x - from.x) * age, from.y + (to.y - from.y) * age);
    pen.stroke();
  }
}

export function drawAmounts(pen: Pen, scene: Scene): void {
  let drawn = 0;
  for (const [{ entity, amount, drift }, age] of scene.watch.cues.amounts.at(scene.time)) {
    const sprite = scene.spriteOf(entity);
    if (!sprite || !scene.inView(sprite.x, sprite.y)) continue;
    if (drawn++ === MOST_AMOUNTS) break;
    const text = `${amount > 0 ? '+' : '−'}${Math.round(Math.abs(amount))}`;
    const y = sprite.y - scene.sizeOf(entity) * 1.4 - 19 - age * 22;
    pen.globalAlpha = Math.min(1, 2.5 * (1 - age));
    caption(pen, text, sprite.x + drift * 22, y, amount > 0 ? COLOURS.healing : COLOURS.damage);
  }
  pen.globalAlpha = 1;
}

function shortened(text: string): string {
  const letters = Array.from(text);
  return letters.length > MOST_LETTERS ? `${letters.slice(0, MOST_LETTERS).join('')}…` : text;
}

function bubbleBox(pen: Pen, scene: Scene, { entity, x, y }: Sprite, text: string): DOMRect {
  const width = pen.measureText(text).width + 2 * BUBBLE.padding;
  const left = Math.max(4, Math.min(scene.camera.width - width - 4, x - width / 2));
  const top = y - scene.sizeOf(entity) * 1.4 - 12 - BUBBLE.tail - BUBBLE.height;
  return new DOMRect(left, top, width, BUBBLE.height);
}

function drawBubble(pen: Pen, box: DOMRect, tailX: number, text: string): void {
  pen.fillStyle = '#e9edf4';
  pen.beginPath();
  pen.roundRect(box.x, box.y, box.width, box.height, 6);
  pen.moveTo(tailX - BUBBLE.tail, box.bottom);
  pen.lineTo(tailX + BUBBLE.tail, box.bottom);
  pen.lineTo(tailX, box.bottom + BUBBLE.tail);
  pen.fill();
  pen.fillStyle = '#141922';
  pen.fillText(text, box.x + BUBBLE.padding, box.y + box.height / 2 + 0.5);
}

/** A newer line hides any that it would cover. */
export function drawSpeech(pen: Pen, scene: Scene): void {
  const shown = new Map<Entity, DOMRect>();
  pen.font = `500 12px ${FONT}`;
  pen.textAlign = 'left';
  pen.textBaseline = 'middle';
  for (const [{ speaker, text }, age] of scene.watch.cues.speech.at(scene.time)) {
    const sprite = scene.spriteOf(speaker);
    if (!sprite || !scene.inView(sprite.x, sprite.y, 0) || shown.has(speaker)) continue;
    const line = shortened(text);
    const box = bubbleBox(pen, scene, sprite, line);
    const covers = (other: DOMRect) =>
      box.left < other.right && other.left < box.right && Math.abs(box.y - other.y) < box.height;
    if ([...shown.values()].some(covers)) continue;
    pen.globalAlpha = Math.min(1, 8 * (1 - age));
    drawBubble(pen, box, sprite.x, line);
    if (shown.set(speaker, box).size === MOST_BUBBLES) break;
  }
  pen.globalAlpha = 1;
}
