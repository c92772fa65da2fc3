"""Real nodes on a network of their own, under load, while processes and the network fail."""

import contextlib
import time

import pytest

from cluster import Cluster
from netns import Lan, why_no_namespaces
from netns_load import Load
from support import wait_for

REFUSAL = why_no_namespaces()
pytestmark = pytest.mark.skipif(REFUSAL is not None, reason=str(REFUSAL))

ALL = {1, 2, 3}


@contextlib.contextmanager
def loaded(folder, lan, multicast):
    """Afterwards every message must be there once and in order, with no TCP between nodes."""
    with Cluster(folder, lan.places(multicast)).start() as cluster:
        cluster.create("s", copies=3)
        with Load(cluster, "s") as load:
            load.wait_for_writes(ALL)
            yield cluster, load
            load.wait_for_writes(ALL)
        load.check()
    assert lan.packets("tcp_seen") == 0
    assert lan.packets("udp_in") > 100


@contextlib.contextmanager
def killed(lan, node):
    node.kill()
    yield
    node.start()


@contextlib.contextmanager
def stopped(lan, node):
    node.pause()
    yield
    node.resume()


@contextlib.contextmanager
def isolated(lan, node):
    lan.isolate(node.number)
    yield
    lan.heal()


@contextlib.contextmanager
def deafened(lan, node):
    for other in ALL - {node.number}:
        lan[node.number].ignore(lan[other])
    yield
    lan.heal()


def multicast_peers(node):
    return {number for number, member in node.members().items()
            if number != node.number and member["multicast"]}


@pytest.mark.parametrize("multicast", [False, True], ids=["unicast", "multicast"])
def test_the_appender_fails_in_every_way_amid_loss(tmp_path, multicast):
    with Lan() as lan, loaded(tmp_path, lan, multicast) as (cluster, load):
        for fault in (killed, stopped, isolated, deafened):
            lan.heal()
            lan.lose(5)
            load.wait_for_writes(ALL)
            appender = cluster.appender("s")
            with fault(lan, appender):
                load.wait_for_writes(ALL - {appender.number})
        assert lan.packets("lost") > 50
        assert sum(node.get("/v1/cluster").ok()["counters"]["bytes_resent"] for node in cluster) > 0
        share = lan.packets("multicast_in") / lan.packets("udp_in")
        assert share > 0.1 if multicast else share == 0


def test_multicast_that_does_not_arrive_is_replaced_peer_by_peer(tmp_path):
    with Lan() as lan:
        lan[3].ignore_multicast()
        with loaded(tmp_path, lan, multicast=True) as (cluster, load):
            wait_for(lambda: multicast_peers(cluster[1]) == {2}, "multicast to node 2 alone")
            assert lan[3].packets()["multicast_in"] == 0
            lan.heal()
            wait_for(lambda: multicast_peers(cluster[1]) == {2, 3}, "multicast to both")
            for host in lan.hosts.values():
                host.ignore_multicast()
            lan.lose(5)
            load.wait_for_writes(ALL)
            wait_for(lambda: not any(map(multicast_peers, cluster)), "unicast to all")
            appender = cluster.appender("s")
            with killed(lan, appender):
                load.wait_for_writes(ALL - {appender.number})


def test_ipv6_multicast_on_a_link_narrower_than_a_datagram(tmp_path):
    with Lan(ipv6=True) as lan:
        for host in lan.hosts.values():
            host.ip("link set eth0 mtu 1280")
        with loaded(tmp_path, lan, multicast=True) as (cluster, load):
            wait_for(lambda: multicast_peers(cluster[1]) == {2, 3}, "multicast to both")


def test_writes_resume_after_the_appenders_death(tmp_path):
    """With `-s` it prints how soon. The bound only tells a failover from a hang."""
    with Lan() as lan, loaded(tmp_path, lan, multicast=False) as (cluster, load):
        for _ in range(3):
            load.wait_for_writes(ALL)
            appender = cluster.appender("s")
            with killed(lan, appender):
                delay = load.wait_for_writes(ALL - {appender.number}, since=time.monotonic())
            print(f"writes resumed after {delay:.2f} s")
            assert delay < 15


def test_the_tcp_counter_sees_tcp():
    with Lan(2) as lan, lan[1].make_socket() as caller:
        caller.settimeout(30)
        with pytest.raises(ConnectionRefusedError):
            caller.connect((lan[2].address, 7500))
        assert lan[1].packets()["tcp_seen"] > 0 and lan[2].packets()["tcp_seen"] > 0
