// Without keys, the service is for programs on this machine alone.
import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import { isIPv4 } from 'node:net';

export function isLoopback(host: string): boolean {
  const address = host.replace(/^\[(.*)\]$/, '$1').replace(/^::ffff:/i, '');
  return /^(localhost|.+\.localhost|::1)$/i.test(address) || (address.startsWith('127.') && isIPv4(address));
}

/** The same for a host that may have a port. */
function isLocal(authority: string): boolean {
  // The usual one first, since every pull passes here.
  return (
    /^127\.0\.0\.1(:\d+)?$/.test(authority) || isLoopback(authority.replace(/^([^:]*|\[.*\]):\d+$/, '$1'))
  );
}

/** Where proxies list the caller's address, or the name that it asked for. */
const FORWARDING_HEADERS = new Set([
  'x-forwarded-for',
  'x-forwarded-host',
  'x-real-ip',
  'x-client-ip',
  'true-client-ip',
  'cf-connecting-ip',
  'x-envoy-external-address',
]);

/** The same two facts in `Forwarded` (RFC 7239). */
const FORWARDED_PAIR = /\b(?:for|host)="?([^";,]*)/gi;

/** Every hop counts, since a caller may write the first entries itself. */
function isForwardedFromOutside(headers: IncomingHttpHeaders): boolean {
  const isOutside = (hop = ''): boolean => hop.trim() !== '' && !isLocal(hop.trim());
  for (const name in headers) {
    if (FORWARDING_HEADERS.has(name) && `${headers[name]}`.split(',').some(isOutside)) return true;
  }
  const { forwarded } = headers;
  return forwarded !== undefined && [...forwarded.matchAll(FORWARDED_PAIR)].some(([, hop]) => isOutside(hop));
}

/**
 * A page can point its own name at 127.0.0.1, so the name counts too. A bare `proxy_pass` in nginx
 * sends no sign of itself, except that it speaks HTTP/1.0.
 */
export function seemsLocal({ headers, httpVersion }: IncomingMessage): boolean {
  return httpVersion !== '1.0' && isLocal(headers.host ?? '') && !isForwardedFromOutside(headers);
}
