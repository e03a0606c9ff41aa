import { Malformed } from '../codec/document.js';
import { refuseDeepNesting } from '../codec/nesting.js';
import { quote } from '../errors/field-errors.js';
import { tooLarge } from '../errors/status.js';
import { deleteOwn, isList, isRecord, ownValue, setOwn } from '../json.js';
import { scaledTo } from '../object-size.js';
import { Budget } from './budget.js';

/**
 * The list items that a JSON patch may shift, under the default size limit: 10,000 insertions or removals at the head of
 * a list of 10,000.
 */
const MAX_SHIFTED_ITEMS = 200_000_000;

type Container = unknown[] | Record<string, unknown>;

/** A value that is edited in place through JSON pointers. A pointer that leads nowhere throws Malformed. */
export class JsonDocument {
  #root: unknown;
  readonly #copies: Budget;
  readonly #shifts: Budget;

  /** Each copy can double the object, so together they may add one object's worth, as in Kubernetes. */
  constructor(root: unknown, maxObjectBytes: number) {
    const maxShifted = scaledTo(maxObjectBytes, MAX_SHIFTED_ITEMS);
    this.#root = root;
    this.#copies = new Budget(
      maxObjectBytes,
      () => new Malformed(`the patch copies more than ${maxObjectBytes} bytes`),
    );
    this.#shifts = new Budget(maxShifted, () =>
      tooLarge(`the insertions and removals of a JSON patch may shift at most ${maxShifted} list items`),
    );
  }

  /** Depth is checked here and on a copy, the only places that walk a value. Checking each move would be quadratic. */
  result(): unknown {
    refuseDeepNesting(this.#root);
    return this.#root;
  }

  /** As in Kubernetes, a missing key of an object that exists reads as null. */
  get(pointer: string): unknown {
    return pointer === '' ? this.#root : (childOf(...this.#locate(pointer)) ?? null);
  }

  copyOf(pointer: string): unknown {
    const value = childOf(...this.#locate(pointer)) ?? null;
    refuseDeepNesting(value);
    const text = JSON.stringify(value);
    this.#copies.spend(Buffer.byteLength(text));
    return JSON.parse(text);
  }

  add(pointer: string, value: unknown): void {
    const [parent, key] = this.#locate(pointer);
    if (!isList(parent)) {
      setOwn(parent, key, value);
      return;
    }
    const index = key === '-' ? parent.length : indexAmong(parent.length + 1, key);
    this.#shifts.spend(parent.length - index);
    parent.splice(index, 0, value);
  }

  /** As in Kubernetes, a missing key is added. */
  replace(pointer: string, value: unknown): void {
    if (pointer === '') {
      if (!isRecord(value) && !isList(value)) throw new Malformed('the whole object cannot become a scalar');
      this.#root = value;
      return;
    }
    const [parent, key] = this.#locate(pointer);
    if (isList(parent)) parent[indexAmong(parent.length, key)] = value;
    else setOwn(parent, key, value);
  }

  /** Gives the value that was there. */
  remove(pointer: string): unknown {
    const [parent, key] = this.#locate(pointer);
    const value = childOf(parent, key);
    if (value === undefined) throw new Malformed(`there is no key ${quote(key)}`);
    if (isList(parent)) {
      const index = indexAmong(parent.length, key);
      this.#shifts.spend(parent.length - index);
      parent.splice(index, 1);
    } else {
      deleteOwn(parent, key);
    }
    return value;
  }

  /** Kubernetes ignores whatever comes before the first slash. */
  #locate(pointer: string): [parent: Container, key: string] {
    const steps = pointer.split('/').slice(1).map(unescapeStep);
    const key = steps.pop();
    if (key === undefined) throw new Malformed(`the path ${quote(pointer)} must start with a slash`);
    let parent = asContainer(this.#root, '');
    for (const step of steps) parent = asContainer(childOf(parent, step), step);
    return [parent, key];
  }
}

const unescapeStep = (step: string): string => step.replaceAll('~1', '/').replaceAll('~0', '~');

const childOf = (parent: Container, key: string): unknown =>
  isList(parent) ? parent[indexAmong(parent.length, key)] : ownValue(parent, key);

function asContainer(value: unknown, step: string): Container {
  if (isList(value) || isRecord(value)) return value;
  throw new Malformed(`there is no object or list at ${quote(step)}`);
}

/** As in Kubernetes, a negative index counts from the end. */
function indexAmong(places: number, key: string): number {
  if (!/^[+-]?\d+$/.test(key)) throw new Malformed(`${quote(key)} is not a list index`);
  const index = Number(key);
  if (index >= places || index < -places) throw new Malformed(`the index ${quote(key)} is out of range`);
  return index < 0 ? index + places : index;
}
