import type { Exchange } from '../exchange.js';

/** Kubernetes' own bounds, in characters. They keep the headers within what every client takes. */
const MAX_TOTAL_LENGTH = 4096;
const MAX_CROWDED_LENGTH = 256;

/** Makes the function that adds a Warning header. A repeat is sent once, since a write may run several times. */
export function warningsFor({ response }: Exchange): (message: string) => void {
  const messages = new Set<string>();
  let crowdedLength = 0;
  return (message) => {
    if (response.headersSent || message === '' || messages.has(message) || crowdedLength >= MAX_TOTAL_LENGTH) return;
    messages.add(message);
    crowdedLength += Math.min(message.length, MAX_CROWDED_LENGTH);
    const all = [...messages];
    const isCrowded = all.join('').length > MAX_TOTAL_LENGTH;
    response.setHeader(
      'warning',
      all.map((text) => toHeader(isCrowded ? text.slice(0, MAX_CROWDED_LENGTH) : text)),
    );
  };
}

function toHeader(message: string): string {
  const quoted = message.replace(/\p{Cc}/gu, ' ').replace(/["\\]/g, '\\$&');
  // Node writes a header's characters as Latin-1, and clients read its bytes as UTF-8.
  return `299 - "${Buffer.from(quoted).toString('latin1')}"`;
}
