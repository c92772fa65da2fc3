"""A node that is set up wrongly or cut off is named in the log and in `cluster status`."""

import pytest

from cluster import Cluster, Node, confirm, values
from netns import Lan, why_no_namespaces
from support import BINARY, wait_for

REFUSAL = why_no_namespaces()
pytestmark = pytest.mark.skipif(REFUSAL is not None, reason=str(REFUSAL))


def expect_named(host, node, words, detail=""):
    """The log has a peer's problem as it was at first, and the status as it is now."""
    wait_for(lambda: words in node.log(), f"'{words}' in the log")
    # The command fails, having printed the status, while the node is not ready.
    status = (BINARY, "cluster", "status", "--url", node.url)
    wait_for(lambda: words + detail in host.run(*status, check=False),
             f"'{words}{detail}' in the status")


def test_a_wrong_key(tmp_path):
    with Lan() as lan, Cluster(tmp_path, lan.places()) as cluster:
        other_key = tmp_path / "other.key"
        other_key.write_text("the key of some other cluster")
        odd = cluster[3]
        odd.flags[odd.flags.index(str(cluster.key_file))] = str(other_key)
        for node in cluster:
            node.launch()
        expect_named(lan[1], cluster[1], f"node 3 at {odd.address} has the wrong key")
        expect_named(lan[3], odd, f"node 1 at {cluster[1].address} has the wrong key")
        assert cluster[1].members()[3]["link"] == "wrong key"
        assert cluster[1].get("/v1/cluster").ok()["counters"]["wrong_key"] > 0

        odd.stop()
        cluster.set_flags(odd)
        cluster.start()


def test_a_duplicate_number(tmp_path):
    with Lan(4) as lan, Cluster(tmp_path, lan.places()[:3]).start() as cluster:
        cluster.create("s")
        twin = cluster.nodes[4] = Node(tmp_path / "twin", 2, lan[4].place())
        twin.flags = [flag.replace(cluster[2].address, twin.address) for flag in cluster[2].flags]
        twin.launch()
        expect_named(lan[1], cluster[1], f"the node at {twin.address} also calls itself node 2")
        expect_named(lan[4], twin, "this node has a duplicate number")
        assert twin.get("/v1/health").status == 503

        confirm(cluster[2], "s", ["the first node 2 goes on"])
        wait_for(lambda: values(cluster[1], "s", level=3) == ["the first node 2 goes on"],
                 "three copies")


def test_an_unreachable_peer(tmp_path):
    with Lan() as lan, Cluster(tmp_path, lan.places()) as cluster:
        lan.isolate(3)
        for node in cluster:
            node.launch()
        third = f"node 3 at {cluster[3].address} is unreachable"
        expect_named(lan[1], cluster[1], third, ": it has never answered")
        lan.heal()
        cluster.start()

        wait_for(lambda: cluster[1].members()[3]["link"] == "up", "node 3")
        lan[3].ignore(lan[1])
        expect_named(lan[1], cluster[1], third, ": it is heard here, but does not hear this node")
        expect_named(lan[3], cluster[3], f"node 1 at {cluster[1].address} is unreachable",
                     ": it has stopped answering")
