// Measures the inspector with a crowd of wandering mobs in view: npm run bench [-- MOBS]

import { setTimeout as sleep } from 'node:timers/promises';

import { Inspector, launch, serve, temporaryFile } from './support/browser.js';

const MOBS = Number(process.argv[2] ?? 10_000);
const SIDE_METRES = 300;
const SECONDS = 5;

function crowdWorld() {
  const cell = (column, row) => (column % 20 < 3 && row % 20 < 3 ? '@' : '.');
  const line = (_, row) =>
    Array.from({ length: SIDE_METRES }, (_, column) => cell(column, row)).join('');
  return `spawners = [{ archetype = "walker", count = ${MOBS} }]
[archetypes.walker]
behaviour = "wander"
walk_speed = 1.5
[level]
rows = """
${Array.from({ length: SIDE_METRES }, line).join('\n')}
"""`;
}

/** Runs in the page. */
async function frameGaps(seconds) {
  const times = [];
  while (times.length < 2 || times.at(-1) - times[0] < seconds * 1000) {
    times.push(await new Promise(requestAnimationFrame));
  }
  return times.slice(1).map((time, i) => time - times[i]);
}

async function measure(ui, devtools) {
  const busySeconds = async () => {
    const { metrics } = await devtools.send('Performance.getMetrics');
    return metrics.find(({ name }) => name === 'TaskDuration').value;
  };
  await sleep(2000);
  const before = await busySeconds();
  const gaps = (await ui.page.evaluate(frameGaps, SECONDS)).sort((a, b) => a - b);
  const busyMs = ((await busySeconds()) - before) * 1000;
  return {
    'in view': (await ui.text('#in-view')).split(' ')[0],
    'CPU ms a frame': Number((busyMs / gaps.length).toFixed(1)),
    fps: Math.round((gaps.length * 1000) / gaps.reduce((sum, gap) => sum + gap)),
    'p99 gap, ms': Math.round(gaps[Math.floor(gaps.length * 0.99)]),
  };
}

const cleanups = [];
const scope = { after: (cleanup) => cleanups.unshift(cleanup) };
try {
  const { url } = await serve(scope, [temporaryFile(scope, 'crowd.toml', crowdWorld())]);
  const browser = await launch();
  scope.after(() => browser.close());
  const ui = await Inspector.open(browser, url, { viewport: { width: 1440, height: 900 } });
  const devtools = await ui.page.context().newCDPSession(ui.page);
  // The main thread's own time: scripts, layout, messages and, without a GPU, the canvas's pixels.
  await devtools.send('Performance.enable', { timeDomain: 'threadTicks' });
  await ui.loaded();

  const rows = [];
  for (const zooms of [0, 4, 3, 2]) {
    for (let i = 0; i < zooms; i++) await ui.page.keyboard.press('+');
    rows.push(await measure(ui, devtools));
  }
  // Without the stream of events, whose cost does not depend on the frame rate.
  await ui.page.keyboard.press('0');
  await ui.page.keyboard.press('p');
  rows.push({ ...(await measure(ui, devtools)), paused: true });
  console.table(rows);
} finally {
  for (const cleanup of cleanups) await cleanup();
}
