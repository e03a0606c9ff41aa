const PLACEHOLDER = /\b(?:rv|uid|list|continue|generated)-\d+-\d+\b|\btime-\d+\b/g;
const RANDOM_SUFFIX = /^[bcdfghjklmnpqrstvwxz2456789]{5}$/;
const MAX_GENERATED_PREFIX = 58;

const entryOrder = ({ operation, time, manager, apiVersion, subresource }) =>
  [operation, time, manager, apiVersion, subresource].join('\0');
const byEntryOrder = (a, b) => Number(entryOrder(a) > entryOrder(b)) - Number(entryOrder(a) < entryOrder(b));

/** An age may tick between the two replies, and the standard columns' descriptions are each server's own prose. */
function hideTableText({ columnDefinitions, rows }) {
  for (const column of columnDefinitions ?? []) if (['Name', 'Age'].includes(column.name)) delete column.description;
  for (const { cells } of rows) if (/^\d+s$/.test(cells.at(-1))) cells[cells.length - 1] = 'age';
}

/**
 * Stands in for the values that one side makes up. A value is named after the step that first showed it, as in
 * `rv-3-0`, so the two sides agree exactly when the same things changed. A time is named after its era.
 */
export class Placeholders {
  #session;
  #values = new Map();
  #names = new Map();
  #managedFields = new Map();

  /** `session` has the current `step`, and `eras`: the time at which each began. */
  constructor(session) {
    this.#session = session;
  }

  /** Changes an object, a list, a Table or a Status in place. */
  hideIn(body) {
    if (body?.details?.uid) body.details.uid = this.#name('uid', body.details.uid);
    if (body?.metadata === undefined) return;
    const members = body.items ?? body.rows?.map(({ object }) => object);
    if (body.kind === 'Table') hideTableText(body);
    if (members === undefined) return this.#hideInMetadata(body.metadata);
    for (const member of members) this.hideIn(member);
    // etcd's revision moves with every kind in the cluster, so a list's may or may not repeat another.
    if (body.metadata.resourceVersion) body.metadata.resourceVersion = this.position(body.metadata.resourceVersion);
    if (body.metadata.continue) body.metadata.continue = this.#fresh('continue', body.metadata.continue);
  }

  /** A name for a place in the store's history that is no object's own. */
  position(resourceVersion) {
    return this.#fresh('list', resourceVersion);
  }

  /** The text with this side's values for the placeholders in it. */
  resolve(text) {
    return text.replace(PLACEHOLDER, (name) =>
      name.startsWith('time-') ? this.#session.eras[name.slice('time-'.length)] : (this.#values.get(name) ?? name),
    );
  }

  /** An object that is sent back with the managedFields that it came with gets their true times and order again. */
  restoreManagedFields(body) {
    const managedFields = this.#managedFields.get(
      JSON.stringify([body?.metadata?.name, body?.metadata?.managedFields]),
    );
    return managedFields ? { ...body, metadata: { ...body.metadata, managedFields } } : body;
  }

  #hideInMetadata(metadata) {
    const prefix = metadata.generateName?.slice(0, MAX_GENERATED_PREFIX);
    if (prefix && metadata.name?.startsWith(prefix) && RANDOM_SUFFIX.test(metadata.name.slice(prefix.length))) {
      metadata.name = this.#name('generated', metadata.name);
    }
    if (metadata.resourceVersion) metadata.resourceVersion = this.#name('rv', metadata.resourceVersion);
    if (metadata.uid) metadata.uid = this.#name('uid', metadata.uid);
    for (const owner of metadata.ownerReferences ?? []) owner.uid = this.#names.get(`uid ${owner.uid}`) ?? owner.uid;
    for (const field of ['creationTimestamp', 'deletionTimestamp']) {
      if (metadata[field]) metadata[field] = this.#era(metadata[field]);
    }
    if (metadata.managedFields) this.#hideInManagedFields(metadata);
  }

  #hideInManagedFields(metadata) {
    const entries = metadata.managedFields;
    metadata.managedFields = entries.map((entry) => (entry.time ? { ...entry, time: this.#era(entry.time) } : entry));
    // The order hangs on the second in which each write fell. A wrong order stays, to show as a difference.
    const inOrder = entries.every((entry, index) => index === 0 || byEntryOrder(entries[index - 1], entry) <= 0);
    if (inOrder) metadata.managedFields.sort(byEntryOrder);
    this.#managedFields.set(JSON.stringify([metadata.name, metadata.managedFields]), entries);
  }

  /** A time in another form, or from before the session, is the client's own and stays. */
  #era(time) {
    const era = this.#session.eras.findLastIndex((start) => start <= time);
    return era >= 0 && /:\d\dZ$/.test(time) && Date.parse(time) <= Date.now() ? `time-${era}` : time;
  }

  #name(kind, value) {
    const key = `${kind} ${value}`;
    if (!this.#names.has(key)) this.#names.set(key, this.#fresh(kind, value));
    return this.#names.get(key);
  }

  #fresh(kind, value) {
    for (let index = 0; ; index++) {
      const name = `${kind}-${this.#session.step}-${index}`;
      if (this.#values.has(name)) continue;
      this.#values.set(name, value);
      return name;
    }
  }
}
