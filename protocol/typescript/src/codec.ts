import { Builder, ByteBuffer } from 'flatbuffers';

import { messageOf, ProtocolError } from './errors.js';
import * as messages from './generated/messages.js';
import { ClientMessage, ServerMessage } from './generated/accessors.js';

export const PROTOCOL_VERSION = 1;
export const PREFIX_BYTES = 4;
export const MAX_SERVER_FRAME_BYTES = 256 * 1024 * 1024;

// This is a root offset, and the table's offset to its vtable.
const LEAST_BODY_BYTES = 8;

function encode(write: (builder: Builder) => number): Uint8Array {
  const builder = new Builder(256);
  builder.finishSizePrefixed(write(builder));
  return builder.asUint8Array();
}

function decode<T>(frame: Uint8Array, read: (buffer: ByteBuffer) => T): T {
  const buffer = new ByteBuffer(frame);
  const size = frame.length - PREFIX_BYTES;
  if (size < LEAST_BODY_BYTES || buffer.readUint32(0) !== size) {
    throw new ProtocolError('a frame does not match its size prefix');
  }
  if (buffer.readUint32(PREFIX_BYTES) > size - PREFIX_BYTES) {
    throw new ProtocolError('a frame is not a Mobmind message');
  }
  try {
    return read(buffer);
  } catch (cause) {
    throw new ProtocolError(`a frame is malformed: ${messageOf(cause)}`, { cause });
  }
}

/**
 * This is a whole frame, with its size prefix. A bad value throws a `RefusedError` that names it.
 */
export function encodeClientMessage(body: messages.ClientBodyInit): Uint8Array {
  return encode((builder) => messages.writeClientMessage(builder, { body }));
}

export function encodeServerMessage(body: messages.ServerBodyInit): Uint8Array {
  return encode((builder) => messages.writeServerMessage(builder, { body }));
}

/** This gives `undefined` for a message of a kind that is newer than this library. */
export function decodeServerMessage(frame: Uint8Array): messages.ServerBody | undefined {
  return decode(frame, (buffer) =>
    messages.readServerMessage(ServerMessage.getSizePrefixedRootAsServerMessage(buffer)),
  ).body;
}

export function decodeClientMessage(frame: Uint8Array): messages.ClientBody | undefined {
  return decode(frame, (buffer) =>
    messages.readClientMessage(ClientMessage.getSizePrefixedRootAsClientMessage(buffer)),
  ).body;
}
