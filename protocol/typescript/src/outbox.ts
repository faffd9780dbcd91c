import { encodeClientMessage, PREFIX_BYTES } from './codec.js';
import { OutcomeUnknownError, RefusedError, type MobmindError } from './errors.js';
import type {
  CommandBodyInit,
  CommandResult,
  Reply,
  RequestBodyInit,
  Results,
  Welcome,
} from './generated/messages.js';

const MOST_WAITING = 100_000;
const MOST_NOT_DURABLE = 65_536;
// This keeps a frame of small commands well inside the server's limits.
const MOST_COMMANDS_IN_FRAME = 1024;

interface Waiting<Result> {
  resolve: (result: Result) => void;
  reject: (error: MobmindError) => void;
}

interface WaitingCommand extends Waiting<CommandResult> {
  body: CommandBodyInit;
  /**
   * This is the size of a frame that holds it alone, which is more than it adds to a shared one.
   */
  bytes: number;
  /** This is 0 until it is first sent. */
  sequence: bigint;
}

interface WaitingRequest extends Waiting<Reply> {
  id: bigint;
  frame: Uint8Array;
}

/**
 * These are commands and requests, from the call to the answer, in order and across connections.
 */
export class Outbox {
  #unsent: (WaitingCommand | WaitingRequest)[] = [];
  readonly #commands = new Map<bigint, WaitingCommand>();
  readonly #requests = new Map<bigint, WaitingRequest>();
  /** These were applied, but a crash of a journalling server could still undo them. */
  #notDurable: WaitingCommand[] = [];
  #lastSequence = 0n;
  #lastRequest = 0n;
  #welcome?: Welcome;
  #send?: (frame: Uint8Array) => void;
  #failure?: MobmindError;

  command(body: CommandBodyInit): Promise<CommandResult> {
    return new Promise((resolve, reject) => {
      const alone = encodeClientMessage({ frame: 'commands', commands: [{ sequence: 1n, body }] });
      const bytes = alone.length - PREFIX_BYTES;
      // This is a copy, since the caller may reuse its vectors before this is sent, or sent again.
      this.#queue({ body: structuredClone(body), bytes, sequence: 0n, resolve, reject });
    });
  }

  request(body: RequestBodyInit, world?: string): Promise<Reply> {
    return new Promise((resolve, reject) => {
      const id = ++this.#lastRequest;
      const frame = encodeClientMessage({ frame: 'request', id, body, world });
      this.#queue({ id, frame, resolve, reject });
    });
  }

  connected(welcome: Welcome, send: (frame: Uint8Array) => void): void {
    const restarted = welcome.world?.epoch !== this.#welcome?.world?.epoch;
    const undone =
      restarted && welcome.hostKnown
        ? this.#notDurable.filter(({ sequence }) => sequence > welcome.lastSequence)
        : [];
    if (restarted) this.#notDurable = [];
    if (!welcome.hostKnown) this.#abandonCommands('the world no longer knows this host');
    if (welcome.lastSequence > this.#lastSequence) this.#lastSequence = welcome.lastSequence;

    const again = [...undone, ...this.#commands.values()];
    again.sort((a, b) => Number(a.sequence - b.sequence));
    this.#commands.clear();
    this.#unsent = [...again, ...this.#unsent];
    this.#welcome = welcome;
    this.#send = send;
    this.flush();
  }

  /** Commands wait for the next connection, but a reply can come only on this one. */
  disconnected(error: MobmindError): void {
    this.#send = undefined;
    for (const request of this.#requests.values()) request.reject(error);
    this.#requests.clear();
  }

  close(error: MobmindError): void {
    this.#failure = error;
    this.disconnected(error);
    this.#abandonCommands(error.message, error);
    for (const waiting of this.#unsent.splice(0)) waiting.reject(error);
    this.#notDurable = [];
  }

  settleCommands({ results, durable }: Results): void {
    for (const result of results) {
      const command = this.#commands.get(result.sequence);
      if (!command) continue;
      this.#commands.delete(result.sequence);
      if (result.refusal === 'none') {
        if (this.#welcome?.journalled) this.#notDurable.push(command);
        command.resolve(result);
      } else if (result.refusal === 'forgotten') {
        command.reject(new OutcomeUnknownError(result.message || 'its result is no longer kept'));
      } else {
        command.reject(new RefusedError(result.refusal, result.message));
      }
    }
    this.#notDurable = this.#notDurable
      .filter(({ sequence }) => sequence > durable)
      .slice(-MOST_NOT_DURABLE);
  }

  settleRequest(reply: Reply): void {
    const request = this.#requests.get(reply.id);
    this.#requests.delete(reply.id);
    if (reply.refusal === 'none') request?.resolve(reply);
    else request?.reject(new RefusedError(reply.refusal, reply.message));
  }

  /** This sends what is waiting. Commands that follow one another share a frame, and so a tick. */
  flush(): void {
    const send = this.#send;
    if (!send) return;
    const mostBytes = this.#welcome?.maxFrameBytes || Infinity;
    let group: WaitingCommand[] = [];
    let groupBytes = 0;
    const sendGroup = () => {
      const commands = group.map(({ sequence, body }) => ({ sequence, body }));
      if (commands.length > 0) send(encodeClientMessage({ frame: 'commands', commands }));
      group = [];
      groupBytes = 0;
    };

    for (const waiting of this.#unsent.splice(0)) {
      const bytes = 'frame' in waiting ? waiting.frame.length - PREFIX_BYTES : waiting.bytes;
      if (bytes > mostBytes) {
        const message = `it takes ${bytes} bytes, and the server accepts ${mostBytes}`;
        waiting.reject(new RefusedError('limit', message));
      } else if ('frame' in waiting) {
        sendGroup();
        this.#requests.set(waiting.id, waiting);
        send(waiting.frame);
      } else {
        if (groupBytes + bytes > mostBytes || group.length === MOST_COMMANDS_IN_FRAME) sendGroup();
        waiting.sequence ||= ++this.#lastSequence;
        this.#commands.set(waiting.sequence, waiting);
        group.push(waiting);
        groupBytes += bytes;
      }
    }
    sendGroup();
  }

  #queue(waiting: WaitingCommand | WaitingRequest): void {
    if (this.#failure) throw this.#failure;
    if (this.#unsent.length + this.#commands.size + this.#requests.size >= MOST_WAITING) {
      throw new RefusedError('busy', `${MOST_WAITING} commands and requests await an answer`);
    }
    if (this.#unsent.push(waiting) === 1) queueMicrotask(() => this.flush());
  }

  #abandonCommands(why: string, cause?: MobmindError): void {
    for (const { body, reject } of this.#commands.values()) {
      const message = `${body.command} may or may not have been applied: ${why}`;
      reject(new OutcomeUnknownError(message, { cause }));
    }
    this.#commands.clear();
  }
}
