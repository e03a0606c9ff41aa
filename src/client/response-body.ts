const NEWLINE = 0x0a;

export class AnswerTooLarge extends Error {}

const tooLarge = (what: string, maxBytes: number): Error =>
  new AnswerTooLarge(`the cluster sent ${what} of more than ${maxBytes} bytes`);

export async function readText(body: AsyncIterable<Buffer>, maxBytes: number): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of body) {
    bytes += chunk.length;
    if (bytes > maxBytes) throw tooLarge('an answer', maxBytes);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

export async function* readLines(body: AsyncIterable<Buffer>, maxLineBytes: number): AsyncGenerator<string> {
  for await (const lines of readLineBatches(body, maxLineBytes)) yield* lines;
}

/** The lines that each chunk completes. They are cut as bytes, since a chunk may end inside a character. */
export async function* readLineBatches(body: AsyncIterable<Buffer>, maxLineBytes: number): AsyncGenerator<string[]> {
  let parts: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of body) {
    const lines: string[] = [];
    for (let start = 0; start < chunk.length;) {
      const newline = chunk.indexOf(NEWLINE, start);
      const end = newline === -1 ? chunk.length : newline;
      parts.push(chunk.subarray(start, end));
      bytes += end - start;
      if (bytes > maxLineBytes) throw tooLarge('a line', maxLineBytes);
      if (newline === -1) break;
      if (bytes > 0) lines.push(Buffer.concat(parts).toString());
      [parts, bytes, start] = [[], 0, end + 1];
    }
    if (lines.length > 0) yield lines;
  }
  if (bytes > 0) yield [Buffer.concat(parts).toString()];
}
