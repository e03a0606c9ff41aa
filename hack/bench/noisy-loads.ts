import { randomBytes } from 'node:crypto';
import type { Request } from './h2-client.js';
import { APPLY, GROUP } from './pizzas.js';

/** The namespace with the pizzas that are listed and watched. */
export const MENU = 'menu';
/** The namespace that the noisy user writes to. */
export const SCRATCH = 'scratch';

export interface NoisyLoad {
  readonly title: string;
  readonly inFlight: number;
  /** Past the aggregator. */
  readonly isDirect?: boolean;
  /** A success is left open, and its body is never read. */
  readonly isUnread?: boolean;
  /** What the body of a success starts with, or has near its start. */
  readonly mark?: string;
  request(): Request;
}

const pizzasIn = (namespace: string) => `/apis/${GROUP}/v1beta1/namespaces/${namespace}/pizzas`;
const pizza = (metadata: object) => JSON.stringify({ apiVersion: `${GROUP}/v1beta1`, kind: 'Pizza', metadata });
const times = <Item>(length: number, itemAt: (index: number) => Item) =>
  Array.from({ length }, (_, index) => itemAt(index));

/** With no resourceVersion, a watch starts with an event for each pizza. */
const watch = (): Request => ({ path: `${pizzasIn(MENU)}?watch=true` });

/** Ten values in 166 bytes. */
const component = (index: number) => ({
  type: 'library',
  name: `p-${index}`,
  version: '1.0.0',
  purl: `pkg:npm/p-${index}`,
  licenses: [{ license: { id: 'MIT' } }],
  md5: randomBytes(15).toString('hex'),
});

/** What one ordinary user can send within the limits on a single request. */
export const NOISY_LOADS: Readonly<Record<string, NoisyLoad>> = {
  F1: {
    title: '50 lists with selectors of 6,000 terms',
    inFlight: 50,
    mark: '"PizzaList"',
    // Every pizza meets every term, so none can be skipped.
    request: () => ({ path: `${pizzasIn(MENU)}?labelSelector=${times(6000, (i) => `!k${i.toString(36)}`).join()}` }),
  },
  F2: {
    title: '8 dry-run applies of 90,000 labels',
    inFlight: 8,
    mark: '"Pizza"',
    request: () => ({
      method: 'PATCH',
      path: `${pizzasIn(SCRATCH)}/labelled?fieldManager=noisy&dryRun=All`,
      headers: APPLY,
      body: pizza({ name: 'labelled', labels: Object.fromEntries(times(90_000, (i) => [`l${i}`, 'v'])) }),
    }),
  },
  F3: {
    title: '150 creates of 2.9 MB',
    inFlight: 150,
    mark: '"Pizza"',
    request() {
      // An owner's name is the one text in a pizza that may be of any length.
      const owner = (index: number) => ({
        apiVersion: 'example.com/v1',
        kind: 'Owner',
        name: randomBytes(50_000).toString('hex'),
        uid: `owner-${index}`,
      });
      const body = pizza({ generateName: 'big-', ownerReferences: times(29, owner) });
      return { method: 'POST', path: pizzasIn(SCRATCH), body };
    },
  },
  F4: { title: '5,000 unread watches, direct', inFlight: 5000, isDirect: true, isUnread: true, request: watch },
  F5: { title: '300 unread watches', inFlight: 300, isUnread: true, request: watch },
  large: {
    title: '10 creates of 30 MB, with 1.8 million values',
    inFlight: 10,
    mark: '"Report"',
    request: () => ({
      method: 'POST',
      path: `/apis/scans.example.com/v1/namespaces/${SCRATCH}/reports`,
      body: JSON.stringify({
        apiVersion: 'scans.example.com/v1',
        kind: 'Report',
        metadata: { generateName: 'huge-' },
        spec: { image: 'example', document: { components: times(180_000, component) } },
      }),
    }),
  },
};
