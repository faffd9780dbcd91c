import { distance, RefusedError, type Client, type Entity, type WhyAnswer } from 'mobmind-client';

import { withShortIds } from '../words.js';

/** This is what one mob makes of a player. */
export interface Verdict {
  mob: Entity;
  why: string;
}

export function nearestMobs(client: Client, to: Entity, count: number): Entity[] {
  const at = to.positionAt();
  const ranked: [number, Entity][] = [];
  for (const mob of client.mobs.values()) {
    if (mob === to || mob.state === 'dead') continue;
    const metres = distance(mob.positionAt(client.tick), at);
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

  constructor(
    private readonly client: Client,
    private readonly mostVerdicts: number,
  ) {}

  /** `first` is a mob to ask about a player however far away it is. */
  refresh(subject: Entity | undefined, first?: Entity): void {
    if (subject !== this.#subject) this.why = this.verdicts = this.problem = undefined;
    this.#subject = subject;
    if (!subject || this.#asking || this.client.status !== 'connected') return;
    if (this.client.entity(subject.id) !== subject) return;
    this.#asking = true;
    void this.#ask(subject, first).finally(() => (this.#asking = false));
  }

  async #ask(subject: Entity, first?: Entity): Promise<void> {
    let answer: Partial<Explainer>;
    try {
      answer =
        subject.kind === 'mob'
          ? { why: await this.client.why(subject.id) }
          : { verdicts: await this.#verdicts(subject, first) };
    } catch (error) {
      // A lost connection has its banner.
      answer = error instanceof RefusedError ? { problem: withShortIds(error.message) } : {};
    }
    if (subject === this.#subject) Object.assign(this, { problem: undefined }, answer);
  }

  #verdicts(player: Entity, first?: Entity): Promise<Verdict[]> {
    const nearest = nearestMobs(this.client, player, this.mostVerdicts);
    const held = first && this.client.mobs.get(first.id) === first;
    const mobs = [...new Set(held ? [first, ...nearest] : nearest)].slice(0, this.mostVerdicts);
    return Promise.all(
      mobs.map(async (mob) => {
        const { candidates } = await this.client.why(mob.id, player.id);
        const why = candidates.find(({ id }) => id === player.id)?.why ?? 'no answer';
        return { mob, why: withShortIds(why) };
      }),
    );
  }
}
