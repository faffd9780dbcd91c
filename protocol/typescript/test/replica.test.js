// The transcripts in tests/conformance cover the rules of the replica. This is the rest.

import assert from 'node:assert/strict';
import test from 'node:test';

import { Replica } from 'mobmind-client';
import { decodeServerMessage, encodeServerMessage } from 'mobmind-client/wire';

const mob = (body) => ({ entity: 1n, subject: 'mob', body });
const decoded = (message) => decodeServerMessage(encodeServerMessage(message));
const apply = (replica, tick, ...events) =>
  replica.applyBatch(decoded({ frame: 'batch', tick, events }));

test("a mob's callbacks come in order, after its target is set, until they are removed", () => {
  const replica = new Replica();
  apply(replica, 0, mob({ event: 'spawned' }));
  const ghoul = replica.mobs.get(1n);
  const calls = [];
  const stops = ['changed', 'found', 'lost'].map((name) =>
    ghoul.on(name, () => calls.push([name, ghoul.target])),
  );
  const cycle = ['target_changed', 'target_found', 'target_lost'].map((event) =>
    mob({ event, target: 2n }),
  );
  apply(replica, 1, ...cycle);
  for (const stop of stops) stop();
  apply(replica, 2, ...cycle);
  assert.deepEqual(calls, [
    ['changed', 2n],
    ['found', 2n],
    ['lost', 0n],
  ]);
});
