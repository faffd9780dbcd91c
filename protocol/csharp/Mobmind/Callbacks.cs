using System;
using System.Collections.Generic;
using System.Runtime.ExceptionServices;

namespace Mobmind;

/// <summary>This holds back what a game's handlers throw, so that a batch is never half applied.</summary>
internal sealed class Callbacks
{
    private readonly List<Exception> _thrown = new();

    public void Call(Action? handler) => Guard(handler, 0, 0, static (call, _, _) => call());

    public void Call<T>(Action<T>? handler, T value) => Guard(handler, value, 0, static (call, a, _) => call(a));

    /// <summary>This calls the handler that the event is for, if it is a target event.</summary>
    public void CallTarget(
        Entity mob, IEventBody body, Action<Entity, TargetChanged>? changed, Action<Entity, TargetFound>? found, Action<Entity, TargetLost>? lost)
    {
        Guard(body is TargetChanged ? changed : null, mob, body, static (call, a, b) => call(a, (TargetChanged)b));
        Guard(body is TargetFound ? found : null, mob, body, static (call, a, b) => call(a, (TargetFound)b));
        Guard(body is TargetLost ? lost : null, mob, body, static (call, a, b) => call(a, (TargetLost)b));
    }

    public void ThrowHeldBack()
    {
        if (_thrown.Count > 0)
        {
            Exception error = _thrown.Count == 1 ? _thrown[0] : new AggregateException(_thrown);
            _thrown.Clear();
            ExceptionDispatchInfo.Throw(error);
        }
    }

    private void Guard<THandler, TA, TB>(THandler? handler, TA a, TB b, Action<THandler, TA, TB> call)
        where THandler : Delegate
    {
        try
        {
            if (handler != null)
            {
                call(handler, a, b);
            }
        }
        catch (Exception error)
        {
            _thrown.Add(error);
        }
    }
}
