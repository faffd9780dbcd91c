import { Replica, type WhyAnswer } from 'mobmind-client';

import { Cues } from './cues.js';
import { Journal } from './journal.js';
import { applyFrame, type Clip, type WorldRoutes } from './server.js';

// A clip starts this long before the moment, so that the log and the windups lead up to it.
const LEAD_SECONDS = 5;
const CLIP_TICKS = 400;
const FETCH_AHEAD_SECONDS = 2;
// Past this, playing goes on from a new snapshot, so that memory stays bounded.
const MOST_HELD_TICKS = 6000;
// A live world's newest ticks take a moment to reach its journal.
const JOURNAL_WAIT_MS = 250;
const JOURNAL_TRIES = 12;

export interface PastHooks {
  span(): { first: number; last: number };
  failed(error: unknown): void;
}

/** This is a replica of a recorded world at any tick, with a clock of its own. */
export class Past extends Replica {
  readonly journal = new Journal(this);
  readonly cues = new Cues(this);
  playing = false;
  speed = 1;
  /** This is the tick that was asked for, with a fraction. `tick` follows as the clips come. */
  goal = 0;

  #clip?: Clip;
  #clipTick = 0;
  #fetching = false;
  #emptyFetches = 0;

  constructor(
    private readonly routes: WorldRoutes,
    tickRate: number,
    private readonly hooks: PastHooks,
  ) {
    super();
    this.tickRate = tickRate;
    this.on('reset', () => this.journal.clear());
  }

  get exact(): boolean {
    return this.#clip?.exact ?? true;
  }

  get arrived(): boolean {
    return this.#clip !== undefined && this.tick === Math.floor(this.goal);
  }

  override now(): number {
    return this.arrived ? this.goal : this.tick;
  }

  why(mob: bigint, candidate?: bigint): Promise<WhyAnswer> {
    return this.routes.why(this.tick, mob, candidate);
  }

  seek(tick: number): void {
    const { first, last } = this.hooks.span();
    this.goal = Math.max(first, Math.min(last, tick));
    this.#catchUp();
  }

  advance(seconds: number): void {
    if (!this.playing || !this.arrived) return;
    this.seek(this.goal + seconds * this.speed * this.tickRate);
    if (this.goal === this.hooks.span().last) this.playing = false;
  }

  get #clipEnd(): number {
    return this.#clipTick + (this.#clip?.batches.length ?? 0);
  }

  #catchUp(): void {
    const clip = this.#clip;
    const goal = Math.floor(this.goal);
    if (!clip || goal < this.#clipTick || goal > this.#clipEnd + CLIP_TICKS) {
      return this.#fetch(() => this.#startBefore(goal));
    }
    if (goal < this.tick) this.#rewind(clip);
    while (this.tick < Math.min(goal, this.#clipEnd)) {
      applyFrame(this, clip.batches[this.tick - this.#clipTick]);
    }
    const ahead = this.playing ? FETCH_AHEAD_SECONDS * this.speed * this.tickRate : 0;
    if (Math.min(goal + ahead, this.hooks.span().last) <= this.#clipEnd) return;
    const full = clip.batches.length > MOST_HELD_TICKS;
    this.#fetch(() => (full ? this.#startBefore(goal) : this.#extend(clip)));
  }

  /** One request is in flight at a time, so that scrubbing asks only for the latest place. */
  #fetch(work: () => Promise<void>): void {
    if (this.#fetching) return;
    this.#fetching = true;
    work().then(
      () => {
        this.#fetching = false;
        this.#catchUp();
      },
      (error: unknown) => {
        this.#fetching = this.playing = false;
        this.goal = this.tick;
        this.hooks.failed(error);
      },
    );
  }

  #rewind(clip: Clip): void {
    for (const piece of clip.snapshot) applyFrame(this, piece);
  }

  async #startBefore(goal: number): Promise<void> {
    const tick = Math.max(this.hooks.span().first, goal - LEAD_SECONDS * this.tickRate);
    const clip = await this.routes.clip(
      tick,
      Math.min(2 * CLIP_TICKS, goal - tick + CLIP_TICKS / 4),
    );
    [this.#clip, this.#clipTick] = [clip, tick];
    this.#rewind(clip);
  }

  async #extend(clip: Clip): Promise<void> {
    const { batches, exact } = await this.routes.clip(this.#clipEnd, CLIP_TICKS);
    clip.batches.push(...batches);
    clip.exact &&= exact;
    if (batches.length === CLIP_TICKS) return;
    this.#emptyFetches = batches.length > 0 ? 0 : this.#emptyFetches + 1;
    if (this.#emptyFetches >= JOURNAL_TRIES) {
      this.#emptyFetches = 0;
      throw new Error(`the recording has a break after tick ${this.#clipEnd}`);
    }
    await new Promise((resolve) => setTimeout(resolve, JOURNAL_WAIT_MS));
  }
}
