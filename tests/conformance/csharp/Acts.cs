using System.Numerics;

namespace Mobmind.Conformance;

internal static class Acts
{
    public const ulong Hero = Big + 1, Wolf = (1UL << 63) + 5, Guard = 1;

    private const ulong Big = 1UL << 53, Dummy = Big + 3, Door = Big + 7, Lamp = Big + 9, Thing = Big + 11;
    private const ulong Friend = ulong.MaxValue, Patrol = 2, Puppet = 3, Seeker = 4, Victim = 5, Turncoat = 6, Spare = 7;
    private const ulong Warden = 20, Pet = 21;

    public static Vector3 At(double x, double z) => new((float)x, 0, (float)z);

    public static ICommandBody[] Named(string act) => act switch
    {
        "arrive" => Arrive(),
        "fight" => Fight(),
        "zeros" => Zeros(),
        "encounter" => Encounter(),
        "interrupt" =>
        [
            new UseSkill { Source = Hero, Skill = "fire", At = At(20.5, 4) },
            new ApplyEffect { Target = Hero, Effect = "daze", Duration = 1 },
        ],
        "leave" => [new Remove { Id = Hero }],
        _ => [],
    };

    private static Route Beat() => new()
    {
        Stops = [new() { At = At(14.5, 2.5), Wait = 0.5f }, new() { At = At(20.5, 2.5) }],
        Mode = RouteMode.BackAndForth,
    };

    private static ICommandBody[] Arrive() =>
    [
        new SetPlayer { Id = Hero, At = At(6.5, 5.5), Yaw = 270, Light = 1, Health = 500, Armour = 25, ViewRadius = 20 },
        new SetPlayers
        {
            Players = [new() { Id = Friend, At = At(2.5, 9.5), Yaw = 90, Velocity = At(1, 0), Stance = Stance.Crouching, Health = 50 }],
        },
        new Spawn { Id = Wolf, Archetype = "ghoul", At = At(14.5, 2.5), Yaw = 45, Route = Beat(), Health = 80 },
        new Spawn { Archetype = "ghoul", At = At(30.5, 9.5), Leader = Patrol },
        new SetDoor { Id = Door, Open = true },
        new SetLamp { Id = Lamp, On = true, At = new Vector3(44, 2, 5), Radius = 6, Intensity = 2 },
        new SetThing { Id = Thing, Tag = "caché", At = At(9.5, 9.5) },
        new SetThing { Id = 2, Tag = "heal", At = At(28.5, 1.5), Effect = "chill" },
        new SetObstacle { Id = 1, Min = At(44, 6), Max = new Vector3(45, 2, 7), Yaw = 30 },
        new SetObstacle { Id = 2, Min = At(46, 6), Max = new Vector3(47, 2, 7) },
        new SetDoor { Id = 2, Open = false, Min = At(42, 4), Max = new Vector3(43, 3, 5) },
        new SetRegion { Name = "town", Min = At(42, 1), Max = new Vector3(47, 3, 4), Safe = true, Cost = 2 },
        new SetUntargetable { Id = Friend },
        new Damage { Target = 999, Source = Hero, Amount = 1 },
    ];

    private static ICommandBody[] Fight() =>
    [
        new Damage { Target = Dummy, Source = Hero, Amount = 30 },
        new Heal { Target = Dummy, Source = Hero, Amount = 5 },
        new ApplyEffect { Target = Dummy, Source = Hero, Effect = "chill", Duration = 60 },
        new ApplyEffect { Target = Wolf, Effect = "chill", Duration = 60 },
        new UseSkill { Source = Hero, Skill = "bolt", Target = Guard },
        new Taunt { Mob = Patrol, Source = Hero, Duration = 1 },
        new MakeNoise { At = At(20.5, 5.5), Loudness = 2, Source = Hero },
        new Speak { Mob = Guard, Source = Hero },
        new Kill { Target = Victim, Source = Hero },
        new Walk { Id = Hero, To = At(9.5, 7.5), Speed = 2 },
        new Spawn { Archetype = "post", At = At(8.5, 1.5) },
        new SetRate { Mob = Wolf, Interval = 0.5f },
        new Recalculate { Mob = Guard },
        new OrderSeek { Mob = Seeker, Tag = "heal" },
        new Knockback { Mob = Wolf, Direction = At(0, 1), Distance = 2 },
    ];

    private static ICommandBody[] Encounter() =>
    [
        new SetPlayer { Id = Hero, At = At(20.5, 9.5), MaxHealth = 500 },
        new Spawn { Id = Warden, Archetype = "warden", At = At(20.5, 2.5), Multiply = new() { Health = 2 }, Label = "boss" },
        new Spawn { Id = Pet, Archetype = "post", At = At(22.5, 9.5), Owner = Hero, VisibleTo = [Hero] },
        new SetStats { Mob = Warden, Multiply = new() { Health = 3 } },
        new SetMode { Mob = Warden, Mode = "furious" },
        new Cast { Mob = Warden, Skill = "fire", Target = Hero },
        new UseSkill { Source = Hero, Skill = "dart", At = At(40, 9.5) },
        new SayText { Mob = Warden, Text = "burn", Target = Hero },
        new SendSignal { Signal = "gong" },
        new Count { Counter = "waves", Set = 0 },
        new SetSpawner { Name = "wave", Count = 2, Weights = [new() { Archetype = "post", Weight = 2 }], At = At(5, 8) },
        new SetLight { Ambient = 0.25f },
        new Taunt { Mob = Guard, Source = Hero, Duration = 1 },
        new ChangeThreat { Mob = Guard, Target = Hero, Add = 5 },
        new CallPack { Mob = Guard, Radius = 1 },
        new Dash { Mob = Seeker, To = At(44.5, 8.5), Speed = 6 },
        new Flee { Mob = Turncoat, Duration = 2 },
        new Reset { Mob = Patrol },
    ];

    private static ICommandBody[] Zeros() =>
    [
        new Damage { Target = Dummy, Source = 0, Amount = 7 },
        new SetUntargetable { Id = Friend, Value = false },
        new SetPlayer { Id = Friend, At = At(0, 0), Yaw = 0, Stance = Stance.Standing },
        new SetHealth { Target = Friend, Health = 0, MaxHealth = 75 },
        new SetLamp { Id = Lamp, On = false, Intensity = 0 },
        new SetDoor { Id = Door, Open = false },
        new ApplyEffect { Target = Dummy, Effect = "chill", Duration = 0 },
        new Revive { Target = Victim, Health = 10 },
        new SetFaction { Id = Turncoat, Faction = "neutral" },
        new Teleport { Mob = Turncoat, To = At(45.5, 9.5), Yaw = 0, Home = true },
        new RemoveThing { Id = 2 },
        new SetObstacle { Id = 1, Min = At(44, 6), Max = new Vector3(45, 2, 7), BlocksSight = false },
        new RemoveObstacle { Id = 2 },
        new RemoveDoor { Id = 2 },
        new SetRegion { Name = "town", Safe = false },
        new OrderMove { Mob = Wolf, To = At(40.5, 1.5), Speed = 1 },
        new OrderFollow { Mob = Patrol, Leader = Wolf },
        new OrderAttack { Mob = Guard, Target = Hero },
        new Release { Mob = Seeker },
        new Report { Mobs = [new() { Mob = Puppet, At = At(18.5, 8.5), Yaw = 0 }] },
        new Remove { Id = Spare },
    ];
}
