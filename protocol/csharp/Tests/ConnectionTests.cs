using System.Net;
using System.Net.Sockets;
using System.Security.Authentication;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;
using static Mobmind.Tests.Check;
using static Mobmind.Tests.Rig;

namespace Mobmind.Tests;

internal static class ConnectionTests
{
    public static void ACloseIsATypedErrorWithTheServersReason()
    {
        foreach ((CloseReason reason, Type type) in new[]
        {
            (CloseReason.BadToken, typeof(TokenRefusedException)),
            (CloseReason.UnsupportedVersion, typeof(VersionMismatchException)),
            ((CloseReason)200, typeof(ClosedByServerException)),
        })
        {
            using var rig = new Rig();
            rig.Accept();
            rig.Send(new Close { Reason = reason, Message = "because" });
            var error = rig.Fails<ClosedByServerException>(rig.Connecting);
            Equal((error.GetType(), error.Reason, error.ServerMessage), (type, reason, "because"));
        }
    }

    public static void AWelcomeOfAnotherVersionIsAMismatch()
    {
        using var rig = new Rig();
        Throws<VersionMismatchException>(() => rig.Connect(welcome => welcome.Version = 2));
    }

    public static void ADeadServerIsUnreachableAndTheNextIsTried()
    {
        using var held = new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp);
        held.Bind(new IPEndPoint(IPAddress.Loopback, 0));
        string dead = held.LocalEndPoint!.ToString()!;
        using var alone = new Rig(options => options.Servers = [dead]);
        Equal(alone.Fails<ConnectionException>(alone.Connecting).Failure, ConnectionFailure.Unreachable);
        using var both = new Rig(options => options.Servers = [dead, options.Servers[0]]);
        Equal(both.Connect().Client.IsSynced, true);
    }

    public static void AMuteServerTimesOut()
    {
        using var rig = new Rig(options => options.ConnectTimeout = TimeSpan.FromMilliseconds(50));
        Equal(rig.Fails<ConnectionException>(rig.Connecting).Failure, ConnectionFailure.Timeout);
    }

    public static void AServerThatIsLoadingIsAskedAgainWithAFreshToken()
    {
        var tokens = new Queue<string>(["a", "b"]);
        using var rig = new Rig(options => options.FreshToken = tokens.Dequeue);
        rig.Accept();
        rig.Send(new Close { Reason = CloseReason.NotReady, Retry = true });
        Equal(rig.Accept().Token, "b");
    }

    public static void AnotherProtocolIsRefused()
    {
        foreach (byte[] noise in new[] { "HTTP/1.1 400"u8.ToArray(), [4, 0, 0, 0, 255, 255, 255, 127], new byte[4] })
        {
            using var rig = new Rig();
            rig.Accept();
            rig.Write(noise);
            Equal(rig.Fails<ConnectionException>(rig.Connecting).Failure, ConnectionFailure.Protocol);
        }
    }

    public static void ARedirectIsFollowedAlsoInTheMiddleOfAStream()
    {
        using var other = new Rig();
        other.Accept();
        using var rig = new Rig(options => options.Token = "t").Connect();
        rig.Send(new Close { Reason = CloseReason.Redirect, Retry = true, Address = other.Address });
        rig.Until(() => !rig.Client.IsConnected);
        Hello hello = other.Accept();
        Equal((hello.Token, hello.Resume!.Tick), ("t", 10u));
    }

    public static void ItNeverGoesBackToAnOlderEpoch()
    {
        using var rig = new Rig().Connect();
        var epochs = new List<ulong>();
        rig.Client.Connected += welcome => epochs.Add(welcome.World!.Epoch);
        rig.Cut();
        foreach (ulong epoch in new ulong[] { 6, 8 })
        {
            rig.Accept();
            rig.Welcome(welcome => welcome.World!.Epoch = epoch);
        }
        rig.Until(() => rig.Client.IsSynced);
        Equal(epochs.Single(), 8UL);
    }

    public static void ARingOfRedirectsEnds()
    {
        using var rig = new Rig();
        for (int i = 0; i < 9; i++)
        {
            rig.Accept();
            rig.Send(new Close { Reason = CloseReason.Redirect, Retry = true, Address = rig.Address });
        }
        Equal(rig.Fails<ConnectionException>(rig.Connecting).Failure, ConnectionFailure.Protocol);
    }

    public static void ABadAddressIsRefusedAtOnce()
    {
        foreach (string address in new[] { "", "a:b", "a:0", "a:70000", "tcp://a", "a/b", "u@a", "::1" })
        {
            Throws<ArgumentException>(() => new Client(address).Dispose());
        }
        Equal(Address.Parse("[::1]").ToString(), "[::1]:7777");
    }

    public static void TlsAcceptsOnlyATrustedCertificateOfTheRightName()
    {
        using X509Certificate2 served = Certificate(), impostor = Certificate();
        foreach ((X509Certificate2? root, string name) in new[] { (null, "game.test"), (impostor, "game.test"), (served, "other.test") })
        {
            using var refusing = new Rig(options => (options.Tls, options.TrustedRoot, options.ServerName) = (true, root, name));
            Exception seen = Throws<Exception>(() => refusing.Accept(served));
            Equal(seen is AuthenticationException or IOException or AggregateException, true);
            Equal(refusing.Fails<ConnectionException>(refusing.Connecting).Failure, ConnectionFailure.Tls);
        }
        using var rig = new Rig(options => (options.TrustedRoot, options.ServerName) = (served, "game.test"));
        Equal(rig.Accept(served).Version, 1u);
    }

    public static void ACutResumesAfterTheLastWholeBatch()
    {
        using var rig = new Rig().Connect();
        Entity mob = rig.Client.Replica.Entities[Big];
        Batch hurt = BatchOf(12, new Damaged { Health = 0 });
        rig.Write([.. Encoder.ToClient(BatchOf(11)), .. Encoder.ToClient(hurt)[..^3]]);
        rig.Cut();
        Hello hello = rig.Accept();
        Equal((hello.World, hello.Resume!.Epoch, hello.Resume.Tick, hello.Resume.Stream), ("crypt", 7UL, 11u, 99UL));
        rig.Welcome(welcome => welcome.Resumed = true);
        rig.Send(hurt);
        rig.Until(() => rig.Client.Tick == 12);
        Equal(mob.Health, 0);
    }

    public static void HalfASnapshotOrAMissingBatchIsNotResumed()
    {
        foreach (IServerBody fault in new IServerBody[] { new Snapshot { Tick = 11, Reset = true }, BatchOf(12) })
        {
            using var rig = new Rig().Connect();
            rig.Send(fault);
            rig.Cut();
            Equal(rig.Accept().Resume, null);
        }
    }

    public static void ASubscriptionMadeWhileApartIsSent()
    {
        using var rig = new Rig().Connect();
        rig.Cut();
        rig.Accept();
        rig.Client.Subscribe(Subscription.Follow(Big, 30).Only(typeof(TargetChanged)));
        rig.Welcome(welcome => welcome.Resumed = true);
        var wanted = rig.Read<Subscription>();
        Equal((wanted.Player, wanted.Kinds.Single(), rig.Client.IsSynced), (Big, (byte)1, false));
        rig.Send(new Snapshot { Tick = 10, Last = true, Subscription = wanted.Id });
        rig.Until(() => rig.Client.IsSynced);
    }

    public static void UnknownMessagesEventsAndEnumValuesArePassedOver()
    {
        using var rig = new Rig().Connect();
        var seen = new List<IEventBody>();
        rig.Client.Replica.EventApplied += next => seen.Add(next.Body);
        var state = new StateChanged { State = (MobState)77 };
        rig.Write(WithUnknownTag(BatchOf(11, new Detected(), state), BatchOf(11, new Aggression(), state)));
        rig.Write(WithUnknownTag(new Ping(), new Pong()));
        rig.Send(BatchOf(12));
        rig.Until(() => rig.Client.Tick == 12);
        Equal(((StateChanged)seen.Single()).State, (MobState)77);
    }

    public static void EventsComeOnlyInsidePollAndOnItsThread()
    {
        using var rig = new Rig().Connect();
        int thread = 0;
        rig.Client.Ticked += _ => thread = Environment.CurrentManagedThreadId;
        rig.Send(BatchOf(11), new Ping { Value = Big });
        // The answer shows that the batch has been read, though nobody has polled.
        Equal((rig.Read<Pong>(polling: false).Value, thread), (Big, 0));
        rig.Client.Poll();
        Equal(thread, Environment.CurrentManagedThreadId);
    }

    public static void AFailingHandlerDoesNotLoseTheRestOfABatch()
    {
        using var rig = new Rig().Connect();
        rig.Client.Replica.TargetFound += (_, _) => throw new FormatException();
        rig.Send(BatchOf(11, new TargetFound(), new Damaged { Health = 1 }), BatchOf(12));
        Throws<FormatException>(() => rig.Until(() => false));
        Equal(rig.Client.Replica.Entities[Big].Health, 1);
        rig.Until(() => rig.Client.Tick == 12);
    }

    public static void ASilentServerIsPingedAndThenGivenUp()
    {
        using var pinged = new Rig().Connect(welcome => welcome.HeartbeatMs = 10);
        pinged.Read<Ping>(polling: false);
        using var rig = new Rig(options => options.Reconnect = false).Connect(welcome => welcome.TimeoutMs = 50);
        rig.Until(() => rig.Client.IsStopped);
        Equal(rig.Client.Error!.Failure, ConnectionFailure.Timeout);
    }

    public static void ReconnectingEndsAfterGiveUpAfter()
    {
        using var rig = new Rig(options => options.GiveUpAfter = TimeSpan.Zero).Connect();
        rig.Cut();
        rig.Accept();
        rig.Cut();
        rig.Until(() => rig.Client.IsStopped);
        Equal(rig.Client.Error!.Failure, ConnectionFailure.Lost);
    }

    public static void TheDrawingClockStopsSoonAfterTheBatches()
    {
        using var rig = new Rig().Connect();
        Thread.Sleep(300);
        Equal(rig.Client.Now, 14);
        rig.Send(new WorldStatus { Paused = true }, BatchOf(11));
        rig.Until(() => rig.Client.Tick == 11);
        Equal(rig.Client.Now, 11);
    }

    // Two frames that differ only in a union's tag show where that tag is.
    private static byte[] WithUnknownTag(IServerBody one, IServerBody other) =>
        Encoder.ToClient(one).Zip(Encoder.ToClient(other), (a, b) => a == b ? a : (byte)250).ToArray();

    private static X509Certificate2 Certificate()
    {
        var request = new CertificateRequest("CN=game.test", ECDsa.Create(ECCurve.NamedCurves.nistP256), HashAlgorithmName.SHA256);
        return request.CreateSelfSigned(DateTimeOffset.Now.AddDays(-1), DateTimeOffset.Now.AddDays(1));
    }
}
