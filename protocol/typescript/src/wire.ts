// This is the raw protocol, for proxies, recorders and fake servers.

export * from './codec.js';
export * from './generated/messages.js';
export { FrameReader } from './transport/frame-reader.js';
export { Unpacker } from './unpacker.js';
