import { plane } from '../support/index.js';
import { Placeholders } from './placeholders.js';
import { exchange } from './transport.js';

const USER_AGENT = 'differential/1.0';

const replaceAll = (text, pairs) => pairs.reduce((result, [from, to]) => result.replaceAll(from, to), text);

/** This server or the twin, behind one vocabulary: the real groups' names, and placeholders for made-up values. */
export class Side {
  #groups;
  #placeholders;

  /** `groups` pairs each real group with this side's name for it. */
  constructor(session, groups = []) {
    this.#groups = groups;
    this.#placeholders = new Placeholders(session);
  }

  async send({ path, body, type = 'application/json', method = body === undefined ? 'GET' : 'POST', headers }) {
    const text = typeof body === 'string' ? body : JSON.stringify(this.#placeholders.restoreManagedFields(body));
    const reply = await exchange({
      method,
      path: this.#outgoing(path),
      headers: { 'user-agent': USER_AGENT, ...(text !== undefined && type && { 'content-type': type }), ...headers },
      payload: text && this.#outgoing(text),
    });
    const outcome = this.#incoming({
      code: reply.code,
      mediaType: reply.mediaType,
      encoding: reply.headers['content-encoding']?.join(),
      retryAfter: reply.headers['retry-after']?.join(),
      warnings: reply.headers.warning ?? [],
      body: reply.body,
    });
    this.#placeholders.hideIn(outcome.body);
    return outcome;
  }

  async watch({ path, headers }) {
    const stream = await plane.client.stream(this.#outgoing(path), { headers });
    const next = async () => {
      const line = await stream.next();
      if (line === undefined) return undefined;
      const event = this.#incoming(line);
      const { metadata } = event.object;
      if (event.type === 'BOOKMARK') metadata.resourceVersion = this.#placeholders.position(metadata.resourceVersion);
      else this.#placeholders.hideIn(event.object);
      return event;
    };
    const { status: code, headers: replied } = stream;
    const head = this.#incoming({ code, mediaType: replied['content-type'].split(';')[0], warning: replied.warning });
    return { head, next, close: () => stream.close() };
  }

  /** What a placeholder stands for here. */
  valueOf(placeholder) {
    return this.#placeholders.resolve(placeholder);
  }

  #outgoing(text) {
    return replaceAll(this.#placeholders.resolve(text), this.#groups);
  }

  #incoming(value) {
    return JSON.parse(
      replaceAll(
        JSON.stringify(value),
        this.#groups.map(([real, own]) => [own, real]),
      ),
    );
  }
}
