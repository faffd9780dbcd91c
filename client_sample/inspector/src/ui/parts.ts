// These are small pieces that several panels share.

import type { Entity } from 'mobmind-client';

import { COLOURS, STATE_COLOURS } from '../palette.js';
import { capital, clockTime, nameOf } from '../words.js';
import type { Verdict } from '../world/explainer.js';
import { entryColour, tell, type Entry } from '../world/journal.js';
import type { Watch } from '../world/watch.js';
import { h, type Child } from './dom.js';

export const tinted = (colour: string) => ({ style: `--colour: ${colour}` });

export function dot(colour: string): HTMLElement {
  return h('i.dot', tinted(colour));
}

export function meter(share: number, colour: string): HTMLElement {
  return h('i.meter', { style: `--colour: ${colour}; --share: ${Math.ceil(share * 100)}%` });
}

/** This selects the entity when it is clicked. */
export function nameButton(entity: Entity): HTMLElement {
  return h(`button.name.${entity.kind}`, { 'data-entity': String(entity.id) }, nameOf(entity));
}

/** These attributes make a button go to an event, and select its entity. */
export function momentOf({ event }: Entry): { 'data-moment': string } {
  return { 'data-moment': `${event.tick} ${event.entity}` };
}

export function eventRow(watch: Watch, entry: Entry, withActor: boolean): HTMLElement {
  const { actor, event } = entry;
  const time = clockTime(event.tick / watch.client.tickRate);
  const kept = watch.span !== undefined && event.tick >= watch.span.first;
  const sentence = [...(withActor && actor ? [actor, ' '] : []), ...tell(entry)];
  return h(
    'li',
    h(
      'time',
      { title: `${kept ? 'Go to tick' : 'Tick'} ${event.tick}` },
      kept ? h('button.name', momentOf(entry), time) : time,
    ),
    dot(entryColour(entry)),
    h('span', ...sentence.map((part) => (typeof part === 'string' ? part : nameButton(part)))),
  );
}

/** The server puts the keys of a world file between backticks. */
export function explanation(why: string): HTMLElement {
  const parts = capital(why).split('`');
  return h('p', ...parts.map((part, index) => (index % 2 === 0 ? part : h('code', part))));
}

export function reasonRow(who: Child, why: string, targeted: boolean): HTMLElement {
  return h('li', tinted(targeted ? STATE_COLOURS.combat : COLOURS.wall), who, explanation(why));
}

export function verdictList(player: Entity, verdicts: Verdict[]): HTMLElement {
  const row = ({ mob, why }: Verdict) => reasonRow(nameButton(mob), why, mob.target === player.id);
  if (verdicts.length === 0) return h('p.muted', 'There is no living mob to ask.');
  return h('ul.reasons', ...verdicts.map(row));
}
