export type Bytes = string | Uint8Array;

const encoder = new TextEncoder();
const strictDecoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

export function asBytes(data: Bytes): Uint8Array {
  return typeof data === "string" ? encoder.encode(data) : data;
}

export function toBase64(data: Bytes): string {
  const bytes = asBytes(data);
  let binary = "";
  for (let at = 0; at < bytes.length; at += 8192) {
    binary += String.fromCharCode(...bytes.subarray(at, at + 8192));
  }
  return btoa(binary);
}

/** Gives text if the bytes are UTF-8. */
export function fromBase64(text: string): Bytes {
  const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  try {
    return strictDecoder.decode(bytes);
  } catch {
    return bytes;
  }
}

/** Whether it has half of a surrogate pair, which UTF-8 cannot spell. */
export function isBroken(text: string): boolean {
  return /\p{Surrogate}/u.test(text);
}

/** Kafka's rule, so that all producers agree on where a key goes. */
export function partitionOf(key: Bytes, partitions: number): number {
  if (partitions === 1) return 0;
  const bytes = asBytes(key);
  const scramble = (word: number) => Math.imul(word, 0x5bd1e995);
  let hash = 0x9747b28c ^ bytes.length;
  for (let at = 0; at < bytes.length; at += 4) {
    const word = bytes.subarray(at, at + 4).reduceRight((high, byte) => (high << 8) | byte, 0);
    if (at + 4 <= bytes.length) {
      hash = scramble(hash) ^ scramble(scramble(word) ^ (scramble(word) >>> 24));
    } else {
      hash = scramble(hash ^ word);
    }
  }
  hash = scramble(hash ^ (hash >>> 13));
  return ((hash ^ (hash >>> 15)) & 0x7fffffff) % partitions;
}

/** 128 random bits, in hexadecimal. */
export function randomName(): string {
  // Node.js 18 has no global `crypto`. A name has only to be unique, not secret.
  const words =
    typeof crypto === "undefined"
      ? Uint32Array.from({ length: 4 }, () => Math.random() * 2 ** 32)
      : crypto.getRandomValues(new Uint32Array(4));
  return Array.from(words, (word) => word.toString(16).padStart(8, "0")).join("");
}
