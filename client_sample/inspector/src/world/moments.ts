import { Replica, type EventName } from 'mobmind-client';

import { entryOf, type Entry } from './journal.js';
import { applyFrame, type WorldRoutes } from './server.js';

const KINDS: EventName[] = ['target_found', 'mode_changed', 'died', 'player_died'];
const TICKS_AT_ONCE = 600;
const MOST_KEPT = 4000;

/** These are the events that the timeline marks. */
export class Moments {
  entries: Entry[] = [];
  /** This is the tick that the search through the recording has reached, while it runs. */
  searchedTo?: number;

  #searched = false;
  #stopped = false;

  listenTo(replica: Replica): void {
    for (const kind of KINDS) {
      replica.on(kind, (event) => {
        // Thinning out keeps the whole span covered.
        if (this.entries.push(entryOf(replica, event, 0)) > MOST_KEPT) {
          this.entries = this.entries.filter((_, index) => index % 2 === 0);
        }
      });
    }
  }

  /** The server must run the whole recording for this, so it is done once, and on demand. */
  async search(routes: WorldRoutes, first: number, last: number): Promise<void> {
    if (this.#searched) return;
    this.#searched = true;
    const replica = new Replica();
    this.listenTo(replica);
    for (let tick = first; tick < last && !this.#stopped;) {
      this.searchedTo = tick;
      const ticks = Math.min(TICKS_AT_ONCE, last - tick);
      // A stretch that was pruned or never recorded has no marks.
      const clip = await routes.clip(tick, ticks, KINDS).catch(() => undefined);
      for (const frame of clip ? [...clip.snapshot, ...clip.batches] : []) {
        applyFrame(replica, frame);
      }
      tick += clip?.batches.length || ticks;
    }
    this.searchedTo = undefined;
  }

  stop(): void {
    this.#stopped = true;
  }
}
