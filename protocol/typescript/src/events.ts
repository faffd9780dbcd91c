import type { EventBody, Subject } from './generated/messages.js';

/** This is an event's table in the schema, in snake_case: `target_found`. */
export type EventName = EventBody['event'];

/** This is something that happened in a world. `event` says which kind. */
export type WorldEvent = EventBody & {
  tick: number;
  /** This is the mob or player that it belongs to, or 0 when the subject is the world. */
  entity: bigint;
  subject: Subject;
};

export type EventOf<Name extends EventName> = Extract<WorldEvent, { event: Name }>;
