/**
 * The differences that are allowed, as docs/differences.md lists them. Each takes `{ ours, twin }`, two outcomes or two
 * watch events, and removes in place just the difference that it names.
 */

/** Every object in a reply or an event. */
const objectsIn = ({ body, object }) => {
  const top = body ?? object;
  return (top?.items ?? top?.rows?.map((row) => row.object) ?? [top]).filter((member) => member?.metadata);
};

/** The restaurant works out a pizza's cost, and a CRD cannot. */
function pizzaCost({ ours, twin }) {
  for (const object of [...objectsIn(ours), ...objectsIn(twin)]) {
    if (object.kind !== 'Pizza') continue;
    delete object.status?.cost;
    if (Object.keys(object.status ?? {}).length === 0) delete object.status;
  }
}

const ACCIDENTS = [
  /^resourceVersion should not be set on objects to be created/,
  /^failed to create typed patch object/,
];

/** Upstream forgets to give some of the client's mistakes a code. */
function accidental500(pair) {
  const { ours, twin } = pair;
  const isAccident = twin.code === 500 && ACCIDENTS.some((pattern) => pattern.test(twin.body.message));
  if (isAccident && ours.code >= 400 && ours.code < 500) pair.twin = { ...twin, code: ours.code, body: ours.body };
}

/** A built-in kind leaves an empty `continue` out, and a CRD does not. */
function emptyContinue({ twin }) {
  if (twin.body?.metadata?.continue === '') delete twin.body.metadata.continue;
}

/** These hold for every request. */
export const STANDING = [pizzaCost, accidental500, emptyContinue];

/**
 * For one request, where the contract shows a built-in kind and a CRD answering with different codes, and this server
 * sides with the built-in. Both codes must be just these; the case asserts the rest of our answer.
 */
export const asBuiltIn = (codes) => (pair) => {
  if (pair.ours.code === codes.ours && pair.twin.code === codes.twin) pair.twin = pair.ours;
};
