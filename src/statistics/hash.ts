const utf8 = new TextEncoder();

/**
 * A number in [0, 1) that depends on the text alone and is spread evenly over texts: 32-bit FNV-1a
 * of its UTF-8 bytes, then MurmurHash3's finaliser, without which `task-1` and `task-2` land together.
 */
export function unitHash(text: string): number {
  let hash = 0x811c9dc5;
  for (const byte of utf8.encode(text)) hash = Math.imul(hash ^ byte, 0x01000193);
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return ((hash ^ (hash >>> 16)) >>> 0) / 2 ** 32;
}
