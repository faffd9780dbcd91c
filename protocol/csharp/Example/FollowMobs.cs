// This prints where the mobs are, and whom they target. Arguments: [HOST:PORT [SECONDS]]

using System;
using Mobmind;

string server = args.Length > 0 ? args[0] : "127.0.0.1:7777";
int seconds = args.Length > 1 && int.TryParse(args[1], out int given) ? given : 10;
try
{
    using var client = new Client(server);
    client.Replica.TargetFound += (mob, found) => Console.WriteLine($"{mob.Id} found {found.Target}");
    client.Replica.TargetLost += (mob, lost) => Console.WriteLine($"{mob.Id} lost {lost.Target}");
    client.Wait(client.ConnectAsync());
    for (int second = 0; second < seconds; second++)
    {
        foreach (Entity mob in client.Replica.Mobs)
        {
            Console.WriteLine($"{mob.Archetype} {mob.Id} is at {mob.PositionAt(client.Now):F1}");
        }
        // A game calls client.Poll() once a frame instead.
        client.Wait(System.Threading.Tasks.Task.Delay(1000));
    }
    return 0;
}
catch (MobmindException error)
{
    Console.Error.WriteLine(error.Message);
    return 1;
}
