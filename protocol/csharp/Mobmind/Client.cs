using System;
using System.Threading;
using System.Threading.Tasks;

namespace Mobmind;

/// <summary>
/// This is a connection to one world, which follows redirects, and reconnects and resumes by itself. Call <see
/// cref="Poll()"/> once a frame. Use a client from one thread at a time.
/// </summary>
public sealed class Client : Session, IDisposable
{
    private static readonly TimeSpan GoodbyePatience = TimeSpan.FromSeconds(1);
    private static readonly TimeSpan WaitSlice = TimeSpan.FromMilliseconds(10);

    private readonly Dialler _dialler;
    private TaskCompletionSource<bool>? _firstSync;
    private Link? _link;
    private bool _isPolling;

    /// <summary>This is an observer of all of the server's first world.</summary>
    public Client(string server)
        : this(new ClientOptions { Servers = new[] { server } })
    {
    }

    public Client(ClientOptions options)
        : base(options) => _dialler = new Dialler(Options);

    /// <summary>This comes after every failed attempt and every lost connection. See <see cref="IsStopped"/>.</summary>
    public event Action<ConnectionException>? ConnectionFailed;

    /// <summary>
    /// This is true when it is disposed, or stopped by <see cref="Error"/>. It will not connect again.
    /// </summary>
    public bool IsStopped { get; private set; }

    public ConnectionException? Error { get; private set; }

    /// <summary>
    /// This starts to connect. The task completes during the poll in which the replica becomes whole, or fails with a
    /// <see cref="ConnectionException"/>.
    /// </summary>
    public Task ConnectAsync()
    {
        if (_firstSync != null || IsStopped)
        {
            throw new InvalidOperationException("a client connects only once: make another");
        }
        _firstSync = new TaskCompletionSource<bool>();
        _dialler.Start();
        Dial();
        return _firstSync.Task;
    }

    /// <summary>
    /// This sends what is queued, applies what has come, raises events and completes tasks, all on the caller's thread
    /// and without blocking. What a handler throws comes out of here once its whole batch is applied.
    /// </summary>
    public void Poll() => Poll(TimeSpan.Zero);

    /// <summary>This is like <see cref="Poll()"/>, but waits up to this long for something to come.</summary>
    public void Poll(TimeSpan wait)
    {
        if (_isPolling)
        {
            throw new InvalidOperationException("a handler cannot poll or wait: await the task instead");
        }
        _isPolling = true;
        try
        {
            Dial();
            Outbox.Flush();
            Outbox.Settle();
            Receive(wait);
            Outbox.Flush();
        }
        finally
        {
            _isPolling = false;
        }
    }

    /// <summary>This sends what is queued now, and not in the next poll.</summary>
    public void Flush() => Outbox.Flush();

    /// <summary>
    /// This polls until a task completes, for programs without a frame loop. Throws the task's exception, or the error
    /// that stops the client.
    /// </summary>
    public void Wait(Task task)
    {
        PollUntil(() => task.IsCompleted);
        task.GetAwaiter().GetResult();
    }

    /// <inheritdoc cref="Wait(Task)"/>
    public T Wait<T>(Task<T> task)
    {
        Wait((Task)task);
        return task.Result;
    }

    /// <summary>This polls until the condition holds, or throws the error that stops the client.</summary>
    public void PollUntil(Func<bool> condition)
    {
        while (!condition())
        {
            if (IsStopped || _firstSync == null)
            {
                throw Error ?? (Exception)new InvalidOperationException("the client is not running");
            }
            Poll(WaitSlice);
        }
    }

    /// <summary>
    /// This sends what is queued and says goodbye, which takes at most a second. What has no answer yet is unanswered.
    /// </summary>
    public void Dispose()
    {
        if (IsConnected)
        {
            Outbox.Flush();
            _link!.SayGoodbye(GoodbyePatience);
        }
        HangUp(null);
        Stop(null);
        Settle();
    }

    private void Dial()
    {
        if (_link == null && _firstSync != null && !IsStopped && _dialler.UntilNext <= TimeSpan.Zero)
        {
            _link = new Link(_dialler.Next, Options, NextHello());
        }
    }

    private void Receive(TimeSpan wait)
    {
        if (_link is not { } link)
        {
            if (wait > TimeSpan.Zero)
            {
                Thread.Sleep(wait < WaitSlice ? wait : WaitSlice);
            }
            return;
        }
        // It takes only what has come so far, or a fast server could hold up a frame for ever.
        for (int count = link.Inbox.Wait(wait); count > 0 && link == _link; count--)
        {
            Handle(link, link.Inbox.Take());
            Settle();
            Callbacks.ThrowHeldBack();
        }
    }

    private void Handle(Link link, object received)
    {
        if (received is ConnectionException end)
        {
            Fail(end);
            return;
        }
        try
        {
            bool wasConnected = IsConnected;
            Take(link, (IServerBody)received);
            if (!wasConnected)
            {
                _dialler.Connected();
            }
        }
        catch (ConnectionException error)
        {
            Fail(error);
        }
    }

    private void Fail(ConnectionException cause)
    {
        HangUp(cause);
        (ConnectionException? error, bool goesOn) = _dialler.Failed(cause);
        if (!goesOn)
        {
            Stop(error);
        }
        if (error != null)
        {
            Callbacks.Call(ConnectionFailed, error);
        }
        Dial();
    }

    private void HangUp(ConnectionException? cause)
    {
        _link?.Dispose();
        _link = null;
        End(cause);
    }

    private void Stop(ConnectionException? error)
    {
        if (!IsStopped)
        {
            (IsStopped, Error) = (true, error);
            Outbox.Stop(error);
        }
    }

    private void Settle()
    {
        Outbox.Settle();
        if (_firstSync is not { Task.IsCompleted: false })
        {
            return;
        }
        if (IsSynced)
        {
            _firstSync.SetResult(true);
        }
        else if (IsStopped)
        {
            _firstSync.SetException(Error ?? (Exception)new UnansweredException("the client has been disposed"));
        }
    }
}
