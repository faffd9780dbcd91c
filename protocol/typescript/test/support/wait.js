import { setTimeout as sleep } from 'node:timers/promises';

export const DEADLINE_MS = 60_000;

/** This resolves with the condition's first truthy value. */
export async function until(condition) {
  const deadline = Date.now() + DEADLINE_MS;
  for (;;) {
    const value = await condition();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`it never came true: ${condition}`);
    await sleep(5);
  }
}

/** This resolves with the value of an emitter's next event of this name. */
export function next(emitter, name) {
  const values = [];
  const stop = emitter.on(name, (value) => values.push(value));
  return until(() => values.length > 0)
    .then(() => values[0])
    .finally(stop);
}
