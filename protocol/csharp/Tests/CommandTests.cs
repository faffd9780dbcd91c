using static Mobmind.Tests.Check;

namespace Mobmind.Tests;

internal static class CommandTests
{
    public static void CommandsAndRequestsKeepTheirOrder()
    {
        using Rig rig = Host(welcome => welcome.LastSequence = 40);
        var (first, step, second) = (Remove(rig, 1), rig.Client.StepAsync(), Remove(rig, 2));
        Equal(Numbered(rig), "41:1");
        ulong request = rig.Read<Request>().Id;
        Equal(Numbered(rig), "42:2");
        rig.Send(
            new Results { Items = [new() { Sequence = 42, Refusal = Refusal.UnknownId }, new() { Sequence = 41, Id = Rig.Big }] },
            new Reply { Id = request });
        rig.Wait(step);
        Equal((first.Result.Id, rig.Client.Pending), (Rig.Big, 0));
        Equal(rig.Fails<RefusedException>(second).Refusal, Refusal.UnknownId);
    }

    public static void ACommandsObjectCanBeReused()
    {
        using Rig rig = Host();
        var command = new Remove { Id = 1 };
        rig.Client.SendAsync(command);
        command.Id = 2;
        rig.Client.SendAsync(command);
        Equal(Numbered(rig), "1:1 2:2");
    }

    public static void OnlyCommandsWithoutAResultAreSentAgain()
    {
        using Rig rig = Host();
        var (_, unanswered, query) = (Remove(rig, 1), Remove(rig, 2), rig.Client.SightAsync(1));
        Numbered(rig);
        rig.Read<Request>();
        rig.Send(Applied(1));
        rig.Cut();
        rig.Fails<UnansweredException>(query);
        Remove(rig, 3);
        Equal(rig.Accept().Host, "h1");
        rig.Welcome(welcome => (welcome.Resumed, welcome.HostKnown, welcome.LastSequence) = (true, true, 2));
        Equal((Numbered(rig), Numbered(rig)), ("2:2", "3:3"));
        rig.Send(Applied(1, 2));
        rig.Wait(unanswered);
    }

    public static void AWorldThatHasForgottenTheHostGetsNothingTwice()
    {
        using Rig rig = Host();
        Task sent = Remove(rig, 1);
        Numbered(rig);
        rig.Cut();
        rig.Connect().Fails<UnansweredException>(sent);
        Remove(rig, 2);
        Equal(Numbered(rig), "2:2");
    }

    public static void WhatAJournalLostIsSentAgain()
    {
        using Rig rig = Host(welcome => welcome.Journalled = true);
        Task sent = Task.WhenAll(Remove(rig, 1), Remove(rig, 2), Remove(rig, 3));
        Numbered(rig);
        rig.Send(Applied(1, 2, 3));
        rig.Wait(sent);
        rig.Cut();
        rig.Connect(welcome => (welcome.World!.Epoch, welcome.HostKnown, welcome.LastSequence) = (8, true, 2));
        Equal(Numbered(rig), "3:3");
    }

    public static void ACommandThatFitsNoFrameIsRefusedAlone()
    {
        using Rig rig = Host(welcome => welcome.MaxFrameBytes = 200);
        Remove(rig, 1);
        Task large = rig.Client.SendAsync(new Spawn { Archetype = new string('x', 200) });
        Remove(rig, 3);
        Equal((Numbered(rig), Numbered(rig)), ("1:1", "3:3"));
        Equal(rig.Fails<RefusedException>(large).Refusal, Refusal.Limit);
    }

    public static void PendingCommandsAreBounded()
    {
        using var rig = new Rig(options => (options.Role, options.MaxPending) = (Role.Host, 1));
        Remove(rig, 1);
        Equal(rig.Fails<RefusedException>(Remove(rig, 2)).Refusal, Refusal.Busy);
    }

    public static void MisuseIsReportedByTheCall()
    {
        using var observer = new Rig();
        Throws<InvalidOperationException>(() => Remove(observer, 1));
        using Rig host = Host();
        var error = Throws<ArgumentException>(() => host.Client.SendAsync(new SetPlayers { Players = [null!] }));
        Equal(error.Message, "SetPlayers.Players[0] is null");
    }

    public static void AnAwaitingCallerGoesOnInsidePoll()
    {
        using Rig rig = Host();
        async Task<int> RemoveTwo()
        {
            await Remove(rig, 1);
            await Remove(rig, 2);
            return Environment.CurrentManagedThreadId;
        }
        Task<int> thread = RemoveTwo();
        for (ulong sequence = 1; sequence <= 2; sequence++)
        {
            Numbered(rig);
            rig.Send(Applied(sequence));
        }
        Equal(rig.Client.Wait(thread), Environment.CurrentManagedThreadId);
    }

    public static void DisposingSendsWhatIsQueuedAndThenGoodbye()
    {
        using Rig rig = Host();
        Task sent = Remove(rig, 1);
        rig.Client.Dispose();
        Equal((Numbered(rig), rig.Read<Close>().Reason), ("1:1", CloseReason.Normal));
        rig.Fails<UnansweredException>(sent);
        rig.Fails<UnansweredException>(Remove(rig, 2));
    }

    private static Rig Host(Action<Welcome>? change = null) => new Rig(options => options.Role = Role.Host).Connect(change);

    private static Task<CommandResult> Remove(Rig rig, ulong id) => rig.Client.SendAsync(new Remove { Id = id });

    private static Results Applied(params ulong[] sequences) =>
        new() { Items = sequences.Select(sequence => new CommandResult { Sequence = sequence }).ToArray() };

    private static string Numbered(Rig rig) =>
        string.Join(" ", rig.Read<Commands>().Items.Select(command => $"{command.Sequence}:{((Remove)command.Body!).Id}"));
}
