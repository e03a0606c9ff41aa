import { relative } from 'node:path';

export interface Place {
  readonly file: string;
  readonly line: number;
}

export interface Problem extends Place {
  readonly message: string;
}

export const describeProblem = ({ file, line, message }: Problem): string =>
  `${relative('.', file)}:${line}: ${message}`;

/** Notes a problem and carries on, so that one run shows them all. */
export type Report = (place: Place, message: string) => void;

/** The input cannot be generated from. The message has one `file:line: text` line a problem. */
export class GenerationFailed extends Error {
  override readonly name = 'GenerationFailed';
  readonly problems: readonly Problem[];

  constructor(problems: readonly Problem[]) {
    super(problems.map(describeProblem).join('\n'));
    this.problems = problems;
  }
}

/** Runs `read`, and throws if it reported anything. */
export function throwIfReported<T>(read: (report: Report) => T): T {
  // An alias is read once for each use, and would be reported as often.
  const problems = new Map<string, Problem>();
  const result = read(({ file, line }, message) => problems.set(`${file}:${line}:${message}`, { file, line, message }));
  if (problems.size === 0) return result;
  throw new GenerationFailed([...problems.values()].sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line));
}
