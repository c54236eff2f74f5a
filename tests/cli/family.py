# SPDX-License-Identifier: MIT
"""A command with a worker in the background. Usage: family.py REACTION

At a signal the command will "die", or "go on" and say "trapped", or exit with REACTION as its
status. SIGWINCH, which `run` does not pass on, makes it exit with 0 as if its work were done.

The worker has a session of its own. It prints the PIDs of both, echoes its input until that
ends, and answers SIGTERM only by saying "warned".
"""

import os
import signal
import sys
import threading


def say(text):
    os.write(1, f"{text}\n".encode())


def heed_warning():
    signal.sigwait([signal.SIGTERM])
    say("warned")


def work():
    os.setsid()
    threading.Thread(target=heed_warning, daemon=True).start()
    say(f"{os.getppid()} {os.getpid()}")
    while data := os.read(0, 100):
        os.write(1, data)


def command(reaction, heard):
    while (number := signal.sigwait(heard)) != signal.SIGWINCH:
        if reaction == "go on":
            say("trapped")
        elif reaction == "die":
            signal.signal(number, signal.SIG_DFL)
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [number])
            signal.raise_signal(number)
        else:
            sys.exit(int(reaction))


if __name__ == "__main__":
    blocked = signal.valid_signals() - {signal.SIGCHLD, signal.SIGCONT}
    signal.pthread_sigmask(signal.SIG_BLOCK, blocked)
    if os.fork() == 0:
        work()
    else:
        command(sys.argv[1], blocked)
