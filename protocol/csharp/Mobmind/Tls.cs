using System;
using System.IO;
using System.Linq;
using System.Net.Security;
using System.Security.Authentication;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;

namespace Mobmind;

internal static class Tls
{
    private const string ServerAuthentication = "1.3.6.1.5.5.7.3.1";

    public static SslStream Secure(Stream plain, Address address, ClientOptions options)
    {
        SslPolicyErrors distrust = SslPolicyErrors.None;
        var stream = new SslStream(plain, false, (_, certificate, chain, errors) =>
        {
            distrust = errors;
            if (options.TrustedRoot is { } root && certificate != null && chain != null)
            {
                distrust &= ~SslPolicyErrors.RemoteCertificateChainErrors;
                distrust |= LeadsTo(root, certificate, chain) ? 0 : SslPolicyErrors.RemoteCertificateChainErrors;
            }
            return distrust == SslPolicyErrors.None;
        });
        try
        {
            stream.AuthenticateAsClient(options.ServerName ?? address.Host);
            return stream;
        }
        catch (Exception error) when (error is AuthenticationException or IOException)
        {
            stream.Dispose();
            bool isTrusted = distrust == SslPolicyErrors.None;
            string message = isTrusted ? $"TLS failed: {error.Message}" : $"the certificate is not trusted: {distrust}";
            throw new ConnectionException(ConnectionFailure.Tls, address.ToString(), message, isTrusted, error);
        }
    }

    // .NET Standard has no custom trust store, so the chain is built and its end compared.
    private static bool LeadsTo(X509Certificate2 root, X509Certificate certificate, X509Chain sent)
    {
        using var leaf = new X509Certificate2(certificate);
        using var chain = new X509Chain();
        chain.ChainPolicy.RevocationMode = X509RevocationMode.NoCheck;
        chain.ChainPolicy.ApplicationPolicy.Add(new Oid(ServerAuthentication));
        chain.ChainPolicy.ExtraStore.Add(root);
        foreach (X509ChainElement element in sent.ChainElements)
        {
            chain.ChainPolicy.ExtraStore.Add(element.Certificate);
        }
        chain.Build(leaf);
        return chain.ChainElements.Count > 0
            && chain.ChainStatus.All(status => (status.Status & ~X509ChainStatusFlags.UntrustedRoot) == 0)
            && chain.ChainElements[^1].Certificate.RawData.SequenceEqual(root.RawData);
    }
}
