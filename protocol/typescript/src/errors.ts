import type { Close, CloseReason, Refusal } from './generated/messages.js';

/** This is the base of every error that this library reports. */
export class MobmindError extends Error {
  override name = 'MobmindError';
}

/** The server could not be reached, went silent, or was cut off without giving a reason. */
export class ConnectionError extends MobmindError {
  override name = 'ConnectionError';
}

/** The other side sent something that is not this protocol. */
export class ProtocolError extends MobmindError {
  override name = 'ProtocolError';
}

/** The connection was closed on purpose. The message is the server's. */
export class ClosedError extends MobmindError {
  override name = 'ClosedError';

  constructor(
    readonly reason: CloseReason,
    message: string,
    /** This says whether the same connection may succeed later. */
    readonly retry = false,
  ) {
    super(message || reason);
  }
}

/** The token is missing, wrong or expired, or does not allow what was asked. */
export class AuthError extends ClosedError {
  override name = 'AuthError';
}

/** The server and this library have no protocol version in common. */
export class VersionError extends ClosedError {
  override name = 'VersionError';
}

/** A command or a request was refused, and has changed nothing. */
export class RefusedError extends MobmindError {
  override name = 'RefusedError';

  constructor(
    readonly refusal: Refusal,
    message: string,
  ) {
    super(message || refusal);
  }
}

/** A command was sent, but whether it was applied can no longer be learned. */
export class OutcomeUnknownError extends MobmindError {
  override name = 'OutcomeUnknownError';
}

export function closeError({ reason, message, retry }: Close): ClosedError {
  switch (reason) {
    case 'bad_token':
    case 'token_expired':
    case 'forbidden':
      return new AuthError(reason, message, retry);
    case 'unsupported_version':
      return new VersionError(reason, message, retry);
    default:
      return new ClosedError(reason, message, retry);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
