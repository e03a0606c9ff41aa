/** Which of the shipped deployments suits a cluster. */
export function installAdvice(controlPlaneNodes: number): { setup: string; command: string } {
  if (controlPlaneNodes === 1) {
    return { setup: 'a DaemonSet with level on the host', command: 'kubectl apply -k artifacts/deployment' };
  }
  if (controlPlaneNodes > 1) {
    return {
      setup: 'a DaemonSet with PostgreSQL',
      command: 'create the Secret "database", then kubectl apply -k artifacts/variants/daemonset-postgres',
    };
  }
  return {
    setup: 'a one-pod StatefulSet with level on a volume claim, or a Deployment with PostgreSQL',
    command: 'kubectl apply -k artifacts/variants/statefulset-level, or artifacts/variants/deployment-postgres',
  };
}
