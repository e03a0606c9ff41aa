import { booleanAt, listAt, stringAt, stringsAt } from '../../../client/fields.js';
import { StatusError } from '../../../machinery/errors/status.js';
import { valueAt } from '../../../machinery/json.js';
import type { ServerAddress } from '../api-services.js';
import type { Action, MoveContext } from '../move.js';
import { MoveRecord, type Transition } from '../record.js';
import { isServed, type MoveInState, type MovingCrd, type Phase } from './state.js';

const refusal = (message: string) => new StatusError({ code: 409, message });

/** What the command can ask for. A state with no `holder` stops the server that was at work, and is taken up anew. */
export function moveInActions(
  { store, group }: MoveContext,
  record: MoveRecord<MoveInState>,
  wake: () => void,
): Record<string, Action> {
  const moveOut = new MoveRecord(store, 'out', group, (state) => stringAt(state, 'phase'));

  function during(state: MoveInState | undefined, ...phases: Phase[]): MoveInState {
    if (state && phases.includes(state.phase)) return state;
    throw refusal(state ? `the move of ${group} is in the phase "${state.phase}"` : `${group} is not moving in`);
  }

  const transitions: Record<string, Transition<MoveInState>> = {
    start(state, body, tx) {
      const outPhase = moveOut.in(tx);
      if (state) during(state, 'copying', 'copied', 'stopped');
      else if (outPhase === 'out') moveOut.delete(tx);
      else if (outPhase !== undefined) throw refusal(`${group} is moving out`);
      else if (tx.count(`${group}/`) > 0) throw refusal(`the server has objects of ${group} already`);
      return { phase: 'copying', crds: listAt(body, 'crds').map(crdIn), progress: 0, copiedThrough: {} };
    },
    switch: (state, body) => ({ ...during(state, 'copied'), address: addressIn(body) }),
    compare: (state) => ({ ...during(state, 'compared'), phase: 'comparing', holder: undefined, problem: undefined }),
    empty(state, body) {
      const { comparison, copiedThrough, problem } = during(state, 'compared');
      if (!comparison || problem !== undefined) throw refusal('etcd has not been compared with the store');
      if (comparison.conflicts > 0 && !booleanAt(body, 'discardConflicts')) throw refusal('there are conflicts');
      return {
        ...during(state, 'compared'),
        isEmptying: true,
        copiedThrough: { ...copiedThrough, ...comparison.through },
      };
    },
    finish: (state) => void during(state, 'compared'),
    abandon(state) {
      if (state && isServed(state)) throw refusal(`the server serves ${group} already`);
      return (
        state && {
          ...during(state, 'copying', 'copied', 'stopped', 'discarding'),
          phase: 'discarding',
          holder: undefined,
        }
      );
    },
  };

  const actionOf =
    (transition: Transition<MoveInState>): Action =>
    async (request) => {
      const answer = await record.actionFor(transition)(request);
      wake();
      return answer;
    };
  return Object.fromEntries(Object.entries(transitions).map(([name, transition]) => [name, actionOf(transition)]));
}

const crdIn = (crd: unknown): MovingCrd => ({
  name: stringAt(crd, 'name'),
  uid: stringAt(crd, 'uid'),
  plural: stringAt(crd, 'plural'),
  servedVersions: stringsAt(crd, 'servedVersions'),
  storageVersion: stringAt(crd, 'storageVersion'),
  hasOlderObjects: booleanAt(crd, 'hasOlderObjects'),
});

const addressIn = (body: unknown): ServerAddress => ({
  service: {
    namespace: stringAt(body, 'service', 'namespace'),
    name: stringAt(body, 'service', 'name'),
    port: Number(valueAt(body, ['service', 'port'])),
  },
  caBundle: stringAt(body, 'caBundle'),
});
