import { isIP } from 'node:net';
import { InvalidArgumentError } from 'commander';

/** Reads a flag's text, or throws what is wrong with it. */
export type FlagParser<T> = (text: string) => T;

export const integerBetween =
  (min: number, max: number): FlagParser<number> =>
  (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${min} to ${max}.`);
  };

export const ipAddress: FlagParser<string> = (text) => {
  if (isIP(text) === 0) throw new InvalidArgumentError('It must be an IP address, such as 0.0.0.0 or ::1.');
  return text;
};

/** For a flag of upstream's that has no meaning here. */
export const refusedBecause =
  (why: string): FlagParser<never> =>
  () => {
    throw new InvalidArgumentError(why);
  };
