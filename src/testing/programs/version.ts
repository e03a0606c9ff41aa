import { devNull } from 'node:os';
import { messageOf } from '../../machinery/errors/message-of.js';
import type { Program } from './catalog.js';
import { runOrThrow } from './child.js';

/** macOS scans a large program before its first run. */
const PROBE_TIMEOUT_MS = 60_000;

export const describeVersions = ({ versions: { from, through } }: Program): string =>
  from === through ? from : `${from} to ${through.includes('.') ? through : `${through}.x`}`;

/** Why the file will not do as the program, or undefined if it will. */
export async function objectionTo(file: string, program: Program, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  let output: string;
  try {
    // Some kubectl wrappers ask the user's current cluster which version to be.
    const options = { env: { ...env, KUBECONFIG: devNull }, timeoutMs: PROBE_TIMEOUT_MS };
    output = await runOrThrow([file, ...program.versionArgs], options);
  } catch (error) {
    return messageOf(error);
  }
  const version = /\d+\.\d+/.exec(output)?.[0];
  if (version === undefined) return `${file} does not say its version`;
  const fits = compare(version, program.versions.from) >= 0 && compare(version, program.versions.through) <= 0;
  return fits ? undefined : `${file} is version ${version}`;
}

/** Compares as many parts as the bound has. */
function compare(version: string, bound: string): number {
  const parts = version.split('.');
  const differences = bound.split('.').map((part, index) => Number(parts[index]) - Number(part));
  return differences.find((difference) => difference !== 0) ?? 0;
}
