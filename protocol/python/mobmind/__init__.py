"""This is an asyncio client for the Mobmind game-AI server. Start with `Client`."""

from . import messages as messages
from . import space as space
from . import subscriptions as subscriptions
from .client import Client as Client
from .entity import Entity as Entity
from .errors import *
from .events import EventStream as EventStream
from .events import WorldEvent as WorldEvent
from .messages import *
from .replica import Replica as Replica
from .signals import Signal as Signal
from .space import Vec3 as Vec3

# `Signal` was released as the class of callbacks, so the event of that name needs another.
SignalEvent = messages.Signal
