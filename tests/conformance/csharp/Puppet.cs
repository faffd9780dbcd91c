using System.Security.Cryptography.X509Certificates;
using System.Text.Json;
using System.Text.Json.Nodes;

namespace Mobmind.Conformance;

/// <summary>This is the C# library's part in the transcripts. See ../README.md.</summary>
internal static class Puppet
{
    private static int s_pollingThread;

    public static void Run(JsonNode options)
    {
        s_pollingThread = Environment.CurrentManagedThreadId;
        using Client client = Make(options);
        client.Connected += welcome => Say($"call connected {welcome.World!.Epoch}");
        client.Synced += () => Say("call synced");
        client.Ticked += batch => Say($"call tick {batch.Tick}");
        client.ConnectionFailed += error =>
            Say($"{(client.IsStopped ? "call stopped" : "retrying")} {State.KindOf(error)} {State.MessageOf(error)}");
        client.Replica.Added += Watch;
        client.Replica.Removed += entity => Say($"call removed {entity.Id}");
        client.Replica.EventApplied += Hear;
        client.ConnectAsync();
        while (NextLine(client)?.Split(' ') is [var verb, .. var rest])
        {
            Obey(client, verb, rest is [var number] ? ulong.Parse(number, null) : 0);
        }
    }

    private static Client Make(JsonNode options)
    {
        int tokens = 0;
        string ca = (string)options["ca"]!;
        return new Client(new ClientOptions
        {
            Servers = options["servers"].Deserialize<string[]>()!,
            Role = Enum.Parse<Role>((string)options["role"]!, ignoreCase: true),
            FreshToken = () => $"{++tokens}",
            TrustedRoot = ca == "" ? null : new X509Certificate2(ca),
            ServerName = ca == "" ? null : (string?)options["name"],
            Reconnect = (bool)options["reconnect"]!,
            ConnectTimeout = TimeSpan.FromMilliseconds((int)options["timeout_ms"]!),
            GiveUpAfter = TimeSpan.FromMilliseconds((int)options["give_up_ms"]!),
            FirstBackoff = TimeSpan.FromMilliseconds(1),
            MaxPending = (int)options["max_pending"]!,
        });
    }

    // Every handler and every continuation must run on the thread that polls.
    private static void Say(string line) =>
        Console.WriteLine(Environment.CurrentManagedThreadId == s_pollingThread ? line : $"{line} on another thread");

    private static void Watch(Entity mob)
    {
        Say($"call added {mob.Id}");
        mob.TargetChanged += (_, _) => Say($"call changed {mob.Id} {mob.Target}");
        mob.TargetFound += (_, _) => Say($"call found {mob.Id} {mob.Target}");
        mob.TargetLost += (_, _) => Say($"call lost {mob.Id} {mob.Target}");
    }

    private static void Hear(WorldEvent next)
    {
        if (next.Body is Say { Text: var text })
        {
            Say($"call said {text}");
            if (text == "throw")
            {
                throw new FormatException("on purpose");
            }
        }
    }

    private static string? NextLine(Client client)
    {
        Task<string?> line = Task.Run(Console.ReadLine);
        do
        {
            try
            {
                client.Poll(TimeSpan.FromMilliseconds(5));
            }
            catch (FormatException error)
            {
                Say($"thrown {error.Message}");
            }
        }
        while (!line.IsCompleted);
        return line.Result;
    }

    private static void Obey(Client client, string verb, ulong number)
    {
        var remove = new Remove { Id = number };
        switch (verb)
        {
            case "state":
                Say($"state {JsonSerializer.Serialize(new { replica = State.HeldBy(client), now = client.Now })}");
                break;
            case "follow":
                client.Subscribe(Subscription.Follow(number, 30).Only(typeof(TargetChanged)));
                break;
            case "hold":
                Say("call holding");
                Console.ReadLine();
                Say("call released");
                break;
            case "step":
                _ = Report(number, () => client.StepAsync((uint)number));
                break;
            default:
                var huge = new SetFaction { Id = number, Faction = new string('x', 1000) };
                _ = Report(number, () => client.SendAsync(verb == "huge" ? huge : remove));
                // A command holds the values of the moment at which it was given.
                remove.Id = 0;
                break;
        }
        if (verb == "close")
        {
            client.Dispose();
        }
    }

    private static async Task Report(ulong label, Func<Task> send)
    {
        try
        {
            Task task = send();
            await task;
            Say(task is Task<CommandResult> { Result: var result } ? $"{label} ok {result.Tick} {result.Id}" : $"{label} ok");
        }
        catch (RefusedException error)
        {
            Say($"{label} refused {State.Name(error.Refusal)} {error.Message.Split(": ", 2)[1]}");
        }
        catch (InvalidOperationException error)
        {
            Say($"{label} refused {error.Message}");
        }
        catch (UnansweredException)
        {
            Say($"{label} lost");
        }
    }
}
