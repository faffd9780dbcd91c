import type { Entity } from 'mobmind-client';

import type { WorldMap } from './map/map.js';
import type { Notices } from './ui/notices.js';
import type { View } from './view.js';
import { messageOf } from './words.js';
import { Avatar } from './world/avatar.js';
import type { Watch } from './world/watch.js';

const LEAST_SCALE_TO_PLAY = 12;
const WAITS_FOR_TICK = "That waits for the world's next tick. Step, or resume.";

/** This is what the user can do, whether by key, button or click. */
export class Actions {
  onSelected?: () => void;

  constructor(
    readonly map: WorldMap,
    readonly view: View,
    private readonly notices: Notices,
  ) {}

  get watch(): Watch | undefined {
    return this.map.scene?.watch;
  }

  select(entity?: Entity): void {
    const { watch } = this;
    if (!watch) return;
    watch.selected = entity;
    if (entity) this.onSelected?.();
    watch.refreshExplanations();
  }

  /** This selects an entity that was named in a panel, and brings it into view. */
  reveal(id: bigint): void {
    const { scene, camera } = this.map;
    const entity = this.watch?.replica.entity(id);
    if (!scene || !entity) return this.notices.toast('It has gone.');
    this.select(entity);
    const { x, y, z } = scene.positionOf(entity);
    if (!this.view.shows(y)) this.view.floor = undefined;
    if (scene.inView(camera.screenX(x), camera.screenY(z), 0)) return;
    scene.watch.followed = undefined;
    Object.assign(camera, { x, z });
  }

  toggleFollow(): void {
    const { watch } = this;
    const id = watch?.selected?.id;
    if (watch) watch.followed = watch.followed === id ? undefined : id;
  }

  cancel(): void {
    const { watch } = this;
    if (watch?.placing) watch.placing = false;
    else if (watch?.followed !== undefined) watch.followed = undefined;
    else this.select();
  }

  changeFloor(by: number): void {
    const floors = this.watch?.level?.floors ?? [];
    if (floors.length < 2) return;
    const choices = [undefined, ...floors];
    this.view.floor = choices.at((choices.indexOf(this.view.floor) + by) % choices.length);
  }

  /** While the user looks back, this and `step` leave the live world alone. */
  togglePause(): void {
    const past = this.watch?.past;
    if (past) past.playing = !past.playing;
    else if (this.watch?.status?.ended) this.notices.toast('The replay has ended.');
    else this.#asHost(({ client }) => client.setPaused(!client.paused));
  }

  step(): void {
    const past = this.watch?.past;
    if (past) return this.goTo(Math.floor(past.goal) + 1);
    if (this.watch?.status?.ended) return this.notices.toast('The replay has ended.');
    this.#asHost(async ({ client, running }) => {
      if (running) await client.setPaused(true);
      await client.step();
    });
  }

  stepBack(): void {
    const { watch } = this;
    if (watch) this.goTo(Math.floor(watch.past?.goal ?? watch.client.tick) - 1);
  }

  /** This shows a tick of the recording, standing still. */
  goTo(tick: number, select?: bigint): void {
    const past = this.watch?.lookBack(tick, select);
    if (select) this.onSelected?.();
    if (past) past.playing = false;
    else this.notices.toast('To look back, start the server with --data.');
  }

  playAt(speed: number): void {
    const { watch } = this;
    const past = watch?.lookBack(watch.past?.goal ?? watch.client.tick);
    if (past) Object.assign(past, { speed, playing: true });
  }

  togglePlay(): void {
    const { watch } = this;
    if (watch?.player) {
      if (watch.selected?.id === watch.player.id) this.select();
      watch.player.leave();
      watch.player = undefined;
    } else {
      const refusal = watch?.whyReadOnly;
      if (refusal) this.notices.toast(refusal);
      else if (watch) watch.placing = !watch.placing && watch.level !== undefined;
    }
  }

  placeAvatar(): void {
    const { watch, map } = this;
    if (!watch?.placing || !watch.level) return;
    const at = map.groundAtPointer();
    if (!at) return this.notices.toast('There is no walkable ground near there.');
    watch.placing = false;
    if (!watch.running) this.notices.toast(WAITS_FOR_TICK);
    watch.player = new Avatar(watch.client, watch.level, at, (text) => this.notices.toast(text));
    if (map.camera.scale < LEAST_SCALE_TO_PLAY / 2) {
      Object.assign(map.camera, { x: at.x, z: at.z, scale: LEAST_SCALE_TO_PLAY });
    }
  }

  /** This opens or closes the door under the pointer, or switches the lamp. */
  usePointed(): void {
    const { door, lamp } = this.watch?.pointed ?? {};
    if (door) this.#command(({ client }) => client.setDoor({ id: door.id, open: !door.open }));
    else if (lamp) this.#command(({ client }) => client.setLamp({ id: lamp.id, on: !lamp.on }));
  }

  attack(skill: string): void {
    const chosen = this.watch?.selected;
    this.asAvatar((avatar) => avatar.attack(skill, chosen?.kind === 'mob' ? chosen : undefined));
  }

  throwNoise(): void {
    this.asAvatar((avatar) => avatar.throwNoise(this.map.pointer && this.map.groundAtPointer()));
  }

  asAvatar(act: (avatar: Avatar) => Promise<void>): void {
    const avatar = this.watch?.player;
    if (avatar) this.#command(() => act(avatar));
  }

  #command(act: (watch: Watch) => Promise<unknown>): void {
    const { watch, notices } = this;
    if (watch?.whyReadOnly) return notices.toast(watch.whyReadOnly);
    if (watch && !watch.running) notices.toast(WAITS_FOR_TICK);
    this.#asHost(act);
  }

  #asHost(act: (watch: Watch) => Promise<unknown>): void {
    const { watch, notices } = this;
    if (watch?.client.status !== 'connected') return;
    if (!watch.isHost) return notices.toast("That needs a host's token.");
    act(watch).catch((error: unknown) => notices.toast(messageOf(error)));
  }
}
