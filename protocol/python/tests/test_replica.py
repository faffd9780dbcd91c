import random
import unittest

from fake_server import BIG, frame_of, of_mob
from mobmind import Replica, Vec3, _codec, space
from mobmind import messages as m

CORNER = m.MoveTarget(points=[Vec3(0, 0, 2), Vec3(4, 0, 2)], speed=2)


class Rules(unittest.TestCase):
    def setUp(self):
        self.replica = Replica(tick_rate=10)
        self.apply(0, m.Spawned(turn_rate=90, sight_radius=3, sight_angle=120))
        self.mob = self.replica.entities[BIG]

    def apply(self, tick, *bodies):
        for body in bodies:
            self.replica.apply(tick, of_mob(body))

    def test_a_mob_follows_its_corners_and_stays_at_the_last(self):
        self.apply(100, CORNER)
        places = [self.mob.position_at(tick) for tick in (0, 102.5, 115, 999)]
        self.assertEqual(places, [(0, 0, 0), (0, 0, 0.5), (1, 0, 2), (4, 0, 2)])
        self.assertEqual([self.mob.yaw_at(tick) for tick in (110, 115, 999)], [0, 45, 90])

    def test_arriving_keeps_the_yaw_reached(self):
        self.apply(100, CORNER)
        self.apply(115, m.Arrived(Vec3(1, 0, 2)))
        self.assertEqual((self.mob.position_at(999), self.mob.yaw_at(999)), ((1, 0, 2), 45))

    def test_a_turn_takes_the_shorter_way_and_goes_on_while_strafing(self):
        self.apply(0, m.Turned(10, 280), m.MoveTarget(points=CORNER.points, yaw=10, strafing=True))
        self.assertEqual([self.mob.yaw_at(tick) for tick in (5, 99)], [325, 280])

    def test_a_half_turn_goes_toward_greater_yaws(self):
        self.apply(0, m.Turned(180, 0))
        self.assertEqual(self.mob.yaw_at(10), 270)

    def test_only_a_report_moves_a_mob_whose_path_is_advice(self):
        self.apply(0, m.MoveTarget(points=CORNER.points, speed=2, advisory=True))
        self.apply(1, m.Placed(Vec3(7, 0, 7), 30))
        self.assertIsNotNone(self.mob.motion)
        self.apply(2, m.Arrived(Vec3(4, 0, 2)))
        self.assertEqual((self.mob.position_at(50), self.mob.yaw_at(50)), ((7, 0, 7), 30))

    def test_a_mobs_callbacks_see_its_new_target(self):
        seen = []
        for signal in (
            self.mob.on_target_changed,
            self.mob.on_target_found,
            self.mob.on_target_lost,
        ):
            signal(lambda mob, event: seen.append((type(event), mob.target)))
        self.apply(1, m.TargetChanged(5), m.TargetFound(5), m.TargetLost(5))
        self.assertEqual(seen, [(m.TargetChanged, 5), (m.TargetFound, 5), (m.TargetLost, 0)])

    def test_leaving_is_not_a_lost_target(self):
        seen = []
        self.replica.on_target_lost(lambda mob, event: seen.append("lost"))
        self.replica.on_removed(lambda mob: seen.append(mob.id))
        self.apply(1, m.TargetFound(5), m.Left(), m.TargetLost(5))
        self.assertEqual((seen, self.replica.entities), ([BIG], {}))

    def test_a_renewed_effect_keeps_its_place(self):
        self.apply(1, *(m.Effect(name, value=True) for name in "abca"), m.Effect("b"))
        self.assertEqual(self.mob.effects, ("a", "c"))

    def test_a_player_dies_and_lives_again(self):
        for body in (m.PlayerJoined(health=9), m.PlayerDied(), m.ProfileChanged(radius=5)):
            self.replica.apply(1, m.Event(2, m.Subject.PLAYER, body))
        (player,) = self.replica.players()
        self.assertEqual((player.state, player.health, player.radius), (m.MobState.DEAD, 0, 0))
        self.replica.apply(2, m.Event(2, m.Subject.PLAYER, m.Revived(4)))
        self.assertEqual((player.state, player.health), (m.MobState.IDLE, 4))

    def test_each_kind_of_fixture_has_its_own_ids(self):
        gone = m.FixtureLeft(m.FixtureKind.LAMP, 1)
        for body in (m.Door(1), m.Lamp(1), m.Thing(1, present=True), gone, m.Thing(1)):
            self.replica.apply(1, m.Event(body=body))
        fixtures = (self.replica.doors, self.replica.lamps, self.replica.things)
        self.assertEqual(fixtures, ({1: m.Door(1)}, {}, {}))


class Axes(unittest.TestCase):
    def test_engines_get_their_own_axes(self):
        at = Vec3(1, 2, 3)
        self.assertEqual((space.to_unity(at), space.to_unreal(at)), ((-1, 2, 3), (100, 300, 200)))
        self.assertEqual(space.from_unreal(space.to_unreal(at)), at)
        self.assertEqual((space.yaw_to_unity(90), space.yaw_to_unreal(120)), (270, 330))
        self.assertEqual(space.wrap_yaw(-1e-20), 0)


class Codec(unittest.TestCase):
    def test_zero_is_not_absent(self):
        zeros = m.SetPlayer(2**64 - 1, Vec3(), yaw=0, stance=m.Stance.STANDING, light=0)
        for body in (zeros, m.SetPlayer(BIG), m.Walk(speed=0), m.SetUntargetable(value=False)):
            command = m.Command(1, body)
            self.assertEqual(_codec.decode(m.Command, _codec.encode(command)[4:]), command)

    def test_a_damaged_frame_raises_only_a_codec_error(self):
        entered = m.Entered("ghoul", effects=["a", "b"], motion=CORNER)
        frame = frame_of(m.Batch(1, [of_mob(entered), of_mob(m.Say("é"))]))[4:]
        chance = random.Random(1)
        refused = 0
        for _ in range(1000):
            damaged = bytearray(frame)
            damaged[chance.randrange(len(frame))] = chance.randrange(256)
            try:
                _codec.decode(m.ServerMessage, bytes(damaged))
            except _codec.CodecError:
                refused += 1
        self.assertGreater(refused, 100)
