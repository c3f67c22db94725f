"""Runs three users' jobs on a cluster whose processes are killed or frozen every few seconds.

Usage: soak.py BINARY [MINUTES [SEED]]. It fails if an answer is wrong, a job is lost, or memory keeps growing.
"""

import json
import os
import random
import signal
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

USERS = ["ada", "bo", "cy"]
HOSTILE = Path(__file__).resolve().parent / "hostile"
BATCH = ["121212", "4455", "33445", "22334", "4444443", "44444433", "444444333", "4444443322"]
SEARCHES = [
    ["tic-tac-toe", "--solve"],
    ["tic-tac-toe-kif", "--solve"],
    ["connect-four", "--solve", "--position", "444442"],
    ["connect-four", "--algorithm", "pn", "--position", "44444433"],
    ["connect-four", "--solve", "--positions", "../batch.txt"],
    ["othello", "--depth", "10", "--reproducible"],
    ["checkers", "--depth", "12", "--reproducible"],
    ["15-puzzle", "--knowledge", "manhattan", "--position", "13 5 4 10 9 12 8 14 2 3 7 1 0 15 11 6"],
    ["15-puzzle", "--position", "14 13 15 7 11 12 9 5 6 0 2 1 4 8 10 3"],
]
LONGEST_JOB = 600
# A frozen process is dropped after 8 s, so some come back before that and some after.
LONGEST_FREEZE = 12
# A process's memory in the last sixth of the time, against the sixth before.
MOST_GROWTH = 1.15

Answer = list[tuple[object, ...]]


def answer_in(output: str) -> Answer:
    results = map(json.loads, output.splitlines())
    return [tuple(result[name] for name in ("score", "outcome", "plies", "interrupted")) for result in results]


@dataclass
class Soak:
    binary: str
    lab: Path
    end: float
    counts: Counter[str] = field(default_factory=Counter)
    faults: list[str] = field(default_factory=list)
    clients: dict[str, subprocess.Popen[str]] = field(default_factory=dict)

    def start(self, arguments: list[str], folder: str = ".", cache: str = "cache") -> subprocess.Popen[str]:
        environment = os.environ | {"PLYWOOD_CACHE": str(self.lab / cache), "XDG_STATE_HOME": str(self.lab)}
        is_service = arguments[0] in ("coordinator", "worker", "ttserver")
        with open(self.lab / "log", "a") as log:
            output = log if is_service else subprocess.PIPE
            command = [self.binary, *arguments]
            return subprocess.Popen(
                command, cwd=self.lab / folder, env=environment, stdout=output, stderr=output, text=True
            )

    def ask(self, user: str, arguments: list[str]) -> str:
        """Runs a command, and again for as long as it cannot get through to the coordinator."""
        while True:
            self.clients[user] = client = self.start(arguments, user)
            try:
                output, complaint = client.communicate(timeout=LONGEST_JOB)
            finally:
                client.kill()
            if client.returncode == 0:
                return output
            is_away = any(sign in complaint for sign in ("cannot reach", "cannot use the coordinator", "lost the coo"))
            if not is_away or "resume job" in complaint:
                raise RuntimeError(f"{user}: {arguments}: {complaint}")
            time.sleep(1)

    def use(self, user: str, expected: list[Answer], chance: random.Random) -> None:
        while time.time() < self.end:
            index = chance.randrange(len(SEARCHES))
            search = ["analyze", *SEARCHES[index], "--quiet"]
            try:
                kind = chance.choices(["waited", "detached", "hostile"], [5, 5, 1])[0]
                if kind == "hostile":
                    rules = chance.choice(sorted(HOSTILE.iterdir()))
                    job = self.ask(user, ["analyze", str(rules), "--algorithm=mcts", "--time=20s", "--detach"])
                    time.sleep(5)
                    self.ask(user, ["jobs", "cancel", job.strip()])
                else:
                    job = self.ask(user, [*search, "--detach"]) if kind == "detached" else ""
                    answer = answer_in(self.ask(user, [*(["jobs", "watch", job.strip()] if job else search), "--json"]))
                    if answer != expected[index]:
                        raise RuntimeError(f"{user}: {search}: {answer}, and not {expected[index]}")
                self.counts[kind] += 1
            except (RuntimeError, subprocess.TimeoutExpired) as fault:
                self.faults.append(str(fault))
                print(fault, flush=True)


def resident_mebibytes(process: subprocess.Popen[str]) -> float:
    return int(Path(f"/proc/{process.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


def disturb(soak: Soak, services: dict[str, list[str]], running: dict[str, subprocess.Popen[str]], seed: int) -> None:
    """One worker is never killed, nor is the coordinator in the second half, so that their memory can be followed."""
    chance, half = random.Random(seed), (time.time() + soak.end) / 2
    samples: dict[str, list[float]] = {"coordinator": [], "worker-1": []}
    while time.time() < soak.end:
        time.sleep(chance.uniform(2, 5))
        for name, process in running.items():
            if process.poll() is not None:
                soak.faults.append(f"{name} ended by itself, with status {process.returncode}")
                running[name] = soak.start(services[name], cache=name)
            elif name in samples and time.time() > half:
                samples[name].append(resident_mebibytes(process))
        name, victim = chance.choice([*running.items(), *soak.clients.items()])
        is_spared = name not in services or name == "worker-1" or (name == "coordinator" and time.time() > half)
        if is_spared or chance.random() < 0.5:
            victim.send_signal(signal.SIGSTOP)
            threading.Timer(chance.uniform(1, LONGEST_FREEZE), victim.send_signal, [signal.SIGCONT]).start()
            soak.counts["frozen"] += 1
        else:
            victim.kill()
            victim.wait()
            running[name] = soak.start(services[name], cache=name)
            soak.counts["killed"] += 1
    for name, sizes in samples.items():
        third = max(len(sizes) // 3, 1)
        earlier, later = statistics.median(sizes[third : 2 * third]), statistics.median(sizes[-third:])
        print(f"{name}: {statistics.median(sizes[:third]):.0f}, {earlier:.0f} and then {later:.0f} MiB")
        if later > MOST_GROWTH * earlier:
            soak.faults.append(f"{name} keeps growing")


def main(binary: str, minutes: str = "30", seed: str = "1") -> int:
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    soak = Soak(os.path.abspath(binary), Path(tempfile.mkdtemp(prefix="plywood-soak-")), 0)
    print(f"the logs are in {soak.lab}", flush=True)
    soak.ask(".", ["cluster", "init"])
    plan = soak.lab / "cluster.toml"
    plan.write_text(plan.read_text().replace("7300", address.split(":")[1]))
    (soak.lab / "batch.txt").write_text("\n".join(BATCH * 10))
    for user in USERS:
        soak.ask(".", ["cluster", "add-user", user])
    expected = [answer_in(soak.ask(USERS[0], ["analyze", *it, "--threads=1", "--json"])) for it in SEARCHES]

    member = [f"--join={address}", "--credentials=.", "--table-size=16MiB"]
    services = {f"worker-{number}": ["worker", "--threads=2", "--throttle=0.1", *member] for number in (1, 2, 3)}
    services |= {"coordinator": ["coordinator", f"--listen={address}", "--credentials=."]}
    services |= {"ttserver": ["ttserver", *member]}
    running = {name: soak.start(arguments, cache=name) for name, arguments in services.items()}
    soak.end = time.time() + 60 * float(minutes)
    users = [threading.Thread(target=soak.use, args=(it, expected, random.Random(it + seed))) for it in USERS]
    try:
        for thread in users:
            thread.start()
        disturb(soak, services, running, int(seed))
        for thread in users:
            thread.join()
        jobs = [json.loads(line) for line in soak.ask(".", ["jobs", "list", "--json"]).splitlines()]
    finally:
        for process in running.values():
            process.kill()
    if [job["id"] for job in jobs] != list(range(1, len(jobs) + 1)) or any(job["failure"] for job in jobs):
        soak.faults.append("a job is missing, or has failed")
    print(dict(soak.counts), dict(Counter(job["state"] for job in jobs)), *soak.faults, sep="\n")
    return 1 if soak.faults else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
