import { createHash } from 'node:crypto';
import { STYLESHEET } from '../../web/style.js';

/** No script runs and nothing loads, so users' text could do no harm even if it were ever let through as markup. */
const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  `style-src 'sha256-${createHash('sha256').update(STYLESHEET).digest('base64')}'`,
  "style-src-attr 'unsafe-inline'",
  "form-action 'self'",
  "base-uri 'none'",
  "frame-ancestors 'none'",
].join('; ');

export const PAGE_HEADERS = new Map([
  ['content-security-policy', CONTENT_SECURITY_POLICY],
  ['x-content-type-options', 'nosniff'],
  // Not "no-referrer", under which a browser also hides the Origin of our own forms.
  ['referrer-policy', 'same-origin'],
  ['cache-control', 'no-store'],
]);
