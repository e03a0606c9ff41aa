// Makes 300 writes to the level store in argv, prints the keys of those that were acknowledged, and does not close it.
import { openBackend } from '../../../../src/apiserver/storage/backends/open-backend.js';
import { Store } from '../../../../src/apiserver/storage/store.js';
import { silentLogger } from '../../../../src/machinery/logger.js';
import { codec, put } from './stores.js';

const store = await Store.open({ backend: await openBackend(`level:${process.argv[2]}`), codec, log: silentLogger });
const acknowledged = [];
for (let index = 0; index < 300; index++) {
  await put(store, `k/${index}`, 'x'.repeat(1000)).then(
    ({ key }) => acknowledged.push(key),
    () => undefined,
  );
}
console.log(JSON.stringify(acknowledged));
