import type { Entity, EventName, Replica, WorldEvent } from 'mobmind-client';

import { COLOURS, STATE_COLOURS } from '../palette.js';
import { figure, shortId, spaced } from '../words.js';

export const TOPICS = ['targets', 'states', 'combat', 'speech', 'world'] as const;
export type Topic = (typeof TOPICS)[number];

// An event that is listed nowhere is news of the world, so a new kind is never hidden.
const KINDS: Record<Exclude<Topic, 'world'> | 'quiet', EventName[]> = {
  targets: ['target_found', 'target_changed', 'target_lost'],
  states: ['state_changed', 'mode_changed'],
  combat: [
    'attack',
    'interrupted',
    'missed',
    'damaged',
    'healed',
    'effect',
    'died',
    'player_died',
    'revived',
    'knocked_back',
    'teleported',
  ],
  speech: ['say'],
  // prettier-ignore
  quiet: [
    'move_target', 'arrived', 'turned', 'placed', 'player_moved', 'detected', 'aggression',
    'action_delay', 'trigger', 'awareness', 'rate_changed', 'health_set', 'profile_changed',
    'animation', 'sound', 'look_at', 'hit', 'thing', 'entered', 'left', 'fixture_left',
    'landed', 'projectile', 'zone', 'light',
  ],
};
const TOPIC_OF = new Map(
  Object.entries(KINDS).flatMap(([topic, kinds]) =>
    kinds.map((kind) => [kind, topic as Topic | 'quiet'] as const),
  ),
);

const KEPT_OF_TOPIC = 100;
const KEPT_OF_ENTITY = 12;

/** The entities are held, so that an entry can still name those who have gone. */
export interface Entry {
  order: number;
  event: WorldEvent;
  actor?: Entity;
  other?: Entity;
}

/** These are words, and the entities to name among them. */
export type Sentence = (string | Entity)[];

function otherId(event: WorldEvent): bigint {
  if ('source' in event) return event.source;
  if ('killer' in event) return event.killer;
  return 'target' in event ? event.target : 0n;
}

export function entryOf(replica: Replica, event: WorldEvent, order: number): Entry {
  return {
    order,
    event,
    actor: replica.entity(event.entity),
    other: replica.entity(otherId(event)),
  };
}

function keep(entries: Entry[], entry: Entry, most: number): Entry[] {
  if (entries.push(entry) > most) entries.shift();
  return entries;
}

/** These are the recent events that are worth reading: of the world, and of each entity. */
export class Journal {
  readonly #ofTopic = new Map<Topic, Entry[]>();
  readonly #ofEntity = new WeakMap<Entity, Entry[]>();
  #count = 0;

  constructor(replica: Replica) {
    replica.on('event', (event) => {
      const topic = TOPIC_OF.get(event.event) ?? 'world';
      // A first target is told by the target_found that follows, and a snapshot is not news.
      if (topic === 'quiet' || (event.event === 'target_changed' && event.previous === 0n)) return;
      if (!replica.synced && event.entity === 0n && 'id' in event) return;
      const entry = entryOf(replica, event, this.#count++);
      this.#ofTopic.set(topic, keep(this.#ofTopic.get(topic) ?? [], entry, KEPT_OF_TOPIC));
      // To a player, being found and lost is the news.
      const hunted =
        topic === 'targets' && entry.other?.kind === 'player' ? entry.other : undefined;
      for (const entity of [entry.actor, hunted]) {
        if (!entity) continue;
        this.#ofEntity.set(entity, keep(this.#ofEntity.get(entity) ?? [], entry, KEPT_OF_ENTITY));
      }
    });
  }

  clear(): void {
    this.#ofTopic.clear();
  }

  /** The newest comes first. */
  latest(topics: Iterable<Topic>): Entry[] {
    const entries = [...topics].flatMap((topic) => this.#ofTopic.get(topic) ?? []);
    return entries.sort((a, b) => b.order - a.order).slice(0, KEPT_OF_TOPIC);
  }

  /** The newest comes first. */
  about(entity: Entity): Entry[] {
    return [...(this.#ofEntity.get(entity) ?? [])].reverse();
  }
}

/** This is what happened, without the name of the one that it happened to. */
export function tell({ event, other }: Entry): Sentence {
  const id = otherId(event);
  const whom = other ?? shortId(id);
  const by = (word: string) => (id === 0n ? [] : [` ${word} `, whom]);
  switch (event.event) {
    case 'target_found':
      return ['found ', whom, ` by ${spaced(event.reason)}`];
    case 'target_changed':
      return ['switched to ', whom, ` (${spaced(event.reason)})`];
    case 'target_lost':
      return ['lost ', whom, event.reason === 'died' ? ', who died' : ` (${spaced(event.reason)})`];
    case 'state_changed':
      return [`changed state to ${event.state}`];
    case 'attack':
      return [`used ${event.skill}`, ...(id === event.entity ? [] : by('on'))];
    case 'interrupted':
      return [`was interrupted in ${event.skill}`];
    case 'mode_changed':
      return [event.mode ? `changed mode to ${event.mode}` : 'left its mode'];
    case 'signal':
      return [
        event.entity === 0n
          ? `The signal ${event.signal} was sent`
          : `sent the signal ${event.signal}`,
      ];
    case 'missed':
      return ['missed ', whom];
    case 'damaged':
      return [`took ${figure(event.amount)} damage`, ...by('from')];
    case 'healed':
      return [`was healed for ${figure(event.amount)}`, ...by('by')];
    case 'effect':
      return event.value
        ? [`got the effect ${event.effect}`, ...by('from')]
        : [`lost the effect ${event.effect}`];
    case 'died':
      return id === 0n ? ['died'] : ['was killed by ', whom];
    case 'player_died':
      return id === 0n ? ['is down'] : ['is down, defeated by ', whom];
    case 'say':
      return [`said “${event.text}”`];
    case 'noise':
      return [`A noise at ${figure(event.at.x)}, ${figure(event.at.z)}`, ...by('from')];
    case 'knocked_back':
      return [`was knocked back ${figure(event.distance)} m`, ...by('by')];
    case 'teleported':
      return ['was teleported', ...by('by')];
    case 'door':
      if (!event.present) return [`Door ${event.id} was removed`];
      return [`Door ${event.id} ${event.open ? 'opened' : 'closed'}`];
    case 'obstacle':
      return [`Obstacle ${event.id} was ${event.present ? 'placed' : 'removed'}`];
    case 'region':
      return [`Region ${event.name} ${event.safe ? 'is safe' : `costs ${figure(event.cost)}`}`];
    case 'lamp':
      return [`Lamp ${event.id} is ${event.on ? 'on' : 'off'}`];
    default:
      return [spaced(event.event.replace('player_', ''))];
  }
}

export function entryColour({ event }: Entry): string {
  if (event.event === 'state_changed') return STATE_COLOURS[event.state];
  if (event.event === 'player_died') return COLOURS.player;
  if (event.event === 'healed' || event.event === 'revived') return COLOURS.healing;
  if (event.event === 'target_lost' || event.event === 'noise') return COLOURS.noise;
  const topic = TOPIC_OF.get(event.event);
  if (topic === 'targets') return STATE_COLOURS.combat;
  if (topic === 'combat') return COLOURS.damage;
  return topic === 'speech' ? COLOURS.text : COLOURS.muted;
}
