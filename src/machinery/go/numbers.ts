// Doubles as text, the way Go's strconv reads and writes them.

const DECIMAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;
const HEXADECIMAL = /^([+-]?)0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?p([+-]?\d+)$/i;
const MISPLACED_UNDERSCORE = { decimal: /(?<!\d)_|_(?!\d)/, hexadecimal: /(?<![\da-fx])_|_(?![\da-f])/i };

/** Undefined if the text is no number, or one that is too large. */
export function parseDouble(text: string): number | undefined {
  if (/^[+-]?inf(?:inity)?$/i.test(text)) return text.startsWith('-') ? -Infinity : Infinity;
  if (/^nan$/i.test(text)) return NaN;
  const isHexadecimal = /^[+-]?0x/i.test(text);
  if (MISPLACED_UNDERSCORE[isHexadecimal ? 'hexadecimal' : 'decimal'].test(text)) return undefined;
  const plain = text.replaceAll('_', '');
  const value = isHexadecimal ? parseHexadecimal(plain) : DECIMAL.test(plain) ? Number(plain) : NaN;
  return Number.isFinite(value) ? value : undefined;
}

function parseHexadecimal(text: string): number {
  const [, sign, whole, fraction = '', exponent] = HEXADECIMAL.exec(text) ?? [];
  if (whole === undefined) return NaN;
  const digits = (whole + fraction).replace(/^0+/, '');
  // More digits than a double holds only decide its rounding.
  const kept = digits.length > 30 ? digits.slice(0, 29) + (/[^0]/.test(digits.slice(29)) ? '1' : '0') : digits;
  const power = Number(exponent) + 4 * (digits.length - kept.length - fraction.length);
  const half = Math.trunc(power / 2);
  const value = kept === '' ? 0 : Number(`0x${kept}`) * 2 ** half * 2 ** (power - half);
  return sign === '-' ? -value : value;
}

export const signOf = (value: number): string => (value < 0 || Object.is(value, -0) ? '-' : '');

const nonFinite = (value: number): string => (Number.isNaN(value) ? 'NaN' : value > 0 ? '+Inf' : '-Inf');

function shortestDigits(value: number): { digits: string; exponent: number } {
  const [mantissa = '', exponent] = Math.abs(value).toExponential().split('e');
  return { digits: mantissa.replace('.', ''), exponent: Number(exponent) };
}

/** `%g`: `100000`, but `1e+06`. */
export function formatShortest(value: number): string {
  if (!Number.isFinite(value)) return nonFinite(value);
  const { exponent } = shortestDigits(value);
  if (exponent >= -4 && exponent < 6) return formatPlain(value);
  return value.toExponential().replace(/e([+-])(\d)$/, 'e$10$2');
}

/** The fewest digits that read back as the value, and never an exponent. */
export function formatPlain(value: number): string {
  const { digits, exponent } = shortestDigits(value);
  return (
    signOf(value) +
    withPoint(digits + '0'.repeat(Math.max(0, exponent + 1 - digits.length)), digits.length - 1 - exponent)
  );
}

/** `%.Nf`. */
export const formatFixed = (value: number, decimals: number): string =>
  Number.isFinite(value) ? signOf(value) + withPoint(String(scaled(value, decimals)), decimals) : nonFinite(value);

/** The parts of `%.Ne`, less the sign. The value must be finite. */
export function scientific(value: number, decimals: number): { mantissa: string; exponent: number } {
  let { exponent } = shortestDigits(value);
  if (String(scaled(value, decimals - exponent)).length > decimals + 1) exponent++;
  return { mantissa: withPoint(String(scaled(value, decimals - exponent)), decimals), exponent };
}

function withPoint(digits: string, decimals: number): string {
  if (decimals <= 0) return digits;
  const padded = digits.padStart(decimals + 1, '0');
  return `${padded.slice(0, -decimals)}.${padded.slice(-decimals)}`;
}

/** The magnitude times a power of ten, exactly, with a half rounded to even. `toFixed` would round it up. */
function scaled(value: number, power: number): bigint {
  let [whole, denominator] = [Math.abs(value), 1n];
  while (!Number.isInteger(whole)) [whole, denominator] = [whole * 2 ** 64, denominator << 64n];
  const numerator = BigInt(whole) * 10n ** BigInt(Math.max(power, 0));
  denominator *= 10n ** BigInt(Math.max(-power, 0));
  const [quotient, twiceRest] = [numerator / denominator, 2n * (numerator % denominator)];
  return twiceRest > denominator || (twiceRest === denominator && quotient % 2n === 1n) ? quotient + 1n : quotient;
}

/** Decimal digits, with a sign or without. Undefined beyond 20 of them, which no 64-bit number has. */
export function parseInteger(text: string): bigint | undefined {
  if (!/^[+-]?\d+$/.test(text)) return undefined;
  const digits = text.replace(/^[+-]?0*/, '');
  return digits.length > 20 ? undefined : BigInt(digits) * (text.startsWith('-') ? -1n : 1n);
}
