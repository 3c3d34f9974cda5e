"""A virtual sound card: a private PulseAudio with a room (`mic`) and an ear (`spk`)."""

import os
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np

RATE = 48_000


def isolate(folder: Path):
    """Point ALSA at a server that is not running yet, so that no test reaches a real device."""
    (folder / "alsa.conf").write_text("pcm.default { type pulse }\nctl.default { type pulse }\n")
    os.environ |= {
        "ALSA_CONFIG_PATH": str(folder / "alsa.conf"),
        "PULSE_SERVER": f"unix:{folder}/socket",
        "PULSE_COOKIE": str(folder / "cookie"),
        "PULSE_SOURCE": "mic.monitor",
        "PULSE_SINK": "spk",
    }


class SoundCard:
    def __init__(self, channels=1):
        self.socket, self.channels = Path(os.environ["PULSE_SERVER"].removeprefix("unix:")), channels
        self._raw = ["--raw", "--format=s16le", f"--rate={RATE}", "--latency-msec=40"]
        self._server = None

    def plug_in(self):
        home, sink = self.socket.parent, f"format=s16le rate={RATE} norewinds=1"
        self.socket.unlink(missing_ok=True)
        modules = [
            f"module-null-sink sink_name=mic {sink} channels={self.channels}",
            f"module-null-sink sink_name=spk {sink} channels=1",
            f"module-native-protocol-unix socket={self.socket} auth-anonymous=1",
        ]
        options = "-n --daemonize=no --exit-idle-time=-1 --use-pid-file=no --disable-shm --realtime=no".split()
        private = {
            "HOME": str(home),
            "XDG_RUNTIME_DIR": str(home),
            "DBUS_SESSION_BUS_ADDRESS": f"unix:path={home}/none",
        }
        command = ["pulseaudio", *options, *(f"--load={module}" for module in modules)]
        self._server = subprocess.Popen(command, env=os.environ | private, stderr=subprocess.DEVNULL)
        deadline = time.monotonic() + 20
        while subprocess.run(["pactl", "info"], capture_output=True).returncode:
            assert time.monotonic() < deadline, "PulseAudio did not start"
            time.sleep(0.02)

    def unplug(self):
        if self._server:
            self._server.kill()
            self._server.wait()

    @contextmanager
    def frozen(self):
        self._server.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._server.send_signal(signal.SIGCONT)

    def sound(self, samples):
        """Start playing into the room, and return the process that does it."""
        file = self.socket.with_name("room.raw")
        file.write_bytes(np.rint(np.clip(samples, -1, 32767 / 32768) * 32768).astype("<i2").tobytes())
        return subprocess.Popen(["paplay", "-d", "mic", *self._raw, f"--channels={self.channels}", file])

    @contextmanager
    def listening(self):
        """Yields a function that gives all that the ear has heard so far."""
        file = self.socket.with_name("ear.raw")
        with file.open("wb") as output:
            ear = subprocess.Popen(["parec", "-d", "spk.monitor", *self._raw, "--channels=1"], stdout=output)
            try:
                while file.stat().st_size == 0 and ear.poll() is None:
                    time.sleep(0.02)
                yield lambda: np.fromfile(file, "<i2") / 32768
            finally:
                ear.kill()
                ear.wait()
