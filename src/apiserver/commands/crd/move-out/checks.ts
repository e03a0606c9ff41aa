import { stringAt } from '../../../../client/fields.js';
import { messageOf } from '../../../../machinery/errors/message-of.js';
import { isRecord } from '../../../../machinery/json.js';
import { serviceBehind } from '../../../cluster/api-services.js';
import { crdDifferences } from '../../../cluster/crd-difference.js';
import { nameOf } from '../../../cluster/objects.js';
import { apiServicePath } from '../../../move/api-services.js';
import { find, send, unlessNotFound } from '../../../move/calls.js';
import { fault, ok, orElse, type Finding } from '../../doctor/finding.js';
import { counted } from '../../terminal.js';
import type { Run } from '../run.js';
import { servedVersionsIn, type Survey } from '../survey.js';
import { type Session } from '../session.js';
import { asRestored, createCrd } from './crds.js';
import { dependentsByResource } from './dependents.js';

/** `onServer` are the server's CRDs. One that the cluster lacks will be created from them. */
export async function checkCrds(session: Session, survey: Survey, onServer: readonly unknown[]): Promise<Finding[]> {
  const faults: Finding[] = [];
  for (const ours of onServer) {
    const name = nameOf(ours);
    const theirs = survey.definitions.find((crd) => nameOf(crd) === name);
    if (!isRecord(theirs)) {
      await createCrd(session, ours, { dryRun: true }).catch((error: unknown) => {
        faults.push(fault(`${name} cannot be created: ${messageOf(error)}`, 'create it yourself'));
      });
      continue;
    }
    if (stringAt(theirs, 'metadata', 'deletionTimestamp')) {
      faults.push(fault(`${name} is being deleted`, 'wait until it has gone'));
    } else if (!crdDifferences(ours, asRestored(theirs, ours)).next().done) {
      const summary = `${name} lacks fields or versions that it has on the server, or has other types or defaults`;
      faults.push(fault(summary, 'apply the CRD that the server runs with'));
    }
  }
  return orElse(faults, ok(`the cluster will keep all that the server's ${counted(onServer.length, 'CRD')} can hold`));
}

/** A server that does not serve the group has nothing to move, and its emptiness must not reach etcd. */
export async function checkRoutes(run: Run, survey: Survey, onServer: readonly unknown[]): Promise<Finding[]> {
  const { namespace, name } = run.channel.address.service;
  const faults: Finding[] = [];
  for (const version of new Set([...onServer.flatMap(servedVersionsIn), ...survey.routes.keys()])) {
    const service = serviceBehind(await find(run, apiServicePath(run.group, version)));
    if (service === `${namespace}/${name}`) continue;
    const cure = service
      ? 'name that server with --service'
      : 'none, if the whole group is in etcd; if only this version is, "crd move-in" gives it to the server';
    faults.push(fault(`${version} is served by ${service ?? 'etcd'}, not by this server`, cure));
  }
  return orElse(faults, ok('the server serves every version'));
}

/** Tries a patch on one dependent of each resource, since a reference that cannot be repaired is found too late. */
export async function checkDependents(session: Session): Promise<Finding[]> {
  const faults: Finding[] = [];
  let count = 0;
  try {
    for await (const dependents of dependentsByResource(session)) {
      count += dependents.length;
      for (const { title, path } of dependents.slice(0, 1)) {
        await send(session, { method: 'PATCH', path, query: { dryRun: 'All' }, body: {} })
          .catch(unlessNotFound)
          .catch((error: unknown) => {
            faults.push(
              fault(`${title} cannot be changed: ${messageOf(error)}`, 'allow that for the time of the move'),
            );
          });
      }
    }
  } catch (error) {
    faults.push(fault(messageOf(error), 'run this again once that API is available, and as a cluster admin'));
  }
  return orElse(faults, ok(`${counted(count)} in the cluster will get new owner references`));
}
