/** By its first two bytes, since names and headers are often missing or wrong. */
export function isGzip(start: Uint8Array): boolean {
  return start[0] === 0x1f && start[1] === 0x8b;
}
