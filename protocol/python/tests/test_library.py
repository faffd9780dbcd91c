"""This tests what needs no server. The transcripts in tests/conformance cover the rest."""

import random
import unittest

from mobmind import Client, Vec3, _codec, space
from mobmind import messages as m

CORNER = m.MoveTarget(points=[Vec3(0, 0, 2), Vec3(4, 0, 2)], speed=2)


class Options(unittest.TestCase):
    def test_a_bad_address_is_refused_at_once(self):
        for address in ("", "a:b", "a:0", "a:70000", "tcp://a", "a/b", "u@a", "::1", []):
            with self.subTest(address), self.assertRaises(ValueError):
                Client(address)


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
        for body in (zeros, m.SetPlayer(1), m.Walk(speed=0), m.SetUntargetable(value=False)):
            command = m.Command(1, body)
            self.assertEqual(_codec.decode(m.Command, _codec.encode(command)[4:]), command)

    def test_a_bad_value_is_refused_by_the_name_of_its_field(self):
        for body, field in ((m.Walk(1, (1, 2)), "Walk.to"), (m.Say("no command"), "Command.body")):
            with self.assertRaisesRegex(_codec.CodecError, field):
                _codec.encode(m.Command(1, body))

    def test_a_damaged_frame_raises_only_a_codec_error(self):
        entered = m.Entered("ghoul", effects=["a", "b"], motion=CORNER)
        events = [m.Event(1, m.Subject.MOB, body) for body in (entered, m.Say("é"))]
        frame = _codec.encode(m.ServerMessage(m.Batch(1, events)))[4:]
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
