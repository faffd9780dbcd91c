import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import test from 'node:test';
import { fileURLToPath } from 'node:url';

import { connect } from 'mobmind-client';
import { chromium } from 'playwright-core';

import { DEADLINE_MS, until } from '../../../protocol/typescript/test/support/wait.js';

export * from '../../../protocol/typescript/test/support/real-server.js';
export { until };

const FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

function findChromium() {
  const folders = process.env.PATH.split(delimiter);
  const names = ['chromium', 'chromium-browser', 'google-chrome'];
  const paths = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  const path = process.env.CHROMIUM ?? paths.find(existsSync);
  if (!path) throw new Error('Chromium was not found: install it, or set CHROMIUM to its path');
  return path;
}

export function launch() {
  return chromium.launch({ executablePath: findChromium(), args: FLAGS });
}

export const worldFile = (name) =>
  fileURLToPath(new URL(`../worlds/${name}.toml`, import.meta.url));

/** This is a world file's text, on an open floor that is 8 m deep. */
export const room = (text, width = 12) => `${text}
[level]
rows = """
${Array(8).fill('.'.repeat(width)).join('\n')}
"""
`;

export async function observer(t, { address }, role = 'observer') {
  const client = await connect({ server: address, role });
  t.after(() => client.close());
  return client;
}

/** Each case gets its test, and a function that opens the inspector at an address. */
export function browserTests(title, cases) {
  test(title, async (suite) => {
    const browser = await launch();
    suite.after(() => browser.close());
    for (const [name, run] of Object.entries(cases)) {
      await suite.test(name, async (t) => {
        let ui;
        t.after(() => ui?.page.close());
        await run(t, async (url) => (ui = await Inspector.open(browser, url)));
        assert.deepEqual(ui.faults, []);
      });
    }
  });
}

/** The inspector, driven only as a user could drive it. */
export class Inspector {
  /** Uncaught errors, pop-ups, and requests to anywhere but the server. */
  faults = [];

  static async open(browser, url, options = {}) {
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, ...options });
    const inspector = new Inspector(page, new URL(url).origin);
    await page.goto(url);
    return inspector;
  }

  constructor(page, origin) {
    this.page = page;
    page.setDefaultTimeout(DEADLINE_MS);
    page.on('pageerror', (error) => this.faults.push(error.stack));
    page.on('dialog', (dialog) => this.faults.push(`a pop-up: ${dialog.message()}`));
    page.on('request', (request) => {
      if (!request.url().startsWith(origin)) this.faults.push(`a request for ${request.url()}`);
    });
  }

  text(selector) {
    return this.page.locator(selector).innerText();
  }

  /** Waits until an element is visible and says this. */
  async shows(selector, pattern) {
    let text = 'nothing';
    const says = async () => {
      if (await this.page.locator(selector).isVisible()) text = await this.text(selector);
      return pattern.exec(text);
    };
    return until(says).catch(() => assert.fail(`${selector} says ${text}, not ${pattern}`));
  }

  async tick() {
    return Number((await this.text('#tick')).replaceAll(',', ''));
  }

  /** Waits until a host has joined and has the level. */
  async loaded() {
    await until(() => this.page.locator('#play').isEnabled());
  }

  /** Moves the pointer to a place in the world, steering by the coordinates under the map. */
  async pointAt(x, z) {
    const box = await this.page.locator('#map').boundingBox();
    const read = async (across, down) => {
      await this.page.mouse.move(0, 0);
      await until(async () => (await this.text('#coordinates')) === '');
      await this.page.mouse.move(box.x + across, box.y + down);
      return (await this.shows('#coordinates', /x (\S+), z (\S+)/)).slice(1).map(Number);
    };
    const [left, top] = await read(20, 100);
    const [right] = await read(box.width - 20, 100);
    const scale = (box.width - 40) / (right - left);
    const point = [20 + (x - left) * scale, 100 + (z - top) * scale];
    await this.page.mouse.move(box.x + point[0], box.y + point[1]);
    return point;
  }

  /** This is the red, green and blue of the map at a point that `pointAt` gave. */
  colourAt(point) {
    const read = (map, [x, y]) => [...map.getContext('2d').getImageData(x, y, 1, 1).data];
    return this.page.locator('#map').evaluate(read, point);
  }

  async clickAt(x, z) {
    await this.pointAt(x, z);
    await this.page.mouse.down();
    await this.page.mouse.up();
  }

  async playFrom(x, z) {
    await this.page.getByRole('button', { name: 'Play' }).click();
    await this.clickAt(x, z);
    await this.shows('#details', /^player \d+/);
  }

  /** Holds a key until the wait is over. */
  async hold(key, wait) {
    await this.page.keyboard.down(key);
    await wait();
    await this.page.keyboard.up(key);
  }
}
