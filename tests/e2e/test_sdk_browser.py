"""The TypeScript SDK in Chromium, as it is built and with no bundler."""

import os
import signal
import subprocess

from sdks import SUPPLIERS, Rig, npm
from support import ROOT, wait_for

PAGE = b"""<script type="module">
import { Client, Feed, Hold, Publisher, Reader, action, put } from "./index.js";

const client = new Client(location.origin);
const seen = [];
try {
  const feed = await Feed.open(client);
  await client.apply([put("acme", "supplier", { orders: 2n ** 60n })]);
  for await (const event of feed) if (seen.push(event.data.changed.orders)) break;
  await Hold.during(client, "acme", (hold) => hold.apply([action("acme", "order")]));
  seen.push((await client.node("acme")).fields.orders);
  seen.push(await client.node("nobody").catch((problem) => problem.status));
  await client.putStream("s");
  const publisher = await Publisher.open(client, "s");
  await publisher.publish(Uint8Array.of(0, 255));
  await publisher.close();
  for await (const item of await Reader.open(client, "s", { follow: false })) seen.push(item.data);
} catch (error) {
  seen.push(error);
}
await client.apply([put("outcome", "item", { mode: seen.join(" ") })]);
</script>"""


def test_a_page_uses_the_sdk(serve, tmp_path):
    server = serve(SUPPLIERS)
    npm("run", "build")
    with Rig() as rig:
        relay = rig.relay(server)
        modules = (ROOT / "sdk/typescript/dist/src").glob("*.js")
        relay.files = {"/page": PAGE, **{f"/{path.name}": path.read_bytes() for path in modules}}
        browser = subprocess.Popen(
            ["chromium", "--headless", "--disable-gpu", "--no-first-run",
             "--disable-background-networking", "--disable-component-update", "--disable-sync",
             "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
             "--remote-debugging-port=0", f"--user-data-dir={tmp_path / 'profile'}",
             *["--no-sandbox"] * (os.geteuid() == 0), f"{relay.url}/page"],
            start_new_session=True)
        rig.callback(browser.wait)
        rig.callback(os.killpg, browser.pid, signal.SIGKILL)
        wait_for(lambda: server.get_node("outcome").status == 200, "the page's outcome")
    assert server.fields("outcome")["mode"] == f"{2**60} {2**60 + 1} 404 0,255"
