// This turns the compact encoding back into plain events, so that nothing else has to know of it.

import {
  EventBodyNames,
  SubjectNames,
  type Batch,
  type Event,
  type Snapshot,
} from './generated/messages.js';
import { addsEntity, removesEntity } from './generated/state.js';
import { unpackBody } from './generated/unpackers.js';
import { malformed, PackedTable } from './packed-table.js';

type Owner = Pick<Event, 'entity' | 'subject'>;

const MOST_NAMES = 65_536;
const WORLD: Owner = { entity: 0n, subject: 'world' };

/** It must see every batch and snapshot of one stream, in order, also across a resume. */
export class Unpacker {
  readonly #owners = new Map<number, Owner>();
  readonly #names = new Map<number, string>();

  /** This moves the message's `packed` to its `events`, or throws a `ProtocolError`. */
  unpack(message: Batch | Snapshot): void {
    if ('reset' in message && message.reset) {
      this.#owners.clear();
      this.#names.clear();
    }
    const records = new PackedTable(Uint8Array.from(message.packed.splice(0)), this.#names);
    while (!records.atEnd) {
      const event = this.#read(records.sized());
      if (event) message.events.push(event);
    }
  }

  #read(record: PackedTable): Event | undefined {
    const [kind, key] = [record.unsigned(), record.unsigned()];
    if (kind === 0) {
      if (key >= MOST_NAMES) malformed('there are too many names');
      this.#names.set(key, record.restAsText());
    }
    const event = EventBodyNames[kind - 1];
    if (!event) return undefined;
    if (addsEntity({ event })) {
      const subject = SubjectNames[record.unsigned()] ?? 'unknown';
      this.#owners.set(key, { entity: record.id(), subject });
    }
    const owner = key === 0 ? WORLD : this.#owners.get(key);
    if (removesEntity({ event })) this.#owners.delete(key);
    return owner && { ...owner, body: unpackBody(kind, record.open()) };
  }
}
