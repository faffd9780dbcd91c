import type { Entity, MobState, Rate } from 'mobmind-client';

const UNKNOWN = '#c9d1dc';

export const STATE_COLOURS: Record<MobState, string> = {
  idle: '#93a3ba',
  patrol: '#5aa9ff',
  follow: '#a492ff',
  search: '#ffc857',
  combat: '#ff6363',
  flee: '#ff92d6',
  return: '#92d46e',
  dead: '#566072',
  unknown: UNKNOWN,
};

export const RATE_COLOURS: Record<Rate, string> = {
  far: '#64728c',
  near: '#5aa9ff',
  watched: '#ffc857',
  fighting: '#ff6363',
  unknown: UNKNOWN,
};

export const COLOURS = {
  void: '#0a0d12',
  wall: '#66758d',
  text: '#e2e7ef',
  muted: '#8f9bad',
  track: '#0a0d12cc',
  player: '#4fd6c0',
  door: '#d99a5b',
  obstacle: '#a9b4c6',
  dearGround: '#ff7a59',
  lamp: '#ffc46b',
  thing: '#c6a6ff',
  noise: '#ffc857',
  damage: '#ff8a7a',
  healing: '#92d46e',
  warning: '#ff4d4d',
  zone: '#ff9440',
  projectile: '#fff1a8',
  mode: '#ffb86b',
};

export const FONT = 'Inter, system-ui, "Segoe UI", sans-serif';

export function stateColour(entity: Entity): string {
  const living = entity.kind === 'player' && entity.state !== 'dead';
  return living ? COLOURS.player : STATE_COLOURS[entity.state];
}

export function healthShare({ health, maxHealth }: Entity): number {
  return maxHealth > 0 ? Math.min(1, health / maxHealth) : 1;
}

export function healthColour(share: number): string {
  if (share > 0.5) return COLOURS.healing;
  return share > 0.25 ? STATE_COLOURS.search : STATE_COLOURS.combat;
}
