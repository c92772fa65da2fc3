"""Messages on their way into a stream."""

from base64 import b64encode
from collections import deque
from collections.abc import Mapping

from ._json import Json, dumps

Bytes = str | bytes

# The server reads a body of up to 128 KiB without handing it to another thread.
_BATCH_BYTES = 112 << 10
_MAX_MESSAGE_BYTES = 8 << 20


def as_bytes(data: Bytes) -> bytes:
    return data.encode() if isinstance(data, str) else bytes(memoryview(data))


def _base64(data: Bytes) -> str:
    return b64encode(as_bytes(data)).decode()


def encode(value: Bytes | None, key: Bytes | None, headers: Mapping[str, Bytes]) -> bytes:
    message: Json = {}
    if value is None or isinstance(value, str):
        message["value"] = value
    else:
        message["value_base64"] = _base64(value)
    if key is not None:
        message["key_base64"] = _base64(key)
    if headers:
        message["headers_base64"] = {name: _base64(text) for name, text in headers.items()}
    json = dumps(message)
    if len(json) > _MAX_MESSAGE_BYTES:
        parts = [value or "", key or "", *headers, *headers.values()]
        if sum(len(as_bytes(part)) for part in parts) > _MAX_MESSAGE_BYTES:
            raise ValueError("a message may have at most 8 MiB")
    return json


def partition_of(key: bytes, partitions: int) -> int:
    """Kafka's rule, so that all producers agree on where a key goes."""
    if partitions == 1:
        return 0
    multiplier, mask = 0x5BD1E995, 0xFFFFFFFF
    state = 0x9747B28C ^ len(key)
    for at in range(0, len(key), 4):
        word = int.from_bytes(key[at:at + 4], "little")
        if at + 4 <= len(key):
            word = word * multiplier & mask
            state = (state * multiplier ^ (word ^ word >> 24) * multiplier) & mask
        else:
            state = (state ^ word) * multiplier & mask
    state = (state ^ state >> 13) * multiplier & mask
    return ((state ^ state >> 15) & 0x7FFFFFFF) % partitions


class Outbox:
    """One partition's messages that are not yet confirmed."""

    def __init__(self, producer: str, partition: int) -> None:
        self._head = dumps({"producer": producer, "partition": partition})[:-1]
        # Each is the number after its last message's, its messages' bytes, and a request's body.
        self._batches: deque[tuple[int, int, bytes]] = deque()
        self._sent = 0  # of the batches
        self._open: list[bytes] = []
        self._open_size = 0
        self._seen = 0  # above `added` while a named producer repeats itself
        self.added = 0
        self.size = 0

    @property
    def confirmed(self) -> int:
        return min(self.added, self._seen)

    def has_unsent(self) -> bool:
        return bool(self._open) or self._sent < len(self._batches)

    def sent_only_oldest(self) -> bool:
        return self._sent == 1

    def add(self, message: bytes) -> None:
        self.added += 1
        if self.added > self._seen:
            self._open.append(message)
            self._open_size += len(message)
            self.size += len(message)
            if self._open_size >= _BATCH_BYTES:
                self._seal()

    def take(self) -> bytes:
        """The next body to send. It takes whatever has gathered, so nothing waits for company."""
        if self._sent == len(self._batches):
            self._seal()
        self._sent += 1
        return self._batches[self._sent - 1][2]

    def rewind(self) -> None:
        self._sent = 0

    def confirm(self, count: int) -> bool:
        """The stream has this many of the producer's messages. Gives whether that is news."""
        if count <= self._seen:
            return False
        self._seen = count
        if self._open and count >= self.added:
            self._seal()
        while self._batches and self._batches[0][0] <= count:
            self.size -= self._batches.popleft()[1]
            self._sent = max(self._sent - 1, 0)
        return True

    def _seal(self) -> None:
        body = b'%b,"sequence":%d,"messages":[%b]}' % (
            self._head, self.added - len(self._open), b",".join(self._open))
        self._batches.append((self.added, self._open_size, body))
        self._open, self._open_size = [], 0
