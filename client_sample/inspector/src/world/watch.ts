import type { Client, Door, Entity, Lamp, Replica, Thing, WorldInfo } from 'mobmind-client';

import type { Level } from '../level/level.js';
import type { Avatar } from './avatar.js';
import { Cues } from './cues.js';
import { Explainer } from './explainer.js';
import { Journal } from './journal.js';
import { Moments } from './moments.js';
import { Past } from './past.js';
import { Pulse } from './pulse.js';
import type { WorldRoutes, WorldStatus } from './server.js';

/** This is whatever is under the pointer. */
export interface Pointed {
  entity?: Entity;
  door?: Door;
  lamp?: Lamp;
  thing?: Thing;
}

/** This is all that the inspector knows of the world that it has joined. */
export class Watch {
  readonly pulse: Pulse;
  readonly moments = new Moments();
  readonly aboutSelected = new Explainer(this, 6);
  readonly aboutPointed = new Explainer(this, 3);

  /** These two are unset until they have loaded, or if the token may not see them. */
  level?: Level;
  status?: WorldStatus;
  worlds: WorldInfo[] = [];
  /** This is set while the user looks back. The client goes on following the present. */
  past?: Past;
  selected?: Entity;
  /** This is the id of the entity that the camera stays on. */
  followed?: bigint;
  pointed: Pointed = {};
  /** This is the user's player, who stays in the present. */
  player?: Avatar;
  /** The user is choosing where the avatar starts. */
  placing = false;

  readonly #present: { journal: Journal; cues: Cues };
  readonly #joinedAt: number;
  /** This is an entity to select once the past has arrived. */
  #wanted?: bigint;

  constructor(
    readonly client: Client,
    readonly routes: WorldRoutes,
    private readonly tellFailure: (error: unknown) => void,
  ) {
    this.#present = { journal: new Journal(client), cues: new Cues(client) };
    this.#joinedAt = client.tick;
    this.pulse = new Pulse(client);
    this.moments.listenTo(client);
    this.#keepSelection(client);
  }

  /** This is the world as it is shown: the present, or the past. */
  get replica(): Replica {
    return this.past ?? this.client;
  }

  get journal(): Journal {
    return (this.past ?? this.#present).journal;
  }

  get cues(): Cues {
    return (this.past ?? this.#present).cues;
  }

  /** This is the user's player, while the present is shown. */
  get avatar(): Avatar | undefined {
    return this.past ? undefined : this.player;
  }

  get name(): string {
    return this.client.welcome?.world?.name ?? '';
  }

  get stepped(): boolean {
    return this.client.welcome?.world?.stepped ?? false;
  }

  get running(): boolean {
    if (this.past) return this.past.playing;
    return this.client.status === 'connected' && !this.client.paused && !this.stepped;
  }

  get isHost(): boolean {
    return this.client.status === 'connected' && this.client.welcome?.role === 'host';
  }

  /** This says why the user cannot change the world just now, if that is so. */
  get whyReadOnly(): string | undefined {
    if (this.status?.replay) return 'A replay cannot be changed.';
    if (this.past) return 'The past cannot be changed. Press L for the live world.';
    return this.isHost ? undefined : "That needs a host's token and a connection.";
  }

  /** These are the ticks that can be shown. It is unset unless the world is recorded. */
  get span(): { first: number; last: number } | undefined {
    const recorded = this.status?.recorded;
    return recorded && { first: recorded.first, last: Math.max(recorded.last, this.client.tick) };
  }

  holds(entity: Entity): boolean {
    return this.replica.entity(entity.id) === entity;
  }

  /** This starts to look back, if need be. It gives nothing unless the world is recorded. */
  lookBack(tick: number, select?: bigint): Past | undefined {
    const { span, routes, client } = this;
    if (!span) return undefined;
    if (!this.past) {
      const past = new Past(routes, client.tickRate, {
        span: () => this.span ?? span,
        failed: (error) => {
          if (this.past !== past) return;
          if (!past.synced) this.returnToPresent();
          this.tellFailure(error);
        },
      });
      this.#keepSelection(past);
      [this.past, this.placing] = [past, false];
      void this.moments.search(
        routes,
        span.first,
        this.status?.replay ? span.last : this.#joinedAt,
      );
    }
    this.#wanted = select;
    this.past.seek(tick);
    return this.past;
  }

  advance(seconds: number): void {
    const { past, client } = this;
    if (!past) return;
    const wasPlaying = past.playing;
    past.advance(seconds);
    if (past.arrived && this.#wanted) {
      this.selected = past.entity(this.#wanted) ?? this.selected;
      this.#wanted = undefined;
    }
    // The journal trails the live world, so playing can never quite reach it.
    const gaining = !past.playing || past.speed > 1;
    const caughtUp = wasPlaying && gaining && client.tick - past.goal < client.tickRate;
    if (caughtUp && !this.status?.replay) this.returnToPresent();
  }

  returnToPresent(): void {
    if (this.past) this.past.playing = false;
    this.past = undefined;
    this.selected &&= this.client.entity(this.selected.id) ?? this.selected;
  }

  refreshExplanations(): void {
    const { entity } = this.pointed;
    this.aboutSelected.refresh(this.selected);
    this.aboutPointed.refresh(entity?.kind === 'player' ? entity : undefined, this.selected);
  }

  close(): void {
    this.moments.stop();
    this.returnToPresent();
    this.player?.leave();
    this.client.close();
  }

  /** A snapshot replaces every entity, and should not cost the user the selection. */
  #keepSelection(replica: Replica): void {
    replica.on('added', (entity) => {
      if (replica !== this.replica) return;
      const ownPlayer = !this.selected && entity.id === this.avatar?.id;
      if (ownPlayer || entity.id === this.selected?.id) this.selected = entity;
    });
  }
}
