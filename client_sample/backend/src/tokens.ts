// The backend and the server share a secret, so the backend can mint what the server checks.

import { jwtVerify, SignJWT, type JWTPayload } from 'jose';

export interface Seat {
  player: bigint;
  world: string;
}

export class Tokens {
  readonly #key: Uint8Array;

  constructor(secret: string) {
    this.#key = new TextEncoder().encode(secret);
  }

  forBackend(): Promise<string> {
    return this.#mint({ role: 'host', world: '*' });
  }

  /** This shows one player's surroundings and nothing else, so that player may have it. */
  forPlayer({ player, world }: Seat): Promise<string> {
    return this.#mint({ role: 'observer', world, player: String(player), radius: 30 });
  }

  /** A player's token is also its session with the backend. It is undefined for a bad token. */
  async seatOf(token: string): Promise<Seat | undefined> {
    const options = { algorithms: ['HS256'] };
    const verified = await jwtVerify(token, this.#key, options).catch(() => undefined);
    const { player, world } = verified?.payload ?? {};
    if (typeof player !== 'string' || typeof world !== 'string') return undefined;
    return { player: BigInt(player), world };
  }

  #mint(claims: JWTPayload): Promise<string> {
    return new SignJWT(claims)
      .setProtectedHeader({ alg: 'HS256' })
      .setExpirationTime('1h')
      .sign(this.#key);
  }
}
