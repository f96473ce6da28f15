"""A frame or question that is added to the protocol needs a handler."""

from typing import get_args

from tablewarden.service.protocol.frames import Inbound
from tablewarden.service.protocol.questions import Question
from tablewarden.service.websocket.handlers import HANDLERS


def test_every_frame_and_question_has_a_handler():
    schemas = {schema for union in (Inbound, Question) for schema in get_args(get_args(union)[0])}

    assert HANDLERS.keys() == schemas
