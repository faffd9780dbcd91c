import type { Entity } from 'mobmind-client';

import type { WorldMap } from './map/map.js';
import type { Notices } from './ui/notices.js';
import type { View } from './view.js';
import { messageOf } from './words.js';
import { Avatar } from './world/avatar.js';
import type { Watch } from './world/watch.js';

const LEAST_SCALE_TO_PLAY = 12;

/** This is what the user can do, whether by key, button or click. */
export class Actions {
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
    watch.refreshExplanations();
  }

  /** This selects an entity that was named in a panel, and brings it into view. */
  reveal(id: bigint): void {
    const { scene, camera } = this.map;
    const entity = this.watch?.client.entity(id);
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
    if (this.watch?.placing) this.watch.placing = false;
    else this.select();
  }

  changeFloor(by: number): void {
    const floors = this.watch?.level?.floors ?? [];
    if (floors.length < 2) return;
    const choices = [undefined, ...floors];
    this.view.floor = choices.at((choices.indexOf(this.view.floor) + by) % choices.length);
  }

  togglePause(): void {
    this.#asHost(({ client }) => client.setPaused(!client.paused));
  }

  step(): void {
    this.#asHost(async ({ client, running }) => {
      if (running) await client.setPaused(true);
      await client.step();
    });
  }

  togglePlay(): void {
    const { watch } = this;
    if (watch?.avatar) {
      if (watch.selected?.id === watch.avatar.id) this.select();
      watch.avatar.leave();
      watch.avatar = undefined;
    } else {
      this.#asHost((host) => void (host.placing = !host.placing && host.level !== undefined));
    }
  }

  placeAvatar(): void {
    const { watch, map } = this;
    if (!watch?.placing || !watch.level) return;
    const at = map.groundAtPointer();
    if (!at) return this.notices.toast('There is no walkable ground near there.');
    watch.placing = false;
    watch.avatar = new Avatar(watch.client, watch.level, at, (text) => this.notices.toast(text));
    if (map.camera.scale < LEAST_SCALE_TO_PLAY / 2) {
      Object.assign(map.camera, { x: at.x, z: at.z, scale: LEAST_SCALE_TO_PLAY });
    }
  }

  /** This opens or closes the door under the pointer, or switches the lamp. */
  usePointed(): void {
    const { door, lamp } = this.watch?.pointed ?? {};
    if (door) this.#asHost(({ client }) => client.setDoor({ id: door.id, open: !door.open }));
    else if (lamp) this.#asHost(({ client }) => client.setLamp({ id: lamp.id, on: !lamp.on }));
  }

  attack(skill: string): void {
    const chosen = this.watch?.selected;
    this.asAvatar((avatar) => avatar.attack(skill, chosen?.kind === 'mob' ? chosen : undefined));
  }

  throwNoise(): void {
    this.asAvatar((avatar) => avatar.throwNoise(this.map.pointer && this.map.groundAtPointer()));
  }

  asAvatar(act: (avatar: Avatar) => Promise<void>): void {
    const avatar = this.watch?.avatar;
    if (avatar) this.#asHost(() => act(avatar));
  }

  #asHost(act: (watch: Watch) => Promise<unknown> | undefined): void {
    const { watch, notices } = this;
    if (watch?.client.status !== 'connected') return;
    if (!watch.mayCommand) return notices.toast("That needs a host's token.");
    act(watch)?.catch((error: unknown) => notices.toast(messageOf(error)));
  }
}
