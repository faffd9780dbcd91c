import { ProtocolError } from './errors.js';
import type * as wire from './generated/messages.js';
import type { ClientOptions } from './options.js';
import { Session } from './session.js';
import type { Vec3 } from './space.js';

/** A table's fields, of which `Keys` may not be left out. */
type With<Fields, Keys extends keyof Fields> = Fields & Required<Pick<Fields, Keys>>;
type Applied = Promise<wire.CommandResult>;
type Answer<Name> = Extract<wire.ReplyBody, { reply: Name }>;

/** A connection to one world: its replica, its events, queries, and a host's commands. */
export class Client extends Session {
  /** What a mob sees now. */
  sight(mob: bigint): Promise<wire.SightAnswer> {
    return this.#answer({ request: 'sight_query', mob }, 'sight_answer');
  }

  /** The hostile mobs within whose largest sense range the player stands. */
  async nearbyEnemies(player: bigint): Promise<bigint[]> {
    return (
      await this.#answer({ request: 'nearby_enemies_query', player }, 'nearby_enemies_answer')
    ).mobs;
  }

  path(start: Vec3, goal: Vec3, radius?: number): Promise<wire.PathAnswer> {
    return this.#answer({ request: 'path_query', start, goal, radius }, 'path_answer');
  }

  /** Tests this exact segment, so add the height of the eyes. */
  async lineOfSight(start: Vec3, goal: Vec3): Promise<boolean> {
    return (
      await this.#answer({ request: 'line_of_sight_query', start, goal }, 'line_of_sight_answer')
    ).clear;
  }

  /** Explains a mob's state, and why the candidate, or each of the nearest few, is not its target. */
  why(mob: bigint, candidate?: bigint): Promise<wire.WhyAnswer> {
    return this.#answer({ request: 'why_query', mob, candidate }, 'why_answer');
  }

  /** Points on walkable ground. The same query always gives the same points. */
  async randomPoints(query: wire.RandomPointsQueryInit = {}): Promise<Vec3[]> {
    return (
      await this.#answer({ ...query, request: 'random_points_query' }, 'random_points_answer')
    ).points;
  }

  listWorlds(): Promise<wire.WorldList> {
    return this.#answer({ request: 'list_worlds' }, 'world_list');
  }

  /** To join the new world, make another client. */
  createWorld(world: With<wire.CreateWorldInit, 'name' | 'templateName'>): Promise<wire.WorldInfo> {
    return this.#answer({ ...world, request: 'create_world' }, 'world_info');
  }

  async destroyWorld(name: string): Promise<void> {
    await this.ask({ request: 'destroy_world', name });
  }

  /** Takes a mob, with its state, into another world. Resolves with its id there. */
  async moveMob(move: With<wire.MoveMobInit, 'mob' | 'world' | 'at'>): Promise<bigint> {
    return (await this.#answer({ ...move, request: 'move_mob' }, 'moved_mob')).id;
  }

  /** Runs a stepped or paused world on. Resolves with the last tick, once that has been applied. */
  async step(ticks = 1): Promise<number> {
    return (await this.ask({ request: 'step', ticks })).tick;
  }

  /** As `step`, but safe to repeat after a cut connection. */
  async stepTo(tick: number): Promise<number> {
    // On the wire, a tick of 0 means one step.
    if (tick === 0) return this.tick;
    return (await this.ask({ request: 'step', toTick: tick })).tick;
  }

  async setPaused(paused: boolean): Promise<void> {
    await this.ask({ request: 'set_paused', paused });
  }

  // The commands, for hosts. protocol/schema/commands.fbs describes each.

  setPlayer(fields: With<wire.SetPlayerInit, 'id' | 'at'>): Applied {
    return this.send({ ...fields, command: 'set_player' });
  }

  setPlayers(fields: With<wire.SetPlayersInit, 'players'>): Applied {
    return this.send({ ...fields, command: 'set_players' });
  }

  walk(fields: With<wire.WalkInit, 'id' | 'to'>): Applied {
    return this.send({ ...fields, command: 'walk' });
  }

  remove(fields: With<wire.RemoveInit, 'id'>): Applied {
    return this.send({ ...fields, command: 'remove' });
  }

  spawn(fields: With<wire.SpawnInit, 'archetype' | 'at'>): Applied {
    return this.send({ ...fields, command: 'spawn' });
  }

  damage(fields: With<wire.DamageInit, 'target' | 'amount'>): Applied {
    return this.send({ ...fields, command: 'damage' });
  }

  heal(fields: With<wire.HealInit, 'target' | 'amount'>): Applied {
    return this.send({ ...fields, command: 'heal' });
  }

  setHealth(fields: With<wire.SetHealthInit, 'target' | 'health'>): Applied {
    return this.send({ ...fields, command: 'set_health' });
  }

  kill(fields: With<wire.KillInit, 'target'>): Applied {
    return this.send({ ...fields, command: 'kill' });
  }

  revive(fields: With<wire.ReviveInit, 'target'>): Applied {
    return this.send({ ...fields, command: 'revive' });
  }

  useSkill(fields: With<wire.UseSkillInit, 'source' | 'skill' | 'target'>): Applied {
    return this.send({ ...fields, command: 'use_skill' });
  }

  applyEffect(fields: With<wire.ApplyEffectInit, 'target' | 'effect'>): Applied {
    return this.send({ ...fields, command: 'apply_effect' });
  }

  taunt(fields: With<wire.TauntInit, 'mob' | 'source'>): Applied {
    return this.send({ ...fields, command: 'taunt' });
  }

  makeNoise(fields: With<wire.MakeNoiseInit, 'at'>): Applied {
    return this.send({ ...fields, command: 'make_noise' });
  }

  speak(fields: With<wire.SpeakInit, 'mob' | 'source'>): Applied {
    return this.send({ ...fields, command: 'speak' });
  }

  setDoor(fields: With<wire.SetDoorInit, 'id' | 'open'>): Applied {
    return this.send({ ...fields, command: 'set_door' });
  }

  setLamp(fields: With<wire.SetLampInit, 'id'>): Applied {
    return this.send({ ...fields, command: 'set_lamp' });
  }

  setThing(fields: With<wire.SetThingInit, 'id' | 'tag' | 'at'>): Applied {
    return this.send({ ...fields, command: 'set_thing' });
  }

  removeThing(fields: With<wire.RemoveThingInit, 'id'>): Applied {
    return this.send({ ...fields, command: 'remove_thing' });
  }

  setFaction(fields: With<wire.SetFactionInit, 'id' | 'faction'>): Applied {
    return this.send({ ...fields, command: 'set_faction' });
  }

  setUntargetable(fields: With<wire.SetUntargetableInit, 'id'>): Applied {
    return this.send({ ...fields, command: 'set_untargetable' });
  }

  teleport(fields: With<wire.TeleportInit, 'mob' | 'to'>): Applied {
    return this.send({ ...fields, command: 'teleport' });
  }

  knockback(fields: With<wire.KnockbackInit, 'mob' | 'direction' | 'distance'>): Applied {
    return this.send({ ...fields, command: 'knockback' });
  }

  orderMove(fields: With<wire.OrderMoveInit, 'mob' | 'to'>): Applied {
    return this.send({ ...fields, command: 'order_move' });
  }

  orderFollow(fields: With<wire.OrderFollowInit, 'mob' | 'leader'>): Applied {
    return this.send({ ...fields, command: 'order_follow' });
  }

  orderAttack(fields: With<wire.OrderAttackInit, 'mob' | 'target'>): Applied {
    return this.send({ ...fields, command: 'order_attack' });
  }

  orderSeek(fields: With<wire.OrderSeekInit, 'mob' | 'tag'>): Applied {
    return this.send({ ...fields, command: 'order_seek' });
  }

  release(fields: With<wire.ReleaseInit, 'mob'>): Applied {
    return this.send({ ...fields, command: 'release' });
  }

  setRate(fields: With<wire.SetRateInit, 'mob' | 'interval'>): Applied {
    return this.send({ ...fields, command: 'set_rate' });
  }

  recalculate(fields: With<wire.RecalculateInit, 'mob'>): Applied {
    return this.send({ ...fields, command: 'recalculate' });
  }

  report(fields: With<wire.ReportInit, 'mobs'>): Applied {
    return this.send({ ...fields, command: 'report' });
  }

  async #answer<Name extends wire.ReplyBody['reply']>(
    request: wire.RequestBodyInit,
    name: Name,
  ): Promise<Answer<Name>> {
    const { body } = await this.ask(request);
    if (body?.reply !== name) throw new ProtocolError(`${request.request} got no ${name}`);
    return body as Answer<Name>;
  }
}

/** Makes a client, and resolves once its replica holds its whole interest. */
export async function connect(options?: ClientOptions): Promise<Client> {
  return new Client(options).connect();
}
