import { messageOf } from '../../../machinery/errors/message-of.js';
import { valueAt } from '../../../machinery/json.js';
import { send } from '../../move/calls.js';
import { addSpare, hasSpare } from '../../move/spare-version.js';
import { fault, ok, orElse, type Finding } from '../doctor/finding.js';
import { ADMISSION_GROUP } from './admission.js';
import { RBAC_GROUP } from './grant.js';
import type { Session } from './session.js';
import type { Survey } from './survey.js';

/** `verbs` are those that the move needs on the group's own objects. */
export async function checkRights(
  session: Session,
  { crds, definitions }: Survey,
  verbs = ['list', 'watch', 'patch', 'delete'],
): Promise<Finding[]> {
  const manage = ['create', 'patch', 'delete'];
  const missing = await missingRights(session, [
    { verbs, group: session.group, resource: '*' },
    { verbs: ['patch'], group: 'apiextensions.k8s.io', resource: 'customresourcedefinitions' },
    { verbs: manage, group: 'apiregistration.k8s.io', resource: 'apiservices' },
    { verbs: manage, group: RBAC_GROUP, resource: 'clusterroles' },
    { verbs: manage, group: RBAC_GROUP, resource: 'clusterrolebindings' },
    { verbs: manage, group: ADMISSION_GROUP, resource: 'validatingadmissionpolicies' },
    { verbs: manage, group: ADMISSION_GROUP, resource: 'validatingadmissionpolicybindings' },
  ]);
  if (missing.length > 0) return [fault(`you may not ${missing.join(', ')}`, 'run this as a cluster admin')];
  const faults: Finding[] = [];
  for (const { name } of crds.filter((_, index) => !hasSpare(definitions[index]))) {
    await addSpare(session, name, { dryRun: true }).catch((error: unknown) => {
      faults.push(fault(`${name} cannot be changed: ${messageOf(error)}`, 'lift that rule for the time of the move'));
    });
  }
  return orElse(faults, ok('you may make every change of the plan'));
}

interface Right {
  readonly verbs: readonly string[];
  readonly group: string;
  readonly resource: string;
}

/** Those that the user does not have, each as `VERB RESOURCE.GROUP`. */
async function missingRights({ client }: Session, rights: readonly Right[]): Promise<string[]> {
  const path = '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews';
  const missing: string[] = [];
  for (const { verbs, group, resource } of rights) {
    for (const verb of verbs) {
      const body = { spec: { resourceAttributes: { verb, group, resource } } };
      const review = await send({ client }, { method: 'POST', path, body });
      if (valueAt(review, ['status', 'allowed']) !== true) missing.push(`${verb} ${resource}.${group}`);
    }
  }
  return missing;
}
