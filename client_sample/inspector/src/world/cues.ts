import type { Entity, EventOf, Replica, Vec3 } from 'mobmind-client';

const MOST_OF_A_KIND = 400;
// The server reports awareness only as it grows, so the map lets it fade at a pace of its own.
const AWARENESS = { heldSeconds: 0.5, fadeSeconds: 1.5 };

/** A mark is timed in ticks, so that it stands still while the world is paused. */
interface Timed {
  start: number;
  end: number;
}

/** These are short-lived marks of one kind. The oldest give way. */
class Marks<Mark> {
  #marks: (Mark & Timed)[] = [];

  constructor(private readonly replica: Replica) {}

  add(mark: Mark, seconds: number): void {
    const { tick, tickRate } = this.replica;
    this.#marks.push({ ...mark, start: tick, end: tick + seconds * tickRate });
    if (this.#marks.length > 2 * MOST_OF_A_KIND) this.#marks.splice(0, MOST_OF_A_KIND);
  }

  /** These are those that last at this time, each with its age from 0 to 1, newest first. */
  at(tick: number): [Mark, number][] {
    this.#marks = this.#marks.filter(({ end }) => end > tick).slice(-MOST_OF_A_KIND);
    const age = ({ start, end }: Timed) => Math.max(0, tick - start) / (end - start);
    return this.#marks.map((mark): [Mark, number] => [mark, age(mark)]).reverse();
  }

  remove(unwanted: (mark: Mark) => boolean): void {
    this.#marks = this.#marks.filter((mark) => !unwanted(mark));
  }

  clear(): void {
    this.#marks = [];
  }
}

/** This is what the map shows for a moment, which the replica does not keep. */
export class Cues {
  readonly speech: Marks<{ speaker: Entity; text: string }>;
  readonly noises: Marks<{ at: Vec3; loudness: number; thrown: boolean }>;
  readonly windups: Marks<{ attacker: Entity; attack: EventOf<'attack'> }>;
  readonly amounts: Marks<{ entity: Entity; amount: number; drift: number }>;
  readonly #awareness = new WeakMap<Entity, EventOf<'awareness'>>();

  constructor(private readonly replica: Replica) {
    this.speech = new Marks(replica);
    this.noises = new Marks(replica);
    this.windups = new Marks(replica);
    this.amounts = new Marks(replica);

    replica.on('noise', ({ at, loudness }) => this.noises.add({ at, loudness, thrown: true }, 1.6));
    replica.on('sound', ({ at, loudness }) =>
      this.noises.add({ at, loudness, thrown: false }, 0.6),
    );
    replica.on('reset', () => {
      for (const marks of [this.speech, this.noises, this.windups, this.amounts]) marks.clear();
    });
    replica.on('interrupted', ({ attackId }) =>
      this.windups.remove(({ attack }) => attack.attackId === attackId),
    );
    let blows = 0;
    for (const kind of ['say', 'attack', 'damaged', 'healed', 'awareness'] as const) {
      replica.on(kind, (event) => {
        const entity = replica.entity(event.entity);
        if (!entity) return;
        if (event.event === 'say') {
          const seconds = Math.min(6, 2.5 + event.text.length / 20);
          this.speech.add({ speaker: entity, text: event.text }, seconds);
        } else if (event.event === 'attack') {
          this.windups.add({ attacker: entity, attack: event }, Math.max(0.15, event.windup));
        } else if (event.event === 'awareness') {
          this.#awareness.set(entity, event);
        } else if (event.amount >= 0.5) {
          const amount = event.event === 'healed' ? event.amount : -event.amount;
          this.amounts.add({ entity, amount, drift: (blows++ % 5) - 2 }, 0.9);
        }
      });
    }
  }

  /** This is how far a mob has got in noticing someone, from 0 to 1, at a time in ticks. */
  awarenessOf(mob: Entity, time: number): number {
    const latest = this.#awareness.get(mob);
    if (!latest || mob.target !== 0n) return 0;
    const fading = (time - latest.tick) / this.replica.tickRate - AWARENESS.heldSeconds;
    return Math.max(0, latest.value - Math.max(0, fading) / AWARENESS.fadeSeconds);
  }
}
