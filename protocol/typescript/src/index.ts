export { Client, connect } from './client.js';
export { PROTOCOL_VERSION } from './codec.js';
export { Entity, type TargetEvents } from './entity.js';
export {
  AuthError,
  ClosedError,
  ConnectionError,
  MobmindError,
  OutcomeUnknownError,
  ProtocolError,
  RefusedError,
  VersionError,
} from './errors.js';
export type { EventName, EventOf, WorldEvent } from './events.js';
export * from './generated/fixture-types.js';
export type {
  AreaAnswer,
  AreaEntity,
  Batch,
  Candidate,
  CloseReason,
  CommandBodyInit as Command,
  CommandResult,
  Gait,
  MobState,
  MobType,
  MoveTarget,
  Outcome,
  PathAnswer,
  Rate,
  Reason,
  Refusal,
  RefusedEntry,
  ReloadReport,
  Reply,
  ResyncCause,
  RequestBodyInit as Request,
  RunResults,
  SightAnswer,
  Stance,
  Threat,
  Welcome,
  WhyAnswer,
  WorldInfo,
  WorldList,
} from './generated/messages.js';
export type { ClientOptions, ReconnectOptions, Subscription } from './options.js';
export { Replica, type ReplicaEvents } from './replica.js';
export type { SessionEvents, Status } from './session.js';
export { distance, turnTowards, unity, unreal, yawTowards, type Axes, type Vec3 } from './space.js';
export type { TlsOptions } from './transport/transport.js';
