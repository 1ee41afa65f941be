"""The program's side of the protocol: reads calls, and writes results, errors and questions."""

import os
import traceback

import numpy as np

from .calls import Calls
from .oracle import Oracle
from .subject import Hinted, InputError, describe
from .wire import CAPABILITIES, PROTOCOL, Frames

FRAMES_SHOWN = 5
_CLIENT = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
_OURS = (os.path.join(_CLIENT, "ratecheck", ""), os.path.join(_CLIENT, "serve.py"), "<frozen importlib")


class Stopped(BaseException):
    """Unwinds the subject's own loop when ratecheck has seen enough. `except Exception` does not catch it."""


def explain(error):
    """The exception, and then the end of its traceback without the client's frames."""
    if isinstance(error, InputError):
        return f"{error}."
    if isinstance(error, Hinted):
        return f"{error}\n{explain(error.__cause__)}"
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith(_OURS)]
    summary = "".join(traceback.format_exception_only(type(error), error)).strip()[:2000]
    if not frames:
        return summary
    return f"{summary}\nThe traceback ends:\n{''.join(traceback.format_list(frames[-FRAMES_SHOWN:])).rstrip()}"


class Server:
    """`load` gives the subjects. It is called on "hello", so that a failure to load is an answer too."""

    def __init__(self, load, reader, writer):
        self._load, self._frames = load, Frames(reader, writer)
        self._calls = None

    def serve(self):
        """Returns when ratecheck has finished."""
        # Checks feed in huge and zero gradients on purpose, and judge the results themselves.
        with np.errstate(all="ignore"):
            self._answer_calls()

    def _answer_calls(self):
        """Gives the first message that is not a call. A problem of the user's own is called in mid-question."""
        while message := self._frames.receive():
            if "call" not in message:
                return message
            self._frames.send(self._reply_to(message))
        return {"stop": True}

    def _reply_to(self, request):
        try:
            call = self._hello if request["call"] == "hello" else getattr(self._calls, request["call"])
            return {"result": call(request) or {}}
        except Stopped:
            return {"error": "stopped"}
        except (Exception, SystemExit) as error:
            lacks = Oracle.lacked_by(error)
            return {"error": explain(error), **({"lacks": lacks} if lacks else {})}

    def _hello(self, request):
        if not set(CAPABILITIES) <= set(request.get("capabilities", ())):
            raise InputError("the ratecheck command is older than this Python client. Update the npm package")
        served = []
        descriptions = [describe(subject, served) for subject in self._load()]
        self._calls = Calls(served, self._ask, explain)
        return {"protocol": PROTOCOL, "capabilities": CAPABILITIES, "subjects": descriptions}

    def _ask(self, question):
        self._frames.send(question)
        answer = self._answer_calls()
        if "result" not in answer:
            raise Stopped
        return answer["result"]
