import type { Entity, MobState, WhyAnswer } from 'mobmind-client';

import type { Actions } from '../actions.js';
import { floorAt } from '../level/floors.js';
import {
  COLOURS,
  healthColour,
  healthShare,
  RATE_COLOURS,
  STATE_COLOURS,
  stateColour,
} from '../palette.js';
import type { View } from '../view.js';
import { capital, figure, nameOf, shortId, withShortIds } from '../words.js';
import type { Watch } from '../world/watch.js';
import { byId, fill, h, onClickOf, type Child } from './dom.js';
import {
  dot,
  eventRow,
  explanation,
  meter,
  nameButton,
  reasonRow,
  tinted,
  verdictList,
} from './parts.js';

const MOST_LISTED = 24;
const MOST_LISTED_PLAYERS = 6;
const MOST_THREATS = 8;
const BUSIEST_FIRST: MobState[] = [
  'combat',
  'flee',
  'search',
  'return',
  'follow',
  'patrol',
  'idle',
  'unknown',
  'dead',
];

function section(title: string, ...children: Child[]): HTMLElement {
  return h('section', { 'aria-label': title }, h('h3', title), ...children);
}

function named({ replica }: Watch, id: bigint): Child {
  const entity = replica.entity(id);
  return entity ? nameButton(entity) : h('span', shortId(id));
}

function chip(label: string, on: boolean, colour: string): HTMLElement {
  return h(on ? 'span.on' : 'span', tinted(colour), label);
}

function signals(entity: Entity): HTMLElement {
  const own =
    entity.kind === 'mob'
      ? [
          chip('Detected', entity.detected, STATE_COLOURS.search),
          chip('Aggression', entity.aggression, STATE_COLOURS.combat),
          chip('Action delay', entity.actionDelay, STATE_COLOURS.patrol),
        ]
      : [
          chip(
            capital(entity.state === 'dead' ? 'dead' : entity.stance),
            true,
            stateColour(entity),
          ),
        ];
  const effects = [
    ...(entity.untargetable ? ['Untargetable'] : []),
    ...(entity.hidden ? ['Hidden'] : []),
    ...entity.effects,
  ];
  return h('div.chips', ...own, ...effects.map((effect) => chip(effect, true, COLOURS.thing)));
}

function summary(watch: Watch, entity: Entity): HTMLElement {
  const { x, y, z } = entity.positionAt();
  const share = healthShare(entity);
  const following = String(watch.followed === entity.id);
  const side =
    entity.kind === 'mob' ? [...new Set([entity.type, entity.faction])] : [entity.faction];
  const id = shortId(entity.id) === String(entity.id) ? [] : [`id ${entity.id}`];
  const place = `at ${[x, y, z].map((metres) => metres.toFixed(1)).join(', ')}`;
  const floors = watch.level?.floors ?? [];
  const floor = floors.length > 1 && floorAt(floors, y);
  const storey = floor ? [`floor ${floors.indexOf(floor) + 1}`] : [];
  return h(
    'section',
    h(
      'div.heading',
      h('h2', nameOf(entity)),
      h(
        'button',
        { 'data-act': 'follow', 'aria-pressed': following, title: 'Follow (F)' },
        'Follow',
      ),
      h('button', { 'data-act': 'clear', 'aria-label': 'Clear the selection' }, '✕'),
    ),
    h('p.subtitle', [entity.label, ...side, ...storey, place, ...id].filter(Boolean).join(' · ')),
    entity.maxHealth > 0 &&
      h(
        'div.gauge.health',
        h('span.muted', 'Health'),
        meter(share, healthColour(share)),
        h('span', `${figure(Math.ceil(entity.health))} / ${figure(entity.maxHealth)}`),
      ),
    signals(entity),
    !watch.holds(entity) && h('p.error', 'It has gone. This is the last that was known of it.'),
  );
}

function fact(label: string, value: Child, why = ''): Child[] {
  return [h('dt', label), h('dd', value, why && explanation(withShortIds(why)))];
}

function mind(watch: Watch, mob: Entity, why?: WhyAnswer): HTMLElement {
  // A value and its reason come from the same answer, so that they never disagree.
  const { state, rate, target, mode } = why ?? mob;
  return section(
    'Why',
    h(
      'dl.facts',
      ...fact('State', h('b', tinted(STATE_COLOURS[state]), capital(state)), why?.whyState),
      ...(mode ? fact('Mode', h('b', tinted(COLOURS.mode), mode)) : []),
      ...(mob.owner === 0n ? [] : fact('Owner', named(watch, mob.owner))),
      ...fact('Target', target === 0n ? 'None' : named(watch, target)),
      ...(why ? fact('Tactic', h('b', capital(why.tactic)), why.whyTactic) : []),
      ...fact('Rate', h('b', tinted(RATE_COLOURS[rate]), capital(rate)), why?.whyRate),
      ...fact('Sight', `${figure(mob.sightRadius)} m in full light, ${figure(mob.sightAngle)}°`),
    ),
  );
}

function threatList(watch: Watch, { threats, target }: WhyAnswer): HTMLElement {
  const greatest = Math.max(1, ...threats.map(({ threat }) => threat));
  const rows = threats
    .slice(0, MOST_THREATS)
    .map(({ id, threat, known }) =>
      h(
        'div.gauge',
        { title: known ? 'Heard, felt or called against' : undefined },
        named(watch, id),
        meter(threat / greatest, id === target ? STATE_COLOURS.combat : COLOURS.muted),
        h('span', figure(Math.round(threat))),
      ),
    );
  const more = threats.length - rows.length;
  return section(
    'Threat',
    ...rows,
    more > 0 && h('p.muted', `and ${more} more`),
    rows.length === 0 && h('p.muted', 'Nobody is on its threat list.'),
  );
}

function candidateList(watch: Watch, { candidates, target }: WhyAnswer): HTMLElement {
  const rows = candidates.map(({ id, why }) =>
    reasonRow(named(watch, id), withShortIds(why), id === target),
  );
  const none = h('p.muted', 'Nobody that it could target is near.');
  return section('Possible targets', rows.length > 0 ? h('ul.reasons', ...rows) : none);
}

function reasonList(title: string, reasons: WhyAnswer['rules']): Child {
  const rows = reasons.map(({ name, why }) => reasonRow(h('b', name), withShortIds(why), false));
  return rows.length > 0 && section(title, h('ul.reasons', ...rows));
}

function entityPage(watch: Watch, entity: Entity): Child[] {
  const { why, verdicts, problem } = watch.aboutSelected;
  const events = watch.journal
    .about(entity)
    .map((entry) => eventRow(watch, entry, entry.actor !== entity));
  const quiet = h(
    'p.muted',
    watch.past ? 'Nothing in the last few seconds.' : 'Nothing since you joined.',
  );
  return [
    summary(watch, entity),
    entity.kind === 'mob' && mind(watch, entity, why),
    why && reasonList('Skills', why.skills),
    why && reasonList('Rules', why.rules),
    why && reasonList('Timers', why.timers),
    why && reasonList('Last fired', why.fired),
    why && threatList(watch, why),
    why && candidateList(watch, why),
    verdicts && section('What the nearest mobs make of it', verdictList(entity, verdicts)),
    problem && section('No explanation', h('p.muted', capital(problem))),
    section('Recent events', events.length > 0 ? h('ol.events', ...events) : quiet),
  ];
}

function roster(title: string, entities: Entity[], most: number): Child {
  const row = (entity: Entity) => {
    const state =
      entity.kind === 'player' && entity.state !== 'dead' ? entity.stance : entity.state;
    const parts = [dot(stateColour(entity)), h('span', nameOf(entity)), h('span.muted', state)];
    return h('li', h('button', { 'data-entity': String(entity.id) }, ...parts));
  };
  const more = entities.length > most && h('p.muted', `and ${figure(entities.length - most)} more`);
  return (
    entities.length > 0 && section(title, h('ul.roster', ...entities.slice(0, most).map(row)), more)
  );
}

/** Every word must be the id, or be part of the archetype, the state or the mode. */
export function matches(entity: Entity, words: string[]): boolean {
  return words.every(
    (word) =>
      `${entity.archetype || entity.kind} ${entity.state} ${entity.mode}`
        .toLowerCase()
        .includes(word) ||
      word === shortId(entity.id) ||
      word === String(entity.id),
  );
}

function rosterPage({ replica }: Watch, view: View, query: string): Child[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const listed = (entity: Entity) => matches(entity, words) && view.lists(entity);
  const players = [...replica.players.values()].filter(listed);
  const byState = new Map(BUSIEST_FIRST.map((state): [MobState, Entity[]] => [state, []]));
  for (const mob of replica.mobs.values()) if (listed(mob)) byState.get(mob.state)?.push(mob);
  const mobs = ([] as Entity[]).concat(...byState.values());
  const hint =
    'Click a mob to see what it is thinking. Point at a player to learn why it is not seen.';
  return [
    !query && h('section', h('p.muted', hint)),
    query &&
      mobs.length + players.length === 0 &&
      h(
        'section',
        h('p.muted', view.floor ? 'Nothing matches on this floor.' : 'Nothing matches.'),
      ),
    roster('Players', players, MOST_LISTED_PLAYERS),
    roster('Mobs, busiest first', mobs, MOST_LISTED),
  ];
}

/** This is the right-hand panel: the selected entity, or a list to pick one from. */
export class Details {
  readonly #root = byId('details');
  readonly #find = byId<HTMLInputElement>('find');
  #rosterShown = false;

  constructor(private readonly actions: Actions) {
    // The list of matches would otherwise hide what was chosen.
    actions.onSelected = () => (this.#find.value = '');
    onClickOf(this.#root, 'act', (act) =>
      act === 'follow' ? actions.toggleFollow() : actions.select(),
    );
    this.#find.addEventListener('input', () => (this.#rosterShown = false));
    this.#find.addEventListener('keydown', ({ key }) => {
      if (key !== 'Enter' && key !== 'Escape') return;
      this.render(actions.watch);
      if (key === 'Enter') this.#root.querySelector<HTMLElement>('.roster button')?.click();
      this.#find.blur();
    });
  }

  render(watch: Watch | undefined): void {
    const query = this.#find.value.trim();
    const entity = query ? undefined : watch?.selected;
    // A list that reorders under the pointer cannot be clicked.
    if (watch && !entity && this.#rosterShown && this.#root.querySelector('.roster:hover')) return;
    this.#rosterShown = watch !== undefined && !entity;
    if (!watch) fill(this.#root);
    else
      fill(
        this.#root,
        ...(entity ? entityPage(watch, entity) : rosterPage(watch, this.actions.view, query)),
      );
  }
}
