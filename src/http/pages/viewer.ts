import { holderOf } from '../../service/runs/verdicts.js';
import type { Viewer } from '../../web/layout.js';
import { allows } from '../access.js';
import type { RouteRequest } from '../route.js';

export function viewerOf(access: RouteRequest<unknown>['access']): Viewer {
  return { signedIn: access.signedIn, name: holderOf(access), mayLabel: allows(access, 'post') };
}
