// This runs every public static method of the classes named ...Tests. The project restores no packages, so it has no
// test framework.

using System.Reflection;

MethodInfo[] tests = Assembly.GetExecutingAssembly().GetTypes()
    .Where(type => type.Name.EndsWith("Tests", StringComparison.Ordinal))
    .SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Static))
    .ToArray();
int failed = 0;
foreach (MethodInfo test in tests)
{
    try
    {
        test.Invoke(null, null);
    }
    catch (TargetInvocationException error)
    {
        failed++;
        Console.Error.WriteLine($"FAILED {test.DeclaringType!.Name}.{test.Name}: {error.InnerException}");
    }
}
Console.WriteLine($"{tests.Length - failed} of {tests.Length} C# tests passed");
return failed == 0 && tests.Length > 0 ? 0 : 1;
