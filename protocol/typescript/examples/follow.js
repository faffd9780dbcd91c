// This follows a world's mobs: node follow.js [HOST:PORT] [SECONDS]
import { connect } from 'mobmind-client';

const [server = '127.0.0.1:7777', seconds = '10'] = process.argv.slice(2);
const client = await connect({ server, token: process.env.MOBMIND_TOKEN });
console.log(`${client.mobs.size} mobs in ${client.welcome.world.name}`);

client.on('target_found', (e) => console.log(`mob ${e.entity} found ${e.target} by ${e.reason}`));
client.on('target_lost', (e) => console.log(`mob ${e.entity} lost ${e.target}: ${e.reason}`));
await new Promise((resolve) => setTimeout(resolve, seconds * 1000));

for (const mob of client.mobs.values()) console.log(mob.id, mob.state, mob.positionAt());
client.close();
