import { Actions } from './actions.js';
import { Connection } from './connection.js';
import { WorldMap } from './map/map.js';
import { Details } from './ui/details.js';
import { byId, onClickOf } from './ui/dom.js';
import { EventLog } from './ui/event-log.js';
import { Keyboard, showHelp, ZOOM_STEP } from './ui/keyboard.js';
import { Notices } from './ui/notices.js';
import { renderFooter, renderHud, renderSkills, renderTooltip } from './ui/overlays.js';
import { listenToPointer } from './ui/pointer.js';
import { Timeline } from './ui/timeline.js';
import { TopBar } from './ui/top-bar.js';
import { ViewPanel } from './ui/view-panel.js';
import { View } from './view.js';

const PANEL_INTERVAL_MS = 200;
const PAN_PIXELS_A_SECOND = 700;
// After a longer gap, as when the tab was hidden, the player does not leap.
const LONGEST_STEP_SECONDS = 0.25;

const view = new View();
const notices = new Notices();
const map = new WorldMap(byId<HTMLCanvasElement>('map'), view);
const actions = new Actions(map, view, notices);
const connection = new Connection(map, view, notices);
const keyboard = new Keyboard(actions);
const panels = [
  new TopBar(actions, (world) => connection.open(world)),
  new ViewPanel(view),
  new Details(actions),
  new Timeline(actions),
  new EventLog(view),
];

function renderPanels(): void {
  const { watch } = actions;
  for (const panel of panels) panel.render(watch);
  renderHud(watch);
  renderSkills(watch);
  renderFooter(map);
  notices.placeholder(connection.placeholder);
  notices.warning(connection.warning);
}

let steeredTick = 0;

/** The direction keys walk the player, or else pan the map. */
function steer(seconds: number): void {
  const { watch } = actions;
  const { steering } = keyboard;
  if (!watch) return;
  const { avatar, client } = watch;
  const moving = steering.x !== 0 || steering.z !== 0;
  const stepSeconds = (client.tick - steeredTick) / client.tickRate;
  steeredTick = client.tick;
  if (avatar) {
    const passed = Math.min(LONGEST_STEP_SECONDS, watch.running ? seconds : stepSeconds);
    if (passed > 0) avatar.steer(steering, passed);
    if (moving && !map.comfortablyShows(avatar.at)) watch.followed = avatar.id;
  } else if (moving) {
    const pixels = PAN_PIXELS_A_SECOND * Math.min(LONGEST_STEP_SECONDS, seconds);
    map.camera.pan(-steering.x * pixels, -steering.z * pixels);
    watch.followed = undefined;
  }
}

let lastFrameMs = performance.now();

function frame(nowMs: number): void {
  const seconds = Math.max(0, Math.min(1, (nowMs - lastFrameMs) / 1000));
  lastFrameMs = nowMs;
  requestAnimationFrame(frame);
  steer(seconds);
  map.frame(seconds);
  renderTooltip(map);
}

listenToPointer(actions);
onClickOf(document.body, 'entity', (id) => actions.reveal(BigInt(id)));
onClickOf(document.body, 'moment', (moment) => {
  const [tick, entity] = moment.split(' ');
  actions.goTo(Number(tick), BigInt(entity));
});
byId('zoom-in').addEventListener('click', () => map.camera.zoom(ZOOM_STEP));
byId('zoom-out').addEventListener('click', () => map.camera.zoom(1 / ZOOM_STEP));
byId('zoom-fit').addEventListener('click', () => map.fit());
byId('show-help').addEventListener('click', showHelp);
// What the user does shows at once, and not at the next interval.
for (const event of ['click', 'keyup']) addEventListener(event, () => setTimeout(renderPanels));
setInterval(() => {
  if (document.hidden) return;
  actions.watch?.refreshExplanations();
  renderPanels();
}, PANEL_INTERVAL_MS);

connection.open();
renderPanels();
requestAnimationFrame(frame);
