using System;
using System.Collections.Generic;
using System.Threading;

namespace Mobmind;

/// <summary>This is a queue between two threads, whose writer waits while it holds too many bytes.</summary>
internal sealed class Mailbox<T>(long capacityBytes)
    where T : class
{
    private readonly Queue<(T Item, int Bytes)> _items = new();
    private long _bytes;
    private bool _isClosed;

    public bool IsClosed
    {
        get
        {
            lock (_items)
            {
                return _isClosed;
            }
        }
    }

    public void Put(T item, int bytes)
    {
        lock (_items)
        {
            while (_bytes > capacityBytes && !_isClosed)
            {
                Monitor.Wait(_items);
            }
            if (!_isClosed)
            {
                _items.Enqueue((item, bytes));
                _bytes += bytes;
                Monitor.PulseAll(_items);
            }
        }
    }

    /// <summary>This takes nothing more but a last item, for which there is always room.</summary>
    public void Close(T? last = null)
    {
        lock (_items)
        {
            if (!_isClosed && last != null)
            {
                _items.Enqueue((last, 0));
            }
            _isClosed = true;
            Monitor.PulseAll(_items);
        }
    }

    /// <summary>This waits for an item, and says how many there are.</summary>
    public int Wait(TimeSpan timeout)
    {
        lock (_items)
        {
            if (_items.Count == 0 && !_isClosed && timeout != TimeSpan.Zero)
            {
                Monitor.Wait(_items, timeout);
            }
            return _items.Count;
        }
    }

    public T Take()
    {
        lock (_items)
        {
            (T item, int bytes) = _items.Dequeue();
            _bytes -= bytes;
            Monitor.PulseAll(_items);
            return item;
        }
    }
}
