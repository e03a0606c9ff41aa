import { expect } from 'chai';
import { toTime } from '../../../src/machinery/meta/scalars.js';
import { eventually, freshNamespace } from '../support/index.js';
import { kubectl, sample } from '../support/restaurant.js';
import { twinGroups, useTwins } from '../support/twin.js';
import { STANDING } from './allowances.js';
import { Side } from './side.js';

/** Of a failure, what a program acts on. The wording is for people, and each case asserts what it needs of it. */
function withoutWording(status) {
  if (status?.kind !== 'Status') return status;
  const { message: _message, details: { causes = [], ...details } = {}, ...rest } = status;
  return { ...rest, details, causes: causesOf({ details: { causes } }) };
}

/** Such as `FieldValueRequired spec.title`, sorted. */
export const causesOf = (status) =>
  (status.details?.causes ?? []).map(({ reason, field }) => [reason, field].filter(Boolean).join(' ')).sort();

function expectAlike(ours, twin, { label, allow = [] }) {
  const pair = structuredClone({ ours, twin });
  for (const allowance of [...STANDING, ...allow]) allowance(pair);
  const comparable = ({ body, object, warnings, ...rest }) => ({
    ...rest,
    warnings: warnings?.toSorted(),
    body: withoutWording(body ?? object),
  });
  const said = [ours, twin].map(({ body, object }) => (body ?? object)?.message ?? 'no message');
  const context = `${label}\n  ours (actual): ${said[0]}\n  twin (expected): ${said[1]}\n`;
  expect(comparable(pair.ours), context).to.deep.equal(comparable(pair.twin));
}

/**
 * One conversation with this server and with the twin, in a namespace of its own. Requests and outcomes use the real
 * groups' names and hold placeholders, so any part of an outcome can go into a later request.
 */
export class Session {
  step = 0;
  eras = [toTime(new Date())];
  ours = new Side(this);
  twin;
  namespace;
  #streams = [];

  /** `groups` pairs each real group with the twin's name for it. */
  constructor(namespace, groups = [...twinGroups]) {
    this.twin = new Side(this, groups);
    this.namespace = namespace;
  }

  /**
   * Sends `{ method, path, body, type, headers, allow }` to both, and fails if they answer differently. Gives this
   * server's `{ code, body, warnings, mediaType, encoding, retryAfter }`.
   */
  async send(request) {
    this.step++;
    const [ours, twin] = await Promise.all([this.ours.send(request), this.twin.send(request)]);
    const label = `step ${this.step}: ${JSON.stringify(request).slice(0, 1000)}`;
    expectAlike(ours, twin, { label, allow: request.allow });
    return ours;
  }

  /** As `send`, for a request that must succeed. Gives the body. */
  async ok(request) {
    const { code, body } = await this.send(request);
    expect(code, body.message).to.be.within(200, 299);
    return body;
  }

  /** Whether it is an apply that the twin would fail for emptying a container, as docs/reference/api.md says. */
  async leavesNull(request) {
    if (request.type !== 'application/apply-patch+yaml') return false;
    const { body } = await this.twin.send({ ...request, path: `${request.path}&dryRun=All` });
    return body.details?.causes?.some(({ message }) => message.includes('"null"')) ?? false;
  }

  /** Opens `{ path, headers, allow }` on both. Each event that is read is compared. */
  async watch(request) {
    const [ours, twin] = await Promise.all([this.ours.watch(request), this.twin.watch(request)]);
    this.#streams.push(ours, twin);
    expect(ours.head, request.path).to.deep.equal(twin.head);

    /** The next event, or undefined when both have ended. */
    const next = async () => {
      this.step++;
      const events = await Promise.all([ours.next(), twin.next()]);
      expectAlike(events[0] ?? {}, events[1] ?? {}, { label: `an event of ${request.path}`, allow: request.allow });
      return events[0];
    };
    /** The events up to the first that `isLast` accepts, with that one. */
    const through = async (isLast) => {
      const events = [await next()];
      while (events.at(-1) && !isLast(events.at(-1), events.length)) events.push(await next());
      return events;
    };
    return { ...ours.head, next, through, take: (count) => through((_event, seen) => seen === count) };
  }

  /** Waits for the clock's next second. Times from then on read `time-1`, then `time-2`, so a change shows. */
  async nextEra() {
    const now = toTime(new Date());
    await eventually(() => expect(toTime(new Date())).not.to.equal(now));
    this.eras.push(toTime(new Date()));
  }

  close() {
    for (const stream of this.#streams) stream.close();
  }
}

/** Call it in a `describe`. Gives a function that opens a Session, which is closed when its test ends. */
export function useSessions() {
  const sessions = [];
  useTwins();
  before('stock the toppings', () => kubectl(['apply', '-f', sample('1-toppings')]));
  afterEach('close the sessions', () => sessions.splice(0).forEach((session) => session.close()));
  return async () => {
    sessions.push(new Session(await freshNamespace('differential')));
    return sessions.at(-1);
  };
}
