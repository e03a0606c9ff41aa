import { hasReason } from '../../../machinery/errors/status.js';
import type { HubObject, ObjectMeta } from '../../../machinery/meta/types.js';
import { NAME_FIELD } from '../../../machinery/selectors/field-selector.js';
import { hubOf } from '../item.js';
import type { Call, Verbs } from '../verbs.js';

type Watch = NonNullable<Verbs['watch']>;

/** The states of the call's object after the one that was seen. Only the object's end ends it; an abort throws. */
export async function* laterStates(
  watch: Watch,
  call: Call,
  seen: Pick<ObjectMeta, 'uid' | 'resourceVersion'>,
): AsyncGenerator<HubObject> {
  let { resourceVersion } = seen;
  for (;;) {
    try {
      for await (const state of statesFromNow(watch, call)) {
        if (state?.metadata.uid !== seen.uid || state === undefined) return;
        if (state.metadata.resourceVersion === resourceVersion) continue;
        ({ resourceVersion } = state.metadata);
        yield state;
      }
    } catch (error) {
      // The reader fell behind the changes that are kept. The present state is still to be had.
      if (!hasReason(error, 'Expired')) throw error;
    }
    call.signal.throwIfAborted();
  }
}

/** Undefined stands for no object. It starts from the present, since the object's own revision may be long forgotten. */
async function* statesFromNow(watch: Watch, call: Call): AsyncGenerator<HubObject | undefined> {
  const batches = watch(call, {
    labelSelector: [],
    fieldSelector: [{ key: NAME_FIELD, operator: 'In', values: [call.name] }],
    freshness: { kind: 'latest' },
    sendInitialEvents: true,
    allowBookmarks: true,
  });
  let exists = false;
  for await (const events of batches) {
    for (const event of events) {
      if (event.type !== 'BOOKMARK') {
        exists = event.type !== 'DELETED';
        yield exists ? hubOf(call.codec.kind, event.item) : undefined;
      } else if (event.endsInitialEvents && !exists) {
        yield undefined;
      }
    }
  }
}
