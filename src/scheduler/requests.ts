import { multiplyQuantity, quantityToNumber } from '../core/index.js';
import type { Container, ContainerPort, Node, Pod, Quantity } from '../core/index.js';

/** By resource, in whole numbers so that sums are exact: thousandths of a CPU, and units of anything else. */
export type Amounts = ReadonlyMap<string, number>;

const amountsOf = (quantities: Readonly<Record<string, Quantity>> = {}): Amounts =>
  new Map(
    Object.entries(quantities).map(([resource, quantity]) => [
      resource,
      Math.ceil(quantityToNumber(resource === 'cpu' ? multiplyQuantity(quantity, 1000) : quantity)),
    ]),
  );

function combine(all: readonly Amounts[], operation: (a: number, b: number) => number): Amounts {
  const result = new Map<string, number>();
  for (const amounts of all) {
    for (const [resource, amount] of amounts) result.set(resource, operation(result.get(resource) ?? 0, amount));
  }
  return result;
}

export const sum = (all: readonly Amounts[]): Amounts => combine(all, (a, b) => a + b);
const highest = (all: readonly Amounts[]): Amounts => combine(all, Math.max);

/** An informer replaces an object that changes, so what is worked out from one stays true. */
function remembered<Key extends object, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const values = new WeakMap<Key, Value>();
  return (key) => {
    const value = values.get(key) ?? compute(key);
    values.set(key, value);
    return value;
  };
}

const isSidecar = ({ restartPolicy }: Container): boolean => restartPolicy === 'Always';

export const allocatableOf = remembered(({ status }: Node) => amountsOf(status?.allocatable));

/** The most that a pod takes at any time, as the kubelet counts it. That includes one of the node's `pods`. */
export const requestsOf = remembered(({ spec, status }: Pod): Amounts => {
  const statuses = [...(status?.containerStatuses ?? []), ...(status?.initContainerStatuses ?? [])];
  // A container that is being made smaller keeps what it has until the kubelet is done.
  function ofContainer({ name, resources }: Container): Amounts {
    const actual = statuses.find((each) => each.name === name);
    return highest(
      [resources?.requests, actual?.resources?.requests, actual?.allocatedResources].map((each) => amountsOf(each)),
    );
  }

  // Init containers run one at a time, each beside the sidecars that come before it.
  let sidecars: Amounts = new Map();
  const stages = (spec?.initContainers ?? []).map((container) => {
    const stage = sum([sidecars, ofContainer(container)]);
    if (isSidecar(container)) sidecars = stage;
    return stage;
  });
  const ofContainers = highest([...stages, sum([sidecars, ...(spec?.containers ?? []).map(ofContainer)])]);
  const ofPod = new Map([...ofContainers, ...amountsOf(spec?.resources?.requests)]);
  return sum([amountsOf({ pods: 1 }), ofPod, amountsOf(spec?.overhead)]);
});

export const hostPortsOf = remembered(({ spec }: Pod): ContainerPort[] =>
  [...(spec?.initContainers?.filter(isSidecar) ?? []), ...(spec?.containers ?? [])]
    .flatMap(({ ports = [] }) => ports)
    .filter(({ hostPort }) => hostPort),
);
