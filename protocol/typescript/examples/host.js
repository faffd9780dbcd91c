// This puts a player in front of a mob, and asks the mob why it reacts: node host.js [HOST:PORT]
import { connect } from 'mobmind-client';

const server = process.argv[2] ?? '127.0.0.1:7777';
const client = await connect({ server, role: 'host', token: process.env.MOBMIND_TOKEN });
const mob = [...client.mobs.values()].find((each) => each.type === 'enemy');
if (!mob) throw new Error('this world has no enemy');

const player = 9_000_001n;
const { x, y, z } = mob.positionAt();
const yaw = (mob.yawAt() * Math.PI) / 180;
mob.on('found', ({ target, reason }) => console.log(`found ${target} by ${reason}`));
await Promise.all([
  client.setPlayer({ id: player, at: { x: x + Math.sin(yaw), y, z: z + Math.cos(yaw) } }),
  client.recalculate({ mob: mob.id }),
]);

const why = await client.why(mob.id, player);
console.log(`${mob.archetype} ${mob.id} is in state ${why.state}: ${why.whyState}`);
await client.remove({ id: player });
client.close();
