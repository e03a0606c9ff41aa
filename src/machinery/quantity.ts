const QUANTITY = /^([+-]?(?:\d+(?:\.\d*)?|\.\d+))(?:[eE]([+-]?\d+)|([KMGTPE])i|([numkMGTPE]))?$/;
const DECIMAL_SUFFIXES = 'num kMGTPE';
const BINARY_SUFFIXES = ' KMGTPE';

/** The nearest number to a Kubernetes quantity, such as `500m`, `2k`, `1e3` or `1Gi`. Undefined if it is none. */
export function parseQuantity(text: string): number | undefined {
  const [, digits, exponent, binary = ' ', decimal = ' '] = QUANTITY.exec(text) ?? [];
  if (digits === undefined) return undefined;
  const power = exponent ?? 3 * (DECIMAL_SUFFIXES.indexOf(decimal) - DECIMAL_SUFFIXES.indexOf(' '));
  return Number(`${digits}e${power}`) * 1024 ** BINARY_SUFFIXES.indexOf(binary);
}
