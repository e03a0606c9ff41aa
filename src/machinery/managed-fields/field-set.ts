/**
 * A set of paths into an object, as a tree. A path element is spelled as in managedFields: `f:name` for a field,
 * `k:{...}` for an item of a keyed list and `v:...` for a member of a set. A path can be in the set without those below
 * it, and the other way round.
 */
export interface FieldSet {
  /** Whether the path that leads here is in the set. */
  readonly isMember: boolean;
  /** None of them is empty. */
  readonly children: ReadonlyMap<string, FieldSet>;
}

export const NO_FIELDS: FieldSet = { isMember: false, children: new Map() };
export const LEAF: FieldSet = { isMember: true, children: NO_FIELDS.children };

export const isEmpty = ({ isMember, children }: FieldSet): boolean => !isMember && children.size === 0;

export const childOf = (set: FieldSet, element: string): FieldSet => set.children.get(element) ?? NO_FIELDS;

/** Builds one level of a set, with a child for each entry of `source`. */
export function fieldSet<T>(
  isMember: boolean,
  source: Iterable<readonly [string, T]>,
  toChild: (value: T, element: string) => FieldSet,
): FieldSet {
  let children: Map<string, FieldSet> | undefined;
  for (const [element, value] of source) {
    const child = toChild(value, element);
    if (!isEmpty(child)) (children ??= new Map()).set(element, child);
  }
  if (children !== undefined) return { isMember, children };
  return isMember ? LEAF : NO_FIELDS;
}

/** Takes all the sets at once: joining them one by one would copy the first again for each of the others. */
export function union(sets: readonly FieldSet[]): FieldSet {
  const [first = NO_FIELDS, second = NO_FIELDS] = sets;
  if (sets.length <= 2 && (isEmpty(second) || second === first)) return first;
  if (sets.length === 2 && isEmpty(first)) return second;
  const children: [string, FieldSet][] = [];
  for (const set of sets) for (const child of set.children) children.push(child);
  return unionByElement(
    sets.some((set) => set.isMember),
    children,
  );
}

/** Builds one level of a set from children that may share a path element. */
export function unionByElement(isMember: boolean, children: Iterable<readonly [string, FieldSet]>): FieldSet {
  const byElement = new Map<string, FieldSet[]>();
  for (const [element, child] of children)
    if (byElement.get(element)?.push(child) === undefined) byElement.set(element, [child]);
  return fieldSet(isMember, byElement, union);
}

export const intersection = (a: FieldSet, b: FieldSet): FieldSet =>
  isEmpty(b)
    ? b
    : fieldSet(a.isMember && b.isMember, a.children, (child, element) => intersection(child, childOf(b, element)));

export const difference = (a: FieldSet, b: FieldSet): FieldSet =>
  isEmpty(b)
    ? a
    : fieldSet(a.isMember && !b.isMember, a.children, (child, element) => difference(child, childOf(b, element)));

/** Every member, as its elements. At each level those that end there come first, as Kubernetes lists them. */
export function* pathsOf(set: FieldSet, prefix: readonly string[] = []): Generator<readonly string[]> {
  const elements = [...set.children.keys()].sort();
  for (const element of elements) if (childOf(set, element).isMember) yield [...prefix, element];
  for (const element of elements) yield* pathsOf(childOf(set, element), [...prefix, element]);
}
