import { hasCode } from '../../../../client/api-error.js';
import { booleanAt, stringAt } from '../../../../client/fields.js';
import { messageOf } from '../../../../machinery/errors/message-of.js';
import { valueAt } from '../../../../machinery/json.js';
import { conditionOf, holds } from '../../../cluster/objects.js';
import { counted } from '../../terminal.js';
import { fault, ok, orElse, unchecked, type Finding } from '../finding.js';
import { type ApiService, type Installation } from '../installation.js';
import { clashingCrds } from './crds.js';

const REAPPLY = 'apply the manifests again';
const NO_ENDPOINTS = "no ready pod is behind the Service: cure the pods, or correct the Service's selector";
/** By the reason in the Available condition. */
const CURES = new Map([
  ['ServiceNotFound', `the Service is gone: ${REAPPLY}`],
  ['ServicePortError', `the Service lacks the APIService's port: ${REAPPLY}`],
  ['EndpointsNotFound', NO_ENDPOINTS],
  ['MissingEndpoints', NO_ENDPOINTS],
]);
const UNREACHABLE =
  'kube-apiserver gets no good answer from the pod: if that is ready, open firewalls and network policies to its ' +
  'port (private GKE allows only 443 and 10250), or use the host network';

export async function checkApiServices(installation: Installation): Promise<Finding[]> {
  const services = await installation.apiServices();
  const crds = await clashingCrds(installation);
  // Applying the manifests, which cures most other faults here, would hide a CRD's objects.
  if (crds.length > 0) return crds;
  const registers = (await installation.findWorkload().catch(() => undefined))?.flag('register-service') !== undefined;
  const absence = registers
    ? `the server creates it once it is ready, so cure any fault above, then read: ${installation.logsCommand}`
    : REAPPLY;
  const faults = services.flatMap((service) =>
    service.object === undefined ? [fault(`${service.name} is missing`, absence)] : faultsOf(service, installation),
  );
  return orElse(faults, ok(`${counted(services.length, 'APIService')} Available`));
}

function faultsOf({ name, object }: ApiService, installation: Installation): Finding[] {
  if (!valueAt(object, ['spec', 'service'])) return [fault(`${name} names no Service`, REAPPLY)];
  if (holds(object, 'Available')) return [];
  const condition = conditionOf(object, 'Available');
  const reason = stringAt(condition, 'reason') || 'no condition yet';
  const summary = `${name} is not Available (${reason}): ${stringAt(condition, 'message')}`;
  return [fault(summary, CURES.get(reason) ?? tlsCure(summary, installation) ?? UNREACHABLE)];
}

export async function checkTlsVerification(installation: Installation): Promise<Finding[]> {
  const services = (await installation.apiServices()).filter(({ object }) => object !== undefined);
  if (services.length === 0) throw new Error('there is no APIService');
  const faults = services.flatMap(({ name, object }) => {
    if (booleanAt(object, 'spec', 'insecureSkipTLSVerify')) {
      const cure = `kubectl patch apiservice ${name} --type=merge -p '{"spec":{"insecureSkipTLSVerify":false}}'`;
      return [fault(`${name} has insecureSkipTLSVerify, so anyone on the network can pose as the server`, cure)];
    }
    if (stringAt(object, 'spec', 'caBundle')) return [];
    return [fault(`${name} has no caBundle`, caBundleCure(installation))];
  });
  return orElse(faults, ok('every APIService has a caBundle, and none skips verification'));
}

/** Before 1.36, the aggregator does not verify the certificate when it sets Available, so only a real request shows a wrong CA. */
export async function checkLists(installation: Installation): Promise<Finding[]> {
  const paths = installation.api.resources
    .filter(({ home }) => home.type !== 'computed')
    .flatMap(({ kind }) => kind.versions.map(({ apiVersion }) => `/apis/${apiVersion}/${kind.plural}`));
  const list = (path: string) =>
    installation.get(path, { limit: '1' }).then(
      () => [],
      (error: unknown) => [failedList(path, error, installation)],
    );
  const findings = (await Promise.all(paths.map(list))).flat();
  return orElse(findings, ok(`${counted(paths.length, 'list')} answered through the aggregator`));
}

function failedList(path: string, error: unknown, installation: Installation): Finding {
  if (hasCode(error, 403)) return unchecked(error);
  const summary = `${path} fails: ${messageOf(error)}`;
  const otherwise = `cure any fault above, then read the log: ${installation.logsCommand}`;
  return fault(summary, tlsCure(summary, installation) ?? otherwise);
}

/** Undefined unless the aggregator's message says that it refused the server's certificate. */
function tlsCure(message: string, installation: Installation): string | undefined {
  // With no caBundle, Go turns to the system's CAs, and an image may have none.
  if (/x509: (certificate signed by unknown authority|failed to load system roots)/.test(message)) {
    return `the caBundle is not the server's CA: ${caBundleCure(installation)}`;
  }
  if (!message.includes('x509:')) return undefined;
  return "the server needs a current certificate for its Service's name, NAME.NAMESPACE.svc, from a current CA in the caBundle";
}

const caBundleCure = ({ logsCommand }: Installation): string =>
  `a running server (or cert-manager's injector) sets it, so stop whatever overwrites it, and read the log: ${logsCommand}`;
