// This is the game's own database: its accounts, and what they have won.

import Database from 'libsql';
import type { Outcome } from 'mobmind-client';

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS accounts (id INTEGER PRIMARY KEY, name TEXT UNIQUE, world TEXT);
  CREATE TABLE IF NOT EXISTS outcomes (id TEXT PRIMARY KEY, world TEXT, kind TEXT, tick INTEGER);
  CREATE TABLE IF NOT EXISTS loot (account INTEGER, item TEXT, outcome TEXT);`;

/** Mobs and players share their ids, so accounts keep clear of those of a world file. */
const FIRST_PLAYER = 1_000_000;

export class Store {
  readonly #db: Database.Database;

  constructor(file: string) {
    this.#db = new Database(file);
    this.#db.exec(SCHEMA);
  }

  /** This gives the player's id, and makes the account if it is new. */
  enter(name: string, world: string): bigint {
    const upsert = `
      INSERT INTO accounts VALUES ((SELECT ifnull(max(id) + 1, ${FIRST_PLAYER}) FROM accounts), ?, ?)
      ON CONFLICT (name) DO UPDATE SET world = excluded.world RETURNING id`;
    const [account] = this.#db.prepare(upsert).all(name, world) as { id: number }[];
    return BigInt(account.id);
  }

  itemsOf(player: bigint): string[] {
    const select = this.#db.prepare('SELECT item FROM loot WHERE account = ? ORDER BY item');
    return (select.all([player]) as { item: string }[]).map(({ item }) => item);
  }

  /** An outcome and its loot go in together, and one that is there already changes nothing. */
  keep(outcomes: Outcome[]): void {
    const insert = this.#db.prepare('INSERT OR IGNORE INTO outcomes VALUES (?, ?, ?, ?)');
    this.#db.transaction(() => {
      for (const outcome of outcomes) {
        const { changes } = insert.run(outcome.id, outcome.world, outcome.kind, outcome.tick);
        if (changes > 0) this.#reward(outcome);
      }
    })();
  }

  #reward({ id, kind, world, label, contributors, signal, count }: Outcome): void {
    const give = (whom: string) =>
      this.#db.prepare(`INSERT INTO loot SELECT id, ?, ? FROM accounts WHERE ${whom} = ?`);
    if (kind === 'died' && label) {
      // What a pet dealt stands under its owner's id.
      for (const { source } of contributors) give('id').run(label, id, String(source));
    } else if (kind === 'signal' && signal === 'crypt_cleared') {
      give('world').run('key', id, world);
    } else if (kind === 'lost') {
      console.error(`${world} had no room for ${count} outcomes`);
    }
  }
}
