// One connection to the lobby serves every instance.

import { setTimeout as sleep } from 'node:timers/promises';

import { RefusedError, type Client, type Command, type Vec3 } from 'mobmind-client';

import type { Store } from './store.js';
import type { Seat } from './tokens.js';

/** This identity owns the players. It is the same after a restart, so the backend keeps them. */
const HOST = 'sample-backend';
const ENTRANCE = { x: 3.5, y: 0, z: 4.5 };
const IDLE_MS = 60_000;

/** A player has one pet, since a second would have the same id. */
const petOf = (player: bigint) => player + 2n ** 40n;

export class Game {
  /** These are the players of each world, with where each is and when it last said so. */
  readonly #worlds = new Map<string, Map<bigint, { at: Vec3; heard: number }>>();

  constructor(
    readonly lobby: Client,
    readonly store: Store,
  ) {}

  /** The first of a party to come makes its instance. */
  async logIn(name: string, party: string, size: number): Promise<Seat> {
    const world = `crypt-${party}`;
    const multiply = { health: size, damage: 1 + (size - 1) / 4 };
    await this.lobby
      .createWorld({ name: world, templateName: 'crypt', multiply, expireAfter: 60 })
      .catch((error: unknown) => {
        if (!(error instanceof RefusedError && error.refusal === 'duplicate_id')) throw error;
      });
    const seat = { player: this.store.enter(name, world), world };
    await this.#send(world, {
      command: 'set_player',
      id: seat.player,
      at: ENTRANCE,
      maxHealth: 100,
    });
    this.move(seat, ENTRANCE);
    return seat;
  }

  move({ player, world }: Seat, at: Vec3): void {
    if (!this.#worlds.has(world)) this.#worlds.set(world, new Map());
    this.#worlds.get(world)?.set(player, { at, heard: Date.now() });
  }

  /** The server checks the range, the line of sight and the cooldown, and finds the victims. */
  async cast({ player, world }: Seat, at: Vec3): Promise<void> {
    const spell = { source: player, skill: 'fireball', target: 0n, at };
    await this.#send(world, { command: 'use_skill', ...spell });
  }

  async callPet({ player, world }: Seat): Promise<void> {
    const pet = { id: petOf(player), archetype: 'wolf', owner: player };
    await this.#send(world, { command: 'spawn', ...pet, at: ENTRANCE, place: 'owner' });
  }

  async revive({ player, world }: Seat): Promise<void> {
    await this.#send(world, { command: 'revive', target: player });
  }

  async logOut({ player, world }: Seat): Promise<void> {
    const players = this.#worlds.get(world);
    if (players?.delete(player) && players.size === 0) this.#worlds.delete(world);
    const removals = [petOf(player), player].map((id) => ({ command: 'remove' as const, id }));
    await this.lobby.runCommands(world, HOST, removals);
  }

  /** Each update also adds the players that a world lacks, as it does after a long cut. */
  sendPositions(): void {
    if (this.lobby.status !== 'connected') return;
    for (const [world, present] of this.#worlds) {
      const players = [...present].map(([id, { at }]) => ({ id, at, maxHealth: 100 }));
      this.#send(world, { command: 'set_players', players, eachAlone: true }).catch(report);
      for (const [player, { heard }] of present) {
        if (Date.now() - heard > IDLE_MS) this.logOut({ player, world }).catch(report);
      }
    }
  }

  /** A crash at any point of this loop loses nothing, and gives nothing twice. */
  async collectLoot(): Promise<void> {
    while (this.lobby.status !== 'closed') {
      try {
        const outcomes = await this.lobby.readOutcomes();
        this.store.keep(outcomes);
        await this.lobby.acknowledgeOutcomes(outcomes.map(({ id }) => id));
      } catch (error) {
        report(error);
        await sleep(200);
      }
    }
  }

  async #send(world: string, command: Command): Promise<void> {
    const [{ refusal, message }] = (await this.lobby.runCommands(world, HOST, [command])).results;
    if (refusal !== 'none') throw new RefusedError(refusal, message);
  }
}

function report(error: unknown): void {
  console.error(String(error));
}
