using System.Reflection;

namespace Mobmind.Conformance;

/// <summary>This lists the facts about the C# library that a program may rely on, one to a line.</summary>
internal static class Api
{
    public static IEnumerable<string> Facts(Assembly library) =>
        library.GetExportedTypes().SelectMany(type => Facts(type).Select(fact => $"{type.Name}: {Short(fact)}"));

    private static string Short(string fact) => System.Text.RegularExpressions.Regex.Replace(fact, @"(\w+\.)+(?=[A-Z])|`\d", "");

    private static IEnumerable<string> Facts(Type type)
    {
        if (type.IsEnum)
        {
            return Enum.GetValues(type).Cast<Enum>().Select(value => $"{value} = {value:D}");
        }
        IEnumerable<string> members = type.GetMembers()
            .Where(member => member.DeclaringType!.Assembly == type.Assembly && member is not MethodInfo { IsSpecialName: true })
            .Select(member => member switch
            {
                PropertyInfo property => $"{property}{(property.GetSetMethod() == null ? "" : " set")}",
                MethodBase method => $"{method} {string.Join(", ", method.GetParameters().Select(Describe))}".TrimEnd(),
                _ => $"{member}",
            });
        return members.Concat(type.GetInterfaces().Append(type.BaseType).OfType<Type>().Select(parent => $"is {parent}")).Append("exists");
    }

    private static string Describe(ParameterInfo parameter) =>
        parameter.HasDefaultValue ? $"{parameter.Name} = {parameter.DefaultValue ?? "null"}" : parameter.Name!;
}
