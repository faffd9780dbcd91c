import type { Emitter } from './emitter.js';
import { Entity, type Clock } from './entity.js';
import type { EventName, EventOf, WorldEvent } from './events.js';
import type { Batch, Event, Snapshot } from './generated/messages.js';
import { addsEntity, applyToEntity, Fixtures, removesEntity } from './generated/state.js';

// This is how far the clock runs on when batches stop coming.
const MOST_TICKS_AHEAD = 4;

export type ReplicaEvents = { [Name in EventName]: EventOf<Name> } & {
  /** This gets every event, after the listeners of its own name. */
  event: WorldEvent;
  /** A mob or a player is now held: it spawned, joined, or came into the interest. */
  added: Entity;
  /** A mob or a player is no longer held, also on a reset. */
  removed: Entity;
  /** A whole tick has been applied. */
  batch: Batch;
  /** Everything was forgotten, and a snapshot follows. */
  reset: undefined;
  /** A snapshot has ended: the replica holds its whole interest. */
  synced: undefined;
};

/** This is a copy of the part of a world that a client is subscribed to. */
export class Replica<More = unknown> extends Fixtures<ReplicaEvents & More> implements Clock {
  readonly mobs = new Map<bigint, Entity>();
  readonly players = new Map<bigint, Entity>();

  /** This is the last tick that was applied. */
  tick = 0;
  tickRate = 20;
  /** This is false while a snapshot is still arriving. */
  synced = false;
  /**
   * This says whether time passes between batches, as it does unless the world is paused or
   * stepped.
   */
  protected running = true;

  #tickArrivedMs = performance.now();
  readonly #events = this as Emitter<ReplicaEvents>;

  entity(id: bigint): Entity | undefined {
    return this.mobs.get(id) ?? this.players.get(id);
  }

  /** This is the time to draw, in ticks with a fraction. */
  now(): number {
    if (!this.running) return this.tick;
    const ahead = ((performance.now() - this.#tickArrivedMs) / 1000) * this.tickRate;
    return this.tick + Math.min(ahead, MOST_TICKS_AHEAD);
  }

  applySnapshot(piece: Snapshot): void {
    this.synced = false;
    if (piece.reset) this.#reset();
    this.#applyAll(piece.tick, piece.events);
    this.synced = piece.last;
    if (piece.last) this.#events.emit('synced', undefined);
  }

  applyBatch(batch: Batch): void {
    this.#applyAll(batch.tick, batch.events);
    this.#events.emit('batch', batch);
  }

  #reset(): void {
    const held = [...this.mobs.values(), ...this.players.values()];
    this.mobs.clear();
    this.players.clear();
    this.clearFixtures();
    for (const entity of held) this.#events.emit('removed', entity);
    this.#events.emit('reset', undefined);
  }

  #applyAll(tick: number, events: Event[]): void {
    if (tick !== this.tick) this.#tickArrivedMs = performance.now();
    this.tick = tick;
    for (const { entity, subject, body } of events) {
      // An event of a kind that is newer than this library has no body.
      if (body) this.#apply(Object.assign(body, { tick, entity, subject }));
    }
  }

  #apply(event: WorldEvent): void {
    if (event.entity === 0n) {
      this.applyToFixtures(event);
      this.#announce(event);
      return;
    }
    const entity = addsEntity(event) ? this.#add(event) : this.entity(event.entity);
    if (!entity) return;
    applyToEntity(entity, event);

    if (addsEntity(event)) this.#events.emit('added', entity);
    else if (event.event === 'target_changed') entity.emit('changed', event);
    else if (event.event === 'target_found') entity.emit('found', event);
    else if (event.event === 'target_lost') entity.emit('lost', event);
    this.#announce(event);

    // The entity is removed last, so that the listeners of its final event can still look it up.
    if (removesEntity(event)) {
      (entity.kind === 'mob' ? this.mobs : this.players).delete(entity.id);
      this.#events.emit('removed', entity);
    }
  }

  #announce(event: WorldEvent): void {
    this.#events.emit(event.event, event);
    this.#events.emit('event', event);
  }

  #add(event: WorldEvent): Entity {
    const entity = new Entity(event.entity, event.subject === 'player' ? 'player' : 'mob', this);
    (entity.kind === 'mob' ? this.mobs : this.players).set(entity.id, entity);
    return entity;
  }
}
