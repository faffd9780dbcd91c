import type { Client, Door, Entity, Lamp, Thing, WorldInfo } from 'mobmind-client';

import type { Level } from '../level/level.js';
import type { Avatar } from './avatar.js';
import { Cues } from './cues.js';
import { Explainer } from './explainer.js';
import { Journal } from './journal.js';
import { Pulse } from './pulse.js';

/** This is whatever is under the pointer. */
export interface Pointed {
  entity?: Entity;
  door?: Door;
  lamp?: Lamp;
  thing?: Thing;
}

/** This is all that the inspector knows of the world that it has joined. */
export class Watch {
  readonly journal: Journal;
  readonly cues: Cues;
  readonly pulse: Pulse;
  readonly aboutSelected: Explainer;
  readonly aboutPointed: Explainer;

  /** This is unset until it has loaded, or if the token may not see it. */
  level?: Level;
  worlds: WorldInfo[] = [];
  selected?: Entity;
  /** This is the id of the entity that the camera stays on. */
  followed?: bigint;
  pointed: Pointed = {};
  avatar?: Avatar;
  /** The user is choosing where the avatar starts. */
  placing = false;

  constructor(readonly client: Client) {
    this.journal = new Journal(client);
    this.cues = new Cues(client);
    this.pulse = new Pulse(client);
    this.aboutSelected = new Explainer(client, 6);
    this.aboutPointed = new Explainer(client, 3);
    // A reset replaces every entity, and should not cost the user the selection.
    client.on('added', (entity) => {
      const ownPlayer = !this.selected && entity.id === this.avatar?.id;
      if (ownPlayer || entity.id === this.selected?.id) this.selected = entity;
    });
  }

  get name(): string {
    return this.client.welcome?.world?.name ?? '';
  }

  get stepped(): boolean {
    return this.client.welcome?.world?.stepped ?? false;
  }

  get running(): boolean {
    return this.client.status === 'connected' && !this.client.paused && !this.stepped;
  }

  get mayCommand(): boolean {
    return this.client.status === 'connected' && this.client.welcome?.role === 'host';
  }

  holds(entity: Entity): boolean {
    return this.client.entity(entity.id) === entity;
  }

  refreshExplanations(): void {
    const { entity } = this.pointed;
    this.aboutSelected.refresh(this.selected);
    this.aboutPointed.refresh(entity?.kind === 'player' ? entity : undefined, this.selected);
  }

  close(): void {
    this.avatar?.leave();
    this.client.close();
  }
}
