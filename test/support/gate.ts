import { libraryApi } from '../fixtures/library-api.js';

/** The library API with a plugin that holds every write until `open()`. `held` has the requests that reached it. */
export function gatedApi() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  const held = [];
  const gate = {
    name: 'Gate',
    async validate(request) {
      held.push(request);
      await opened;
    },
  };
  return { api: { ...libraryApi, admission: [gate] }, held, open };
}
