using System;
using System.Globalization;
using System.Text.RegularExpressions;

namespace Mobmind;

internal sealed class Address
{
    private const int DefaultPort = 7777;

    private static readonly Regex Shape = new(@"^(\[(?<host>[^\]]+)\]|(?<host>[^:\[\]]+))(:(?<port>[0-9]{1,5}))?\z");

    private Address(string host, int port)
    {
        Host = host;
        Port = port;
    }

    public string Host { get; }

    public int Port { get; }

    public static Address Parse(string text) =>
        TryParse(text) ?? throw new ArgumentException($"\"{text}\" is not an address such as host, host:7777 or [::1]:7777");

    public static Address? TryParse(string text)
    {
        GroupCollection parts = Shape.Match(text).Groups;
        string host = parts["host"].Value;
        int port = parts["port"].Success ? int.Parse(parts["port"].Value, CultureInfo.InvariantCulture) : DefaultPort;
        bool isValid = Uri.CheckHostName(host) != UriHostNameType.Unknown && port is > 0 and <= ushort.MaxValue;
        return isValid ? new Address(host, port) : null;
    }

    public override string ToString() => Host.Contains(':') ? $"[{Host}]:{Port}" : $"{Host}:{Port}";
}
