import { ProtocolError } from './errors.js';
import type { With } from './fields.js';
import { Commands } from './generated/commands.js';
import type * as wire from './generated/messages.js';
import type { ClientOptions } from './options.js';
import type { Vec3 } from './space.js';

type Answer<Name> = Extract<wire.ReplyBody, { reply: Name }>;

/** This is a connection to one world: its replica, its events, queries, and a host's commands. */
export class Client extends Commands {
  /** This is what a mob sees now. */
  sight(mob: bigint): Promise<wire.SightAnswer> {
    return this.#answer({ request: 'sight_query', mob }, 'sight_answer');
  }

  /** These are the hostile mobs within whose largest sense range the player stands. */
  async nearbyEnemies(player: bigint): Promise<bigint[]> {
    return (
      await this.#answer({ request: 'nearby_enemies_query', player }, 'nearby_enemies_answer')
    ).mobs;
  }

  path(start: Vec3, goal: Vec3, radius?: number): Promise<wire.PathAnswer> {
    return this.#answer({ request: 'path_query', start, goal, radius }, 'path_answer');
  }

  /** This tests this exact segment, so add the height of the eyes. */
  async lineOfSight(start: Vec3, goal: Vec3): Promise<boolean> {
    return (
      await this.#answer({ request: 'line_of_sight_query', start, goal }, 'line_of_sight_answer')
    ).clear;
  }

  /**
   * This explains a mob's state, and why the candidate, or each of the nearest few, is not its
   * target.
   */
  why(mob: bigint, candidate?: bigint): Promise<wire.WhyAnswer> {
    return this.#answer({ request: 'why_query', mob, candidate }, 'why_answer');
  }

  /** These are points on walkable ground. The same query always gives the same points. */
  async randomPoints(query: wire.RandomPointsQueryInit = {}): Promise<Vec3[]> {
    return (
      await this.#answer({ ...query, request: 'random_points_query' }, 'random_points_answer')
    ).points;
  }

  /** This is who is in a circle, a cone or a line, now or up to a second ago. */
  area(query: With<wire.AreaQueryInit, 'at' | 'radius'>, world?: string): Promise<wire.AreaAnswer> {
    return this.#answer({ ...query, request: 'area_query' }, 'area_answer', world);
  }

  /**
   * This commands a world that this client has not joined, as the identity `host`. A command that is
   * refused says so in its result.
   */
  runCommands(
    world: string,
    host: string,
    commands: readonly wire.CommandBodyInit[],
    sequence?: bigint,
  ): Promise<wire.RunResults> {
    const request = { host, sequence, commands: commands.map((body) => ({ body })) };
    return this.#answer({ ...request, request: 'run_commands' }, 'run_results', world);
  }

  /** These are outcomes of every world that the token allows, or of one. It waits for the first. */
  async readOutcomes(query: wire.ReadOutcomesInit = {}, world?: string): Promise<wire.Outcome[]> {
    return (await this.#answer({ ...query, request: 'read_outcomes' }, 'outcome_list', world))
      .outcomes;
  }

  /** Store them first. One may still come again after a crash, under the same id. */
  async acknowledgeOutcomes(ids: readonly string[]): Promise<void> {
    await this.ask({ request: 'acknowledge_outcomes', ids });
  }

  /** The server reads its world files again. */
  reload(): Promise<wire.ReloadReport> {
    return this.#answer({ request: 'reload' }, 'reload_report');
  }

  listWorlds(): Promise<wire.WorldList> {
    return this.#answer({ request: 'list_worlds' }, 'world_list');
  }

  /** To join the new world, make another client. `runCommands` needs none. */
  createWorld(world: With<wire.CreateWorldInit, 'name' | 'templateName'>): Promise<wire.WorldInfo> {
    return this.#answer({ ...world, request: 'create_world' }, 'world_info');
  }

  async destroyWorld(name: string): Promise<void> {
    await this.ask({ request: 'destroy_world', name });
  }

  /** This takes a mob, with its state, into another world. Resolves with its id there. */
  async moveMob(move: With<wire.MoveMobInit, 'mob' | 'world' | 'at'>): Promise<bigint> {
    return (await this.#answer({ ...move, request: 'move_mob' }, 'moved_mob')).id;
  }

  /**
   * This runs a stepped or paused world on. Resolves with the last tick, once that has been
   * applied.
   */
  async step(ticks = 1): Promise<number> {
    return (await this.ask({ request: 'step', ticks })).tick;
  }

  /** This is like `step`, but safe to repeat after a cut connection. */
  async stepTo(tick: number): Promise<number> {
    // On the wire, a tick of 0 means one step.
    if (tick === 0) return this.tick;
    return (await this.ask({ request: 'step', toTick: tick })).tick;
  }

  async setPaused(paused: boolean): Promise<void> {
    await this.ask({ request: 'set_paused', paused });
  }

  async #answer<Name extends wire.ReplyBody['reply']>(
    request: wire.RequestBodyInit,
    name: Name,
    world?: string,
  ): Promise<Answer<Name>> {
    const { body } = await this.ask(request, world);
    if (body?.reply !== name) throw new ProtocolError(`${request.request} got no ${name}`);
    return body as Answer<Name>;
  }
}

/** This makes a client, and resolves once its replica holds its whole interest. */
export async function connect(options?: ClientOptions): Promise<Client> {
  return new Client(options).connect();
}
