import { distance, RefusedError, type Entity, type Replica, type WhyAnswer } from 'mobmind-client';

import { floorAt, type Floor } from '../level/floors.js';
import { withShortIds } from '../words.js';
import type { Watch } from './watch.js';

/** This is what one mob makes of a player. */
export interface Verdict {
  mob: Entity;
  why: string;
}

/** These are living mobs on the same floor as `to`. */
export function nearestMobs(
  replica: Replica,
  floors: Floor[],
  to: Entity,
  count: number,
  allows: (mob: Entity) => boolean = () => true,
): Entity[] {
  const at = to.positionAt();
  const floor = floorAt(floors, at.y);
  const ranked: [number, Entity][] = [];
  for (const mob of replica.mobs.values()) {
    if (mob === to || mob.state === 'dead' || !allows(mob)) continue;
    const place = mob.positionAt(replica.tick);
    if (floorAt(floors, place.y) !== floor) continue;
    const metres = distance(place, at);
    if (ranked.length === count && metres >= ranked[count - 1][0]) continue;
    ranked.push([metres, mob]);
    ranked.sort((a, b) => a[0] - b[0]).splice(count);
  }
  return ranked.map(([, mob]) => mob);
}

/**
 * This keeps the server's explanation of one entity fresh, with one question in flight at a time.
 */
export class Explainer {
  /** This is for a mob. */
  why?: WhyAnswer;
  /** This is for a player. */
  verdicts?: Verdict[];
  problem?: string;

  #subject?: Entity;
  #asking = false;
  /** The past does not change, so it is asked once for each tick. */
  #pastAnswered?: string;

  constructor(
    private readonly watch: Watch,
    private readonly mostVerdicts: number,
  ) {}

  /** `first` is a mob to ask about a player however far away it is. */
  refresh(subject: Entity | undefined, first?: Entity): void {
    if (subject !== this.#subject) {
      this.why = this.verdicts = this.problem = this.#pastAnswered = undefined;
    }
    this.#subject = subject;
    const { client, past } = this.watch;
    if (!subject || this.#asking || client.status !== 'connected') return;
    const question = past && `${past.tick} ${first?.id}`;
    if (!this.watch.holds(subject) || (past && (!past.arrived || question === this.#pastAnswered)))
      return;
    this.#pastAnswered = question;
    this.#asking = true;
    void this.#ask(subject, first).finally(() => (this.#asking = false));
  }

  get #source() {
    return this.watch.past ?? this.watch.client;
  }

  async #ask(subject: Entity, first?: Entity): Promise<void> {
    let answer: Partial<Explainer>;
    try {
      answer =
        subject.kind === 'mob'
          ? { why: await this.#source.why(subject.id) }
          : { verdicts: await this.#verdicts(subject, first) };
    } catch (error) {
      // A lost connection has its banner, and a busy server is asked again.
      if (!(error instanceof RefusedError)) this.#pastAnswered = undefined;
      answer = error instanceof RefusedError ? { problem: withShortIds(error.message) } : {};
    }
    if (subject === this.#subject) Object.assign(this, { problem: undefined }, answer);
  }

  #verdicts(player: Entity, first?: Entity): Promise<Verdict[]> {
    const nearest = nearestMobs(
      this.watch.replica,
      this.watch.level?.floors ?? [],
      player,
      this.mostVerdicts,
    );
    const held = first?.kind === 'mob' && this.watch.holds(first);
    const mobs = [...new Set(held ? [first, ...nearest] : nearest)].slice(0, this.mostVerdicts);
    return Promise.all(
      mobs.map(async (mob) => {
        const { candidates } = await this.#source.why(mob.id, player.id);
        const why = candidates.find(({ id }) => id === player.id)?.why ?? 'no answer';
        // The server's word is about the player, but here it stands under the mob's name.
        const ignored = why === 'dead' || why === 'untargetable';
        return { mob, why: ignored ? `ignores this player, who is ${why}` : withShortIds(why) };
      }),
    );
  }
}
