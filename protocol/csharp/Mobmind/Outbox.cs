using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;

namespace Mobmind;

/// <summary>
/// These are commands and requests, from the call until the answer. A command is applied at most once.
/// </summary>
internal sealed class Outbox(int maxPending)
{
    private const int CommandsPerFrame = 1024;
    private const int MostUndurable = 65_536;

    private readonly Queue<Pending> _waiting = new();
    private readonly SortedDictionary<ulong, Pending> _commands = new();
    // These were applied by a server with a journal, but are not yet safe from a crash.
    private readonly SortedDictionary<ulong, Pending> _undurable = new();
    private readonly SortedDictionary<ulong, Pending> _requests = new();
    // An awaiting caller runs inside the completion of its task, and may call back in here.
    private readonly Queue<(Pending Pending, object? Outcome)> _answered = new();
    private ulong _lastSequence;
    private ulong _lastRequest;
    private Welcome _welcome = new();
    private Action<byte[]>? _write;
    private UnansweredException? _stop;

    public int Count => _waiting.Count + _commands.Count + _requests.Count;

    public Task<CommandResult> Send(ICommandBody body)
    {
        Commands copy = Encoder.Copy(new Commands { Items = new[] { new Command { Body = body } } });
        return Add<CommandResult>(copy.Items[0]);
    }

    public Task<TAnswer> Ask<TAnswer>(IRequestBody body, string world = "") =>
        Add<TAnswer>(new Request { Body = body, World = world });

    /// <summary>This sends again what the last connection left without a result.</summary>
    public void Connect(Welcome welcome, Action<byte[]> write)
    {
        if (welcome.World?.Epoch != _welcome.World?.Epoch || !welcome.HostKnown)
        {
            foreach (var (sequence, command) in _undurable.Where(pair => pair.Key > welcome.LastSequence))
            {
                _commands[sequence] = command;
            }
            _undurable.Clear();
        }
        (_welcome, _write) = (welcome, write);
        _lastSequence = Math.Max(_lastSequence, welcome.LastSequence);
        List<Pending> again = TakeAll(_commands);
        if (welcome.HostKnown)
        {
            WriteCommands(again);
        }
        else
        {
            Fail(again, new UnansweredException("the world no longer knows this host"));
        }
    }

    public void Disconnect(Exception? cause)
    {
        _write = null;
        Fail(TakeAll(_requests), new UnansweredException("the connection ended before the reply", cause));
    }

    /// <summary>No connection will follow.</summary>
    public void Stop(Exception? cause)
    {
        Disconnect(cause);
        _stop = new UnansweredException("the client has stopped", cause);
        Fail(TakeAll(_commands).Concat(_waiting), _stop);
        _waiting.Clear();
    }

    public void Flush()
    {
        while (_write != null && _waiting.Count > 0)
        {
            var commands = new List<Pending>();
            while (_waiting.TryPeek(out Pending next) && next.Message is Command command)
            {
                command.Sequence = ++_lastSequence;
                commands.Add(_waiting.Dequeue());
            }
            WriteCommands(commands);
            if (_waiting.TryDequeue(out Pending request))
            {
                WriteRequest(request);
            }
        }
    }

    public void Take(Results results)
    {
        foreach (CommandResult result in results.Items)
        {
            if (!_commands.Remove(result.Sequence, out Pending command))
            {
                continue;
            }
            _answered.Enqueue((command, result.Refusal switch
            {
                Refusal.None => result,
                Refusal.Forgotten => new UnansweredException(result.Message),
                _ => new RefusedException(result.Refusal, result.Message),
            }));
            if (_welcome.Journalled && result.Refusal == Refusal.None)
            {
                _undurable[result.Sequence] = command;
            }
        }
        int excess = _undurable.Count - MostUndurable;
        foreach (ulong sequence in _undurable.Keys.TakeWhile((key, i) => key <= results.Durable || i < excess).ToArray())
        {
            _undurable.Remove(sequence);
        }
    }

    public void Take(Reply reply)
    {
        if (_requests.Remove(reply.Id, out Pending request))
        {
            bool isRefused = reply.Refusal != Refusal.None;
            _answered.Enqueue((request, isRefused ? new RefusedException(reply.Refusal, reply.Message) : reply.Body));
        }
    }

    /// <summary>This completes the tasks whose answers have come.</summary>
    public void Settle()
    {
        while (_answered.TryDequeue(out var answer))
        {
            answer.Pending.Complete(answer.Outcome);
        }
    }

    private static List<Pending> TakeAll(SortedDictionary<ulong, Pending> sent)
    {
        List<Pending> all = sent.Values.ToList();
        sent.Clear();
        return all;
    }

    private static void Complete<T>(TaskCompletionSource<T> task, object? outcome)
    {
        _ = outcome switch
        {
            Exception error => task.TrySetException(error),
            T answer => task.TrySetResult(answer),
            // A request that wants no answer asks for an object.
            null when typeof(T) == typeof(object) => task.TrySetResult(default!),
            _ => task.TrySetException(new UnansweredException("the reply is of the wrong kind")),
        };
    }

    private Task<T> Add<T>(object message)
    {
        if (_stop != null)
        {
            return Task.FromException<T>(_stop);
        }
        if (Count >= maxPending)
        {
            string why = $"MaxPending ({maxPending}) commands and requests await an answer";
            return Task.FromException<T>(new RefusedException(Refusal.Busy, why));
        }
        var task = new TaskCompletionSource<T>();
        _waiting.Enqueue(new Pending(message, outcome => Complete(task, outcome)));
        return task.Task;
    }

    private void Fail(IEnumerable<Pending> all, Exception error)
    {
        foreach (Pending pending in all)
        {
            _answered.Enqueue((pending, error));
        }
    }

    /// <summary>This halves what does not fit in a frame, until the command at fault is refused alone.</summary>
    private void WriteCommands(List<Pending> commands)
    {
        if (commands.Count == 0)
        {
            return;
        }
        Command[] items = commands.Select(pending => (Command)pending.Message).ToArray();
        if (items.Length <= CommandsPerFrame && TryWrite(new Commands { Items = items }))
        {
            commands.ForEach(pending => _commands[((Command)pending.Message).Sequence] = pending);
        }
        else if (items.Length == 1)
        {
            RefuseAsTooLarge(commands[0]);
        }
        else
        {
            int half = commands.Count / 2;
            WriteCommands(commands.GetRange(0, half));
            WriteCommands(commands.GetRange(half, commands.Count - half));
        }
    }

    private void WriteRequest(Pending pending)
    {
        var request = (Request)pending.Message;
        request.Id = ++_lastRequest;
        if (TryWrite(request))
        {
            _requests[request.Id] = pending;
        }
        else
        {
            RefuseAsTooLarge(pending);
        }
    }

    private void RefuseAsTooLarge(Pending pending)
    {
        string why = $"it does not fit in a frame of {_welcome.MaxFrameBytes} bytes";
        _answered.Enqueue((pending, new RefusedException(Refusal.Limit, why)));
    }

    private bool TryWrite(IClientBody body)
    {
        byte[] frame = Encoder.ToServer(body);
        bool fits = frame.Length - Encoder.PrefixBytes <= _welcome.MaxFrameBytes;
        if (fits)
        {
            _write!(frame);
        }
        return fits;
    }

    private sealed class Pending(object message, Action<object?> complete)
    {
        /// <summary>This is a Command or a Request.</summary>
        public object Message { get; } = message;

        public Action<object?> Complete { get; } = complete;
    }
}
