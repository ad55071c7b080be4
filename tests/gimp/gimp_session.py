# SPDX-License-Identifier: GPL-3.0-or-later
"""One running GIMP, driven from outside.

An attribute of a Session calls that function of gimp_inside.py. GIMP's objects come back
as proxies, whose methods run in GIMP too.
"""

import functools
import os
import pickle
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

TIMEOUT = 300


class GimpError(Exception):
    pass


class Proxy:
    def __init__(self, session, handle):
        self.session, self.handle = session, handle

    def __getattr__(self, method):
        return functools.partial(self.session.call_method, self, method)

    def __eq__(self, other):
        return isinstance(other, Proxy) and self.handle == other.handle


class Session:
    def __init__(self, command=("gimp-console",), **environment):
        self.folder = tempfile.TemporaryDirectory()
        self.log = Path(self.folder.name, "log")
        address = f"{self.folder.name}/socket"
        script = (
            f"import sys; sys.path.insert(0, {str(Path(__file__).parent)!r}); "
            f"import gimp_inside; gimp_inside.serve({address!r})"
        )
        batch = ["--batch-interpreter=python-fu-eval", "--batch", script, "--quit"]
        with socket.socket(socket.AF_UNIX) as listener, self.log.open("a") as log:
            listener.bind(address)
            listener.listen()
            listener.settimeout(TIMEOUT)
            self.process = subprocess.Popen(
                [*command, "--no-fonts", *batch],
                env=os.environ | environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
            try:
                connection, _ = listener.accept()
            except TimeoutError:
                self.stop(patience=0)
                raise
        connection.settimeout(TIMEOUT)
        self.stream = connection.makefile("rwb")
        connection.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stream.close()  # which ends the batch script, and so GIMP
        self.stop(patience=20)

    def stop(self, patience):
        try:
            self.process.wait(patience)
        except subprocess.TimeoutExpired:
            os.killpg(self.process.pid, signal.SIGKILL)  # GIMP can hang in its handler for SIGTERM
            self.process.wait()
        sys.stderr.write(self.log.read_text(errors="replace"))
        self.folder.cleanup()

    def send(self, function, /, *arguments, **keywords):
        pickler = pickle.Pickler(self.stream)
        pickler.persistent_id = lambda value: value.handle if isinstance(value, Proxy) else None
        pickler.dump((function, arguments, keywords))
        self.stream.flush()

    def receive(self):
        unpickler = pickle.Unpickler(self.stream)
        unpickler.persistent_load = functools.partial(Proxy, self)
        result, failure = unpickler.load()
        if failure:
            raise GimpError(failure)
        return result

    def __getattr__(self, function):
        def call(*arguments, **keywords):
            self.send(function, *arguments, **keywords)
            return self.receive()

        return call
