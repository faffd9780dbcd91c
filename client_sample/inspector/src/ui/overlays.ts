// This is what floats over the map: the tooltip, the player's HUD and the footer.

import type { WorldMap } from '../map/map.js';
import { healthColour, healthShare } from '../palette.js';
import { capital, figure, nameOf } from '../words.js';
import type { Avatar } from '../world/avatar.js';
import type { Watch } from '../world/watch.js';
import { byId, fill, h, type Child } from './dom.js';
import { meter, verdictList } from './parts.js';

const TOOLTIP_GAP_PIXELS = 18;
const DETAIL_NOTES = { full: '', shapes: ', zoom in for cones', dots: ', zoom in for detail' };

function tooltipParts(watch: Watch): Child[] {
  const { entity, door, lamp, thing } = watch.pointed;
  const toggle = (verb: string) => !watch.whyReadOnly && h('p.muted', `Double-click to ${verb} it`);
  if (entity?.kind === 'player') {
    const { verdicts, problem = 'Asking the nearest mobs…' } = watch.aboutPointed;
    const body = verdicts ? verdictList(entity, verdicts) : h('p.muted', capital(problem));
    return [h('strong', nameOf(entity)), body];
  }
  if (entity) {
    const target = watch.replica.entity(entity.target);
    const doing = capital(entity.state) + (target ? `, targeting ${nameOf(target)}` : '');
    return [h('strong', nameOf(entity)), h('p.muted', `${doing} · ${entity.rate} rate`)];
  }
  if (door) {
    const title = `Door ${door.id}, ${door.open ? 'open' : 'closed'}`;
    return [h('strong', title), toggle(door.open ? 'close' : 'open')];
  }
  return [
    thing && h('p', h('strong', `Thing ${thing.id}, tagged ${thing.tag}`)),
    lamp && h('strong', `Lamp ${lamp.id}, ${lamp.on ? 'on' : 'off'}, ${figure(lamp.radius)} m`),
    lamp && toggle('switch'),
  ];
}

export function renderTooltip({ pointer, camera, scene, canvas }: WorldMap): void {
  const tooltip = byId('tooltip');
  const parts = scene && pointer ? tooltipParts(scene.watch).filter(Boolean) : [];
  tooltip.hidden = parts.length === 0;
  canvas.style.cursor = scene?.watch.placing ? 'crosshair' : tooltip.hidden ? '' : 'pointer';
  if (!pointer || tooltip.hidden) return;
  fill(tooltip, ...parts);
  // It keeps to the side away from the first mob that it speaks of.
  const mob = scene?.spriteOf(scene.watch.aboutPointed.verdicts?.at(0)?.mob);
  const place = (at: number, size: number, room: number, avoid = -Infinity) => {
    const [before, after] = [at - TOOLTIP_GAP_PIXELS - size, at + TOOLTIP_GAP_PIXELS];
    const goesBefore = after + size > room || (avoid > at && before >= 0);
    return `${goesBefore ? Math.max(0, before) : after}px`;
  };
  tooltip.style.left = place(pointer.x, tooltip.offsetWidth, camera.width, mob?.x);
  tooltip.style.top = place(pointer.y, tooltip.offsetHeight, camera.height, mob?.y);
}

const keyHint = (key: string, does: string) => h('span', h('kbd', key), does);

function exposure({ client }: Watch, { id }: Avatar): [text: string, tone: string] {
  const hunters = [...client.mobs.values()].filter(({ target }) => target === id);
  if (hunters.some(({ detected }) => detected)) return ['Detected', 'bad'];
  return hunters.length > 0 ? ['Hunted', 'warning'] : ['Unnoticed', 'good'];
}

function hudParts(watch: Watch): Child[] {
  const { avatar, placing, running } = watch;
  if (placing) {
    return [
      h('strong', 'Click where your player starts'),
      keyHint('Enter', 'here'),
      keyHint('Esc', 'cancel'),
    ];
  }
  if (!avatar) return [];
  if (avatar.dead) return [h('strong', { 'data-tone': 'bad' }, 'You died'), keyHint('R', 'revive')];
  if (!running)
    return [h('strong', 'The world stands still'), h('span', 'Hold a direction and step to walk')];
  const [text, tone] = exposure(watch, avatar);
  const share = avatar.entity ? healthShare(avatar.entity) : 1;
  return [
    h('strong', { 'data-tone': tone }, text),
    meter(share, healthColour(share)),
    keyHint('WASD', 'walk'),
    keyHint('Shift', avatar.sneaking ? 'sneaking' : 'sneak'),
    keyHint('Space', 'attack'),
    keyHint('Q', 'noise'),
    keyHint('E', 'door'),
  ];
}

export function renderHud(watch: Watch | undefined): void {
  const parts = watch?.client.status === 'connected' ? hudParts(watch) : [];
  byId('hud').hidden = parts.length === 0;
  fill(byId('hud'), ...parts);
}

/** This is the list of skills for Space, which is there only while the user plays. */
export function renderSkills(watch: Watch | undefined): void {
  const list = byId<HTMLSelectElement>('skill');
  byId('skill-choice').hidden = !watch?.avatar;
  if (!watch?.avatar || document.activeElement === list) return;
  const [chosen, skills] = [list.value, watch.status?.skills ?? []];
  const options = skills.map((name) => h('option', { value: name }, name));
  fill(list, h('option', { value: '' }, 'A plain blow'), ...options);
  list.value = skills.includes(chosen) ? chosen : '';
}

export function renderFooter({ camera, pointer, scene, drawMs, frameSeconds }: WorldMap): void {
  const metres = camera.roundMetres(110);
  fill(byId('scale'), scene && `${figure(metres)} m`);
  byId('scale').style.width = `${metres * camera.scale}px`;
  const at = scene && pointer && [camera.worldX(pointer.x), camera.worldZ(pointer.y)];
  fill(byId('coordinates'), at && `x ${at[0].toFixed(1)}, z ${at[1].toFixed(1)}`);

  const inView = scene?.mobs.filter(({ x, y }) => scene.inView(x, y, 0)).length ?? 0;
  const count = scene && `${figure(inView)} in view${DETAIL_NOTES[scene.detail]}`;
  const cost = ` · ${drawMs.toFixed(1)} ms a frame · ${Math.round(1 / frameSeconds)} fps`;
  fill(byId('in-view'), count, scene?.view.layers.has('cost') && cost);
}
