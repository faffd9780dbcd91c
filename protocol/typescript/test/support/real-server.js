import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

import { until } from './wait.js';

export const ROOT = fileURLToPath(new URL('../../../..', import.meta.url));
const MOBMIND = process.env.MOBMIND ?? join(ROOT, 'build/bin/mobmind');

export function temporaryFolder(t) {
  const folder = mkdtempSync(join(tmpdir(), 'mobmind-'));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function temporaryFile(t, name, text) {
  const path = join(temporaryFolder(t), name);
  writeFileSync(path, text);
  return path;
}

/** These are the flags that give a server a secret, and a function that mints tokens for it. */
export function secret(t) {
  const flags = ['--secret-file', temporaryFile(t, 'secret', 'a secret for one test '.repeat(3))];
  const mint = (...claims) =>
    execFileSync(MOBMIND, ['token', ...flags, ...claims], { encoding: 'utf8' }).trim();
  return { flags, mint };
}

/** This runs `mobmind serve` on free ports, or on the given ones, until the test ends. */
export async function serve(t, args, { port = 0, httpPort = 0, command = 'serve' } = {}) {
  const ports = ['--port', String(port), '--http-port', String(httpPort)];
  const child = spawn(MOBMIND, [command, ...args, ...ports, '--threads', '1']);
  await once(child, 'spawn');
  const exited = once(child, 'exit');
  const stop = () => {
    child.kill('SIGKILL');
    return exited;
  };
  t.after(stop);

  let [output, log] = ['', ''];
  child.stdout.on('data', (text) => (output += text));
  child.stderr.on('data', (text) => (log += text));
  const [, address, url] = await until(() => {
    if (child.exitCode !== null) throw new Error(`mobmind serve has ended: ${log}`);
    return /listening on (\S+)\ninspector at (\S+)\n/.exec(output);
  });
  const taken = { port: Number(address.split(':').at(-1)), httpPort: Number(new URL(url).port) };
  return { address, url, stop, ...taken };
}
