export const VERSION_NAME = /^v([1-9]\d*)(?:(alpha|beta)([1-9]\d*))?$/;

/** Sorts the preferred version first: stable before beta before alpha; within each, the higher numbers first. */
export function compareVersions(a: string, b: string): number {
  const [first, second] = [priorityOf(a), priorityOf(b)];
  return second.stability - first.stability || second.major - first.major || second.minor - first.minor;
}

function priorityOf(version: string): { stability: number; major: number; minor: number } {
  const [, major, stage = 'stable', minor = 0] = VERSION_NAME.exec(version) ?? [];
  return { stability: ['alpha', 'beta', 'stable'].indexOf(stage), major: Number(major), minor: Number(minor) };
}
