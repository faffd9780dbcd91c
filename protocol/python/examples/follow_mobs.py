"""This prints where the mobs are, and whom they target. Usage: follow_mobs.py [HOST:PORT
[SECONDS]]
"""

import asyncio
import sys

import mobmind


async def follow(server: str = "127.0.0.1:7777", seconds: str = "10") -> None:
    async with mobmind.Client(server) as client:
        client.replica.on_target_found(lambda mob, found: print(f"{mob.id} found {found.target}"))
        client.replica.on_target_lost(lambda mob, lost: print(f"{mob.id} lost {lost.target}"))
        for _ in range(int(seconds)):
            for mob in client.replica.mobs():
                x, _y, z = mob.position_at(client.now())
                print(f"{mob.archetype} {mob.id} is at {x:.1f}, {z:.1f}")
            await asyncio.sleep(1)


try:
    asyncio.run(follow(*sys.argv[1:]))
except mobmind.MobmindError as error:
    sys.exit(str(error))
