import { expect } from 'chai';
import { causesOf, useSessions } from './harness.js';
import { kindsIn } from './requests.js';

/** A suite of named cases. Each gets a fresh `session`, and the request builders for its namespace. */
export function describeCases(title, cases) {
  describe(`as the twin does: ${title}`, () => {
    const openSession = useSessions();
    for (const [name, run] of Object.entries(cases)) {
      it(name, async () => {
        const session = await openSession();
        await run({ session, ...kindsIn(session.namespace) });
      });
    }
  });
}

/** `answer` is such as `404 NotFound`, and `message` is a part of the message. */
export function expectRefusal({ code, body }, answer, message, causes = []) {
  expect({ answer: `${code} ${body.reason}`, causes: causesOf(body) }, body.message).to.deep.equal({ answer, causes });
  expect(body.message).to.include(message);
}

/** A case of one request that is refused, and changes nothing. The Shelf `a` exists, and is given as `stored`. */
export const refused =
  (build, ...expected) =>
  async (context) => {
    const { session, shelves } = context;
    const stored = await session.ok(shelves.create('a'));
    expectRefusal(await session.send(build({ ...context, stored })), ...expected);
    expect((await session.ok(shelves.list())).items).to.deep.equal([stored]);
  };

export const withMetadata = (object, metadata) => ({ ...object, metadata: { ...object.metadata, ...metadata } });

export const namesIn = ({ items }) => items.map(({ metadata }) => metadata.name);

/** Such as `ADDED a`. */
export const summaries = (events) => events.map(({ type, object }) => `${type} ${object.metadata.name}`);

/** A watch of the Shelves from this moment on. */
export async function watchFromNow({ session, shelves }, query = '', headers = {}) {
  const { resourceVersion } = (await session.ok(shelves.list())).metadata;
  return session.watch({ ...shelves.watch(`resourceVersion=${resourceVersion}&${query}`), headers });
}

/** Every event so far. A last Shelf is created to mark their end. */
export async function eventsSoFar({ session, shelves }, watch) {
  await session.ok(shelves.create('end'));
  return (await watch.through(({ object }) => object.metadata.name === 'end')).slice(0, -1);
}
