// This reads the values of the compact encoding, which docs/compact-encoding.md describes.

import { ProtocolError } from './errors.js';
import type { Vec3 } from './space.js';

const SCALES = [1, 4, 100];
const LOW_BITS = (1n << 53n) - 1n;
const utf8 = new TextDecoder('utf-8', { ignoreBOM: true });
const floatBits = new DataView(new ArrayBuffer(4));

export function malformed(why: string): never {
  throw new ProtocolError(`a frame's packed events are malformed: ${why}`);
}

// These numbers may pass 32 bits, where JavaScript's bitwise operators end.
const unzigzag = (value: number): number => (value % 2 ? -(value + 1) / 2 : value / 2);

export class PackedTable {
  readonly #bytes: Uint8Array;
  readonly #names: ReadonlyMap<number, string>;
  readonly #end: number;
  #at: number;
  #mask = 0;
  // Later points are offsets from this one, in centimetres, or repeat one of the earliest two.
  #first?: Vec3;
  readonly #earliest: Vec3[] = [];

  constructor(bytes: Uint8Array, names: ReadonlyMap<number, string>, at = 0, end = bytes.length) {
    this.#bytes = bytes;
    this.#names = names;
    this.#at = at;
    this.#end = end;
  }

  get atEnd(): boolean {
    return this.#at === this.#end;
  }

  /** This reads the mask that says which fields follow. */
  open(): this {
    this.#mask = this.atEnd ? 0 : this.unsigned();
    return this;
  }

  /** This says whether the next field is there. */
  has(): boolean {
    const bit = this.#mask % 2;
    this.#mask = (this.#mask - bit) / 2;
    return bit === 1;
  }

  unsigned(): number {
    for (let value = 0, weight = 1; weight < 2 ** 49; weight *= 128) {
      const byte = this.#byte();
      value += (byte & 0x7f) * weight;
      if (byte < 0x80) return value;
    }
    return malformed('a number is too long');
  }

  signed(): number {
    return unzigzag(this.unsigned());
  }

  flag(): boolean {
    return this.unsigned() !== 0;
  }

  id(): bigint {
    for (let value = 0n, shift = 0n; shift < 70n; shift += 7n) {
      const byte = this.#byte();
      value = BigInt.asUintN(64, value | (BigInt(byte & 0x7f) << shift));
      if (byte < 0x80)
        return (value & ~LOW_BITS) | ((value & LOW_BITS) >> 1n) | ((value & 1n) << 52n);
    }
    return malformed('an id is too long');
  }

  number(): number {
    const head = this.unsigned();
    const scale = SCALES[head % 4];
    if (scale) return Math.fround(unzigzag(Math.floor(head / 4)) / scale);
    for (let index = 0; index < 4; index++) floatBits.setUint8(index, this.#byte());
    return floatBits.getFloat32(0, true);
  }

  point(): Vec3 {
    const head = this.unsigned();
    const [form, rest] = [head % 4, Math.floor(head / 4)];
    const point = form === 3 ? this.#specialPoint(rest) : this.#roundedPoint(form, unzigzag(rest));
    if (this.#earliest.length < 2) this.#earliest.push(point);
    return point;
  }

  text(): string {
    const head = this.unsigned();
    if (head % 2) return this.#part((head - 1) / 2).restAsText();
    return this.#names.get(head / 2) ?? malformed('a name was never defined');
  }

  restAsText(): string {
    return utf8.decode(this.#bytes.subarray(this.#at, this.#end));
  }

  sized(): PackedTable {
    return this.#part(this.unsigned());
  }

  table(): PackedTable {
    return this.sized().open();
  }

  list<T>(read: () => T): T[] {
    const items: T[] = [];
    for (let left = this.unsigned(); left > 0; left--) items.push(read());
    return items;
  }

  #byte(): number {
    return (this.atEnd ? undefined : this.#bytes[this.#at++]) ?? malformed('they end too soon');
  }

  #part(size: number): PackedTable {
    if (size > this.#end - this.#at) malformed('they end too soon');
    this.#at += size;
    return new PackedTable(this.#bytes, this.#names, this.#at - size, this.#at);
  }

  #specialPoint(which: number): Vec3 {
    if (which === 0) return { x: this.number(), y: this.number(), z: this.number() };
    return { ...(this.#earliest[which - 1] ?? malformed('a point repeats one that is not there')) };
  }

  #roundedPoint(form: number, x: number): Vec3 {
    let [y, z] = [form === 0 ? 0 : this.signed(), this.signed()];
    if (this.#first && form !== 2)
      [x, y, z] = [x + this.#first.x, y + this.#first.y, z + this.#first.z];
    this.#first ??= { x, y, z };
    return { x: Math.fround(x / 100), y: Math.fround(y / 100), z: Math.fround(z / 100) };
  }
}
