// Each case: some nodes, the pods on them, a pending pod, and the node that it gets or the reasons why it gets none.

const container = (requests, more = {}) => ({ name: 'main', image: 'a', resources: { requests }, ...more });
export const asking = (requests, spec = {}) => ({ containers: [container(requests)], ...spec });
const plain = (spec) => asking({}, spec);
const tainted = (effect, value = 'gpu') => ({ spec: { taints: [{ key: 'for', value, effect }] } });
const port = (more) => ({
  containers: [container({}, { ports: [{ containerPort: 80, hostPort: 80, protocol: 'TCP', ...more }] })],
});
const nodeAffinity = (...nodeSelectorTerms) =>
  plain({ affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } } });
const expression = (key, operator, ...values) => ({ matchExpressions: [{ key, operator, values }] });
const towards = (kind, app, more = {}) => ({
  affinity: {
    [kind]: {
      requiredDuringSchedulingIgnoredDuringExecution: [
        { topologyKey: 'zone', labelSelector: { matchLabels: { app } }, ...more },
      ],
    },
  },
});
const inZone = (zone) => ({ labels: { zone } });
const init = (name, cpu, more) => container({ cpu }, { name, ...more });
const SIDECAR = { restartPolicy: 'Always' };
const SELECTOR = "node(s) didn't match Pod's node affinity/selector";

/** A node has 2 CPUs, 4Gi and room for 10 pods, unless it says otherwise. */
export const nodeOf = (name, { labels, spec = {}, allocatable } = {}) => ({
  metadata: { name, labels },
  spec,
  status: { allocatable: { cpu: '2', memory: '4Gi', pods: '10', ...allocatable } },
});

export const CASES = {
  'fills a node exactly': {
    nodes: { a: {} },
    placed: [{ spec: asking({ cpu: '1993m' }) }],
    pod: asking({ cpu: '0.007' }),
    gets: 'a',
  },
  'names each resource that is short': {
    nodes: { a: { allocatable: { pods: '1' } }, b: {} },
    placed: [{ spec: asking({ cpu: '1500m' }) }],
    pod: asking({ cpu: '1', memory: '5G' }),
    why: '1 Insufficient cpu, 1 Too many pods, 2 Insufficient memory',
  },
  'finds an extended resource': {
    nodes: { a: {}, b: { allocatable: { 'example.com/gpu': '1' } } },
    pod: {
      containers: [
        { ...container(), resources: { requests: { 'example.com/gpu': '1' }, limits: { 'example.com/gpu': '1' } } },
      ],
    },
    gets: 'b',
  },
  'ignores a shortage of what the pod does not ask for': {
    nodes: { a: {} },
    placed: [{ spec: asking({ cpu: '3' }) }],
    pod: asking({ cpu: '0', memory: '1Gi' }),
    gets: 'a',
  },
  'counts init containers one at a time': {
    nodes: { a: {} },
    pod: asking({ cpu: '2' }, { initContainers: [init('x', '2'), init('y', '2')] }),
    gets: 'a',
  },
  'counts a sidecar beside a later init container': {
    nodes: { a: {} },
    pod: plain({ initContainers: [init('x', '1', SIDECAR), init('y', '1500m')] }),
    why: '1 Insufficient cpu',
  },
  'counts a sidecar beside the containers': {
    nodes: { a: {} },
    pod: asking({ cpu: '1500m' }, { initContainers: [init('x', '1', SIDECAR)] }),
    why: '1 Insufficient cpu',
  },
  "counts the pod's own requests": {
    nodes: { a: {} },
    pod: plain({ resources: { requests: { cpu: '3' } } }),
    why: '1 Insufficient cpu',
  },
  'counts overhead': {
    nodes: { a: {} },
    pod: asking({ cpu: '2' }, { overhead: { cpu: '1m' } }),
    why: '1 Insufficient cpu',
  },
  'counts what a shrinking container still has': {
    nodes: { a: {} },
    placed: [
      {
        spec: asking({ cpu: '1' }),
        status: { containerStatuses: [{ name: 'main', resources: { requests: { cpu: '2' } } }] },
      },
    ],
    pod: asking({ cpu: '1' }),
    why: '1 Insufficient cpu',
  },
  'keeps off cordoned and tainted nodes': {
    nodes: { a: { spec: { unschedulable: true } }, b: tainted('NoSchedule'), c: tainted('NoExecute') },
    pod: plain({
      tolerations: [
        { key: 'for', value: 'cpu' },
        { key: 'other', operator: 'Exists' },
      ],
    }),
    why: '1 node(s) were unschedulable, 2 node(s) had untolerated taint(s)',
  },
  'tolerates a taint only with its effect': {
    nodes: { a: tainted('NoExecute'), b: tainted('NoSchedule') },
    pod: plain({ tolerations: [{ key: 'for', value: 'gpu', effect: 'NoSchedule' }] }),
    gets: 'b',
  },
  'lets a pod that tolerates everything onto a cordoned node': {
    nodes: { a: { spec: { unschedulable: true } } },
    pod: plain({ tolerations: [{ operator: 'Exists' }] }),
    gets: 'a',
  },
  'avoids a PreferNoSchedule taint': { nodes: { a: tainted('PreferNoSchedule'), b: {} }, pod: plain(), gets: 'b' },
  'takes a PreferNoSchedule taint if it must': { nodes: { a: tainted('PreferNoSchedule') }, pod: plain(), gets: 'a' },
  'follows a node selector': {
    nodes: { a: inZone('x'), b: {} },
    pod: plain({ nodeSelector: { zone: 'y' } }),
    why: `2 ${SELECTOR}`,
  },
  'needs one term of a node affinity': {
    nodes: { a: { labels: { size: '3' } }, b: { labels: { size: '12' } } },
    pod: nodeAffinity(expression('zone', 'Exists'), expression('size', 'Gt', '4')),
    gets: 'b',
  },
  "matches a node's name": {
    nodes: { a: {}, b: {} },
    pod: nodeAffinity({ matchFields: [{ key: 'metadata.name', operator: 'NotIn', values: ['a'] }] }),
    gets: 'b',
  },
  'matches nothing with an empty term, or a bound that is no number': {
    nodes: { a: { labels: { size: '3' } } },
    pod: nodeAffinity({}, expression('size', 'Lt', 'big')),
    why: `1 ${SELECTOR}`,
  },
  'follows a preferred node affinity': {
    nodes: { a: {}, b: inZone('x') },
    pod: plain({
      affinity: {
        nodeAffinity: {
          preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 1, preference: expression('zone', 'Exists') }],
        },
      },
    }),
    gets: 'b',
  },
  'keeps host ports apart': {
    nodes: { a: {} },
    placed: [{ spec: port() }],
    pod: port({ hostIP: '127.0.0.1' }),
    why: "1 node(s) didn't have free ports for the requested pod ports",
  },
  'shares a host port between protocols': {
    nodes: { a: {} },
    placed: [{ spec: port() }],
    pod: port({ protocol: 'UDP' }),
    gets: 'a',
  },
  'joins a pod in its zone': {
    nodes: { a: { ...inZone('x'), spec: { unschedulable: true } }, b: inZone('y'), c: inZone('x') },
    placed: [{ labels: { app: 'db' } }],
    pod: plain(towards('podAffinity', 'db')),
    gets: 'c',
  },
  'waits for a pod to join': {
    nodes: { a: inZone('x') },
    pod: plain(towards('podAffinity', 'db')),
    why: "1 node(s) didn't match pod affinity rules",
  },
  'starts a group that wants its own company': {
    nodes: { a: {}, b: inZone('x') },
    pod: plain(towards('podAffinity', 'web')),
    gets: 'b',
  },
  "keeps out of a pod's zone": {
    nodes: { a: inZone('x'), b: inZone('x') },
    placed: [{ labels: { app: 'db' } }],
    pod: plain(towards('podAntiAffinity', 'db')),
    why: "2 node(s) didn't match pod anti-affinity rules",
  },
  'looks for pods in its own namespace': {
    nodes: { a: inZone('x') },
    placed: [{ labels: { app: 'db' }, namespace: 'other' }],
    pod: plain(towards('podAntiAffinity', 'db')),
    gets: 'a',
  },
  "respects a placed pod's anti-affinity, from another namespace too": {
    nodes: { a: inZone('x') },
    placed: [
      {
        namespace: 'other',
        spec: plain(
          towards('podAntiAffinity', 'web', {
            namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': 'default' } },
          }),
        ),
      },
    ],
    pod: plain(),
    why: "1 node(s) didn't satisfy existing pods anti-affinity rules",
  },
  'takes the emptiest node': {
    nodes: { a: {}, b: {} },
    placed: [{ spec: asking({ cpu: '1' }) }],
    pod: asking({ cpu: '1' }),
    gets: 'b',
  },
};

/** The pending pod of a case. */
export const pendingOf = (spec) => ({ metadata: { name: 'new', namespace: 'default', labels: { app: 'web' } }, spec });

/** A case's placed pods are all on the node `a`. */
export const placedOf = ({ labels, namespace = 'default', spec = plain(), status }, index) => ({
  metadata: { name: `old-${index}`, namespace, labels },
  spec: { ...spec, nodeName: 'a' },
  status,
});
