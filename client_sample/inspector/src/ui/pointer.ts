import type { Actions } from '../actions.js';
import type { Point } from '../map/map.js';

// A press that moves less than this is a click.
const DRAG_PIXELS = 4;
const WHEEL_PIXELS_TO_DOUBLE = 400;
const PIXELS_IN_LINE = 32;

/** Dragging pans, the wheel and pinching zoom, and a click selects or places. */
export function listenToPointer(actions: Actions): void {
  const { map } = actions;
  const { canvas, camera } = map;
  const pressed = new Map<number, Point>();
  let dragged = false;
  const pointOf = ({ offsetX, offsetY }: MouseEvent): Point => ({ x: offsetX, y: offsetY });
  const apart = (a: Point, b: Point) => Math.hypot(a.x - b.x, a.y - b.y);

  canvas.addEventListener('pointerdown', (event) => {
    if (event.button === 2) return;
    canvas.setPointerCapture(event.pointerId);
    dragged = pressed.size > 0;
    map.pointer = pointOf(event);
    pressed.set(event.pointerId, map.pointer);
  });
  canvas.addEventListener('pointermove', (event) => {
    const [from, to] = [pressed.get(event.pointerId), pointOf(event)];
    map.pointer = to;
    if (!from || (!dragged && apart(from, to) < DRAG_PIXELS)) return;
    dragged = true;
    pressed.set(event.pointerId, to);
    if (actions.watch) actions.watch.followed = undefined;
    const anchor = [...pressed.values()].find((point) => point !== to);
    if (anchor)
      camera.zoom(apart(to, anchor) / Math.max(1, apart(from, anchor)), anchor.x, anchor.y);
    else camera.pan(to.x - from.x, to.y - from.y);
  });
  canvas.addEventListener('lostpointercapture', ({ pointerId }) => pressed.delete(pointerId));
  canvas.addEventListener('pointerleave', () => (map.pointer = undefined));
  canvas.addEventListener('click', (event) => {
    if (dragged) return;
    map.pointer = pointOf(event);
    const { entity, door, lamp } = map.scene?.pick(map.pointer.x, map.pointer.y) ?? {};
    if (actions.watch?.placing) actions.placeAvatar();
    // A click on a door or a lamp may be half of a double-click, which keeps the selection.
    else if (!door && !lamp) actions.select(entity);
  });
  canvas.addEventListener('dblclick', () => actions.usePointed());
  canvas.addEventListener(
    'wheel',
    (event) => {
      event.preventDefault();
      const pixels =
        event.deltaY * (event.deltaMode === event.DOM_DELTA_PIXEL ? 1 : PIXELS_IN_LINE);
      camera.zoom(2 ** (-pixels / WHEEL_PIXELS_TO_DOUBLE), event.offsetX, event.offsetY);
    },
    { passive: false },
  );
}
