"""A network of namespaces with no way out, and the faults that nftables can give it.

The namespaces have no names and are held by descriptors, so they go when the test does.
"""

import ctypes
import json
import os
import shutil
import socket
import subprocess
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Self, TypeVar

from cluster import Place

T = TypeVar("T")

CLONE_NEWNET = 0x40000000
LIBC = ctypes.CDLL(None, use_errno=True)

# Datagrams are dropped as they come in, where their sender cannot tell.
RULES = """
table inet test {
    counter tcp_seen {}
    counter udp_in {}
    counter multicast_in {}
    counter lost {}
    chain faults {}
    chain arriving {
        type filter hook prerouting priority 0
        iifname "eth0" meta l4proto tcp counter name tcp_seen
        iifname "eth0" meta l4proto udp jump faults
        iifname "eth0" meta l4proto udp counter name udp_in
        iifname "eth0" meta l4proto udp meta pkttype multicast counter name multicast_in
    }
    chain leaving {
        type filter hook postrouting priority 0
        oifname "eth0" meta l4proto tcp counter name tcp_seen
    }
}
"""


def check_call(result: int) -> None:
    if result != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def on_own_thread(work: Callable[[], T]) -> T:
    """A thread that changes its namespace must not be used for anything else."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(work).result()


class Namespace:
    def __init__(self) -> None:
        def make() -> int:
            check_call(LIBC.unshare(CLONE_NEWNET))
            return os.open("/proc/thread-self/ns/net", os.O_RDONLY)

        self._descriptor = on_own_thread(make)
        self.path = f"/proc/{os.getpid()}/fd/{self._descriptor}"
        self.prefix = ["nsenter", f"--net={self.path}"]

    def close(self) -> None:
        os.close(self._descriptor)

    def run(self, *command: object, script: str = "", check: bool = True) -> str:
        result = subprocess.run([*self.prefix, *map(str, command)], input=script, text=True,
                                capture_output=True, timeout=60)
        assert result.returncode == 0 or not check, f"{command}: {result.stderr}"
        return result.stdout

    def ip(self, *commands: str) -> None:
        self.run("ip", "-batch", "-", script="\n".join(commands) + "\n")

    def make_socket(self) -> socket.socket:
        def make() -> socket.socket:
            check_call(LIBC.setns(self._descriptor, CLONE_NEWNET))
            return socket.socket()

        return on_own_thread(make)


def why_no_namespaces() -> str | None:
    if missing := [tool for tool in ("ip", "nft", "nsenter") if not shutil.which(tool)]:
        return f"network tests need {' and '.join(missing)} on the PATH"
    try:
        Namespace().close()
    except OSError as refusal:
        return f"no right to make network namespaces: {refusal.strerror}"
    return None


class Host(Namespace):
    """A machine with one link, to the bridge."""

    def __init__(self, switch: Namespace, number: int, ipv6: bool) -> None:
        super().__init__()
        self._family = "ip6" if ipv6 else "ip"
        self.address = f"fd74::{number}" if ipv6 else f"10.74.0.{number}"
        switch.ip(f"link add port{number} type veth peer name eth0 netns {self.path}",
                  f"link set port{number} master bridge0 up")
        # As on a real wire, a burst is cut up before it leaves, and each datagram has its own fate.
        self.ip("link set lo up", "link set eth0 gso_max_segs 1 up",
                f"address add {self.address}/{'64 nodad' if ipv6 else '24'} dev eth0")
        self.run("nft", "-f", "-", script=RULES)

    def place(self, *flags: object) -> Place:
        host = f"[{self.address}]" if self._family == "ip6" else self.address
        return Place(host, self.prefix, flags, self.make_socket)

    def lose(self, percent: int) -> None:
        self._drop(f"numgen random mod 100 < {percent} counter name lost")

    def ignore(self, other: "Host") -> None:
        self._drop(f"{self._family} saddr {other.address}")

    def ignore_multicast(self) -> None:
        self._drop("meta pkttype multicast")

    def heal(self) -> None:
        self.run("nft", "flush chain inet test faults")

    def packets(self) -> dict[str, int]:
        """The counters of RULES."""
        listed = json.loads(self.run("nft", "--json", "list counters"))["nftables"]
        return {item["counter"]["name"]: item["counter"]["packets"]
                for item in listed if "counter" in item}

    def _drop(self, match: str) -> None:
        self.run("nft", f"add rule inet test faults {match} drop")


class Lan:
    """Hosts numbered from 1, on a bridge in a namespace of its own. Use it in a `with`."""

    def __init__(self, hosts: int = 3, ipv6: bool = False) -> None:
        self.group = "[ff12::740]:7500" if ipv6 else "239.7.4.0:7500"
        self._switch = Namespace()
        self._switch.ip("link add bridge0 up type bridge mcast_snooping 0")
        self.hosts = {number: Host(self._switch, number, ipv6) for number in range(1, hosts + 1)}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for namespace in (*self.hosts.values(), self._switch):
            namespace.close()

    def __getitem__(self, number: int) -> Host:
        return self.hosts[number]

    def places(self, multicast: bool = False) -> list[Place]:
        flags = ("--multicast", self.group) if multicast else ()
        return [host.place(*flags) for host in self.hosts.values()]

    def isolate(self, number: int) -> None:
        for other in self.hosts.keys() - {number}:
            self[other].ignore(self[number])
            self[number].ignore(self[other])

    def lose(self, percent: int) -> None:
        for host in self.hosts.values():
            host.lose(percent)

    def heal(self) -> None:
        for host in self.hosts.values():
            host.heal()

    def packets(self, counter: str) -> int:
        return sum(host.packets()[counter] for host in self.hosts.values())
