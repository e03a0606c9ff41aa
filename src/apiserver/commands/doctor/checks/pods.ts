import { listAt, stringAt } from '../../../../client/fields.js';
import { conditionOf, holds } from '../../../cluster/objects.js';
import { counted } from '../../terminal.js';
import { fault, ok, orElse, type Finding } from '../finding.js';
import { corePath, type Installation } from '../installation.js';
import type { Workload } from '../workload.js';

const PULL_FAILURES = ['ErrImagePull', 'ImagePullBackOff', 'ErrImageNeverPull', 'InvalidImageName'];

export async function checkPods(installation: Installation): Promise<Finding[]> {
  const { namespace, podSelector } = installation;
  const pods = await installation.pods();
  const workload = await installation.findWorkload();
  if (!workload) {
    const cure = 'apply the manifests again, or pass --namespace if the server is elsewhere';
    return [fault(`the namespace ${namespace} has no workload whose pods are labelled ${podSelector}`, cure)];
  }
  if (workload.isStopped) {
    const cure = `unless a "maintain" command is still at work, run it again, or run: ${installation.api.name} maintain resume -n ${namespace}`;
    return [fault(`${workload.reference} is stopped for maintenance`, cure)];
  }
  if (pods.length === 0) return [noPods(workload)];

  const faults = pods.filter((pod) => !holds(pod, 'Ready')).map((pod) => whyUnready(pod, namespace));
  if (workload.isOnLevel && pods.length > 1) {
    const cure = 'run one pod, as the manifests do, or move to PostgreSQL with "maintain move-to-postgres"';
    faults.unshift(fault(`${pods.length} pods run on level, where each has a store of its own`, cure));
  }
  return orElse(faults, ok(`${counted(pods.length, 'pod')} of ${workload.reference} ready`));
}

/** A DaemonSet on level has no pod until the placement's has labelled a node. */
export async function checkPlacement(installation: Installation): Promise<Finding[]> {
  if ((await installation.pods()).length > 0) return [];
  const query = { labelSelector: 'app.kubernetes.io/component=placement' };
  const pods = listAt(await installation.get(corePath(installation.namespace, 'pods'), query), 'items');
  if (pods.length === 0 || pods.some((pod) => holds(pod, 'Ready'))) return [];
  const [status] = listAt(pods[0], 'status', 'initContainerStatuses');
  const messageIn = (state: string) => stringAt(status, state, 'terminated', 'message').trim();
  const message = (messageIn('state') || messageIn('lastState')).replace(/^error: /, '');
  return [message ? fault('the server has no node', message) : whyUnready(pods[0], installation.namespace)];
}

const noPods = ({ reference, namespace }: Workload): Finding =>
  fault(
    `${reference} has no pods`,
    `see the events in "kubectl -n ${namespace} describe ${reference}". A DaemonSet needs a node that fits its ` +
      'node selector, and a hostPath needs the namespace label pod-security.kubernetes.io/enforce=privileged',
  );

export function whyUnready(pod: unknown, namespace: string): Finding {
  const name = stringAt(pod, 'metadata', 'name');
  const kubectl = `kubectl -n ${namespace}`;
  const scheduled = conditionOf(pod, 'PodScheduled');
  if (stringAt(scheduled, 'status') === 'False') {
    const cure = 'give it a node: free some room, or correct its node selector, tolerations or volume claim';
    return fault(`${name} cannot be scheduled: ${stringAt(scheduled, 'message')}`, cure);
  }

  const containers = [...listAt(pod, 'status', 'initContainerStatuses'), ...listAt(pod, 'status', 'containerStatuses')];
  const stuck = containers.find((each) => !['', 'PodInitializing'].includes(waiting(each, 'reason')));
  const reason = waiting(stuck, 'reason');
  if (PULL_FAILURES.includes(reason)) {
    const cure = "load the image into the node, or correct the image's name and pull secrets";
    return fault(`${name} cannot pull the image ${stringAt(stuck, 'image')} (${reason})`, cure);
  }
  if (reason === 'CrashLoopBackOff') {
    return stringAt(stuck, 'lastState', 'terminated', 'reason') === 'OOMKilled'
      ? fault(`${name} is in a crash loop, out of memory`, 'raise its memory limit, and the heap size with it')
      : fault(
          `${name} is in a crash loop`,
          `read why: ${kubectl} logs ${name} -c ${stringAt(stuck, 'name')} --previous`,
        );
  }
  if (reason) {
    const why = [reason, waiting(stuck, 'message')].filter(Boolean).join(': ');
    return fault(`${name} has not started: ${why}`, `see its events: ${kubectl} describe pod ${name}`);
  }
  return fault(`${name} is not ready`, `its log says what it waits for: ${kubectl} logs ${name}`);
}

const waiting = (container: unknown, field: string): string => stringAt(container, 'state', 'waiting', field);
