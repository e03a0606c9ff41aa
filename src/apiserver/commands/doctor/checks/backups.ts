import { backupState } from '../../../cluster/backup-record.js';
import { fault, ok, warning, type Finding } from '../finding.js';
import { corePath, type Installation } from '../installation.js';

/** Whether the store could be brought back, by what the backup job has reported. */
export async function checkBackups(installation: Installation): Promise<Finding[]> {
  const { namespace, api } = installation;
  const workload = await installation.workload();
  const record = workload.objectNamedBy('backup-record');
  if (!record)
    return [warning('the server takes no backups', "set the chart's backup.enabled, unless you take your own")];
  const configMap = await installation.find(corePath(record.namespace, 'configmaps', record.name));
  if (configMap === undefined)
    return [fault(`the ConfigMap ${record.namespace}/${record.name} is missing`, 'apply the manifests again')];

  const { failure, archive, sharesDisk, newest, isStale } = backupState(configMap, Date.now());
  const backUp = `${api.name} maintain backup -n ${namespace}`;
  const sendAway = `set the chart's backup.url, or create the Secret ${namespace}/backup with BACKUP_URL, as the manual shows`;
  const latest = newest ? `the newest is ${newest.name}, of ${newest.takenAt.toISOString()}` : 'none has been taken';
  const findings: Finding[] = [];
  if (failure) findings.push(fault(`the last backup failed: ${failure}`, `mend that, and run: ${backUp}`));
  if (isStale)
    findings.push(
      fault(
        `backups are stale: ${latest}`,
        `see why with "kubectl -n ${namespace} describe cronjob backup", and run: ${backUp}`,
      ),
    );
  if (sharesDisk) findings.push(warning("backups share the store's disk, and would be lost with it", sendAway));
  if (archive === '')
    findings.push(warning("backups have nowhere to go, so only the database's own protect the objects", sendAway));
  else if (archive === undefined && findings.length === 0)
    findings.push(warning('the first backup is not due yet', `take it now: ${backUp}`));
  else if (newest && !isStale) findings.push(ok(`${latest}, in ${archive ?? ''}`));
  return findings;
}
