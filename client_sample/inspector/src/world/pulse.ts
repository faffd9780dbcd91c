import type { Replica } from 'mobmind-client';

export const KEPT_TICKS = 120;

/** This is how hard the server has worked on the latest ticks. */
export class Pulse {
  /** The oldest comes first. */
  readonly ticks: { ms: number; events: number }[] = [];
  overload = 0;

  constructor(private readonly replica: Replica) {
    replica.on('batch', ({ tickMicros, events, overload }) => {
      const count = this.ticks.push({ ms: tickMicros / 1000, events: events.length });
      if (count > KEPT_TICKS) this.ticks.shift();
      this.overload = overload;
    });
  }

  /** This is the mean over the world's last second. */
  get tickMs(): number {
    return this.#mean('ms');
  }

  get eventsPerSecond(): number {
    return this.#mean('events') * this.replica.tickRate;
  }

  #mean(key: 'ms' | 'events'): number {
    const recent = this.ticks.slice(-this.replica.tickRate);
    return recent.reduce((sum, tick) => sum + tick[key], 0) / Math.max(1, recent.length);
  }
}
